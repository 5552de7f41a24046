"""Running the rules, and turning their hits into ranked findings.

What holds for every sure rule is here, so that no rule need repeat it: protected pieces stay,
the author's word wins, and a sure finding takes no other code with it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from git_trim.change.model import Piece, numbers
from git_trim.result import Reason, Strength
from git_trim.rules.facts import Facts
from git_trim.rules.finding import Finding
from git_trim.rules.messages import states_a_purpose
from git_trim.rules.rule import Hit, Rule

# The user has spoken of these pieces, or they are not the branch's to lose.
_NEVER_NAMED = (Reason.KEEP, Reason.NOT_THE_AGENTS, Reason.TOO_LARGE)
PROTECTED = "It lies where nothing is removed unless you ask."


def apply_rules(rules: Sequence[Rule], facts: Facts) -> list[Finding]:
    """The sure findings in the rules' order, then the suggestions, likeliest first."""
    while True:
        suggestions = _run(rules, facts)
        doubts = _whole_commits(rules, facts) or _entangled(facts)
        if not doubts:
            break
        # What a doubted piece uses is no longer dead, so the rules must look again.
        facts.doubts.update(doubts)
    findings = list(dict.fromkeys(facts.sure.values()))
    named = set(facts.sure)
    for suggestion in sorted(suggestions, key=lambda finding: -finding.rank):
        if not named.issuperset(suggestion.pieces):
            pieces = tuple(piece for piece in suggestion.pieces if piece not in facts.sure)
            findings.append(replace(suggestion, pieces=pieces))
            named.update(pieces)
    return findings


def _run(rules: Sequence[Rule], facts: Facts) -> list[Finding]:
    """Put the sure findings in `facts.sure`, and return the others."""
    facts.sure.clear()
    facts.suggested.clear()
    suggestions = []
    for rule in rules:
        for hit in rule.find(facts):
            pieces = tuple(piece for piece in dict.fromkeys(hit.pieces) if piece not in facts.sure)
            if not pieces or any(is_kept(piece, facts) for piece in pieces):
                continue
            doubt = ""
            if rule.strength is Strength.SURE:
                doubt = hit.doubt or doubt_about(pieces, rule.may_take, facts)
            finding = _finding(rule, hit, pieces, doubt)
            if finding.strength is Strength.SURE:
                facts.sure.update(dict.fromkeys(pieces, finding))
            else:
                facts.suggested.update(dict.fromkeys(pieces, finding))
                suggestions.append(finding)
    return suggestions


def is_kept(piece: Piece, facts: Facts) -> bool:
    return piece in facts.protected and facts.protected[piece].reason in _NEVER_NAMED


def doubt_about(pieces: Sequence[Piece], may_take: Sequence[Reason], facts: Facts) -> str:
    """Why no rule may be sure of the pieces, whatever it finds in them. Empty if one may."""
    for piece in pieces:
        if piece in facts.doubts:
            return facts.doubts[piece]
        if piece in facts.protected and facts.protected[piece].reason not in may_take:
            return PROTECTED
    return ""


def _finding(rule: Rule, hit: Hit, pieces: tuple[Piece, ...], doubt: str) -> Finding:
    if rule.strength is Strength.SURE and not doubt:
        return Finding(
            rule.id, Strength.SURE, rule.reason, hit.why, pieces, hit.is_inert, hit.prints
        )
    why = f"{hit.why} {hit.doubt or doubt}".strip()
    rank = rule.rank if hit.rank is None else hit.rank
    return Finding(rule.id, Strength.SUGGESTED, rule.reason, why, pieces, False, hit.prints, rank)


def _whole_commits(rules: Sequence[Rule], facts: Facts) -> dict[Piece, str]:
    """If a commit has a purpose and holds nothing but findings, then they are that purpose."""
    yielding = {rule.id for rule in rules if rule.yields_to_the_author}
    found = {piece for piece, finding in facts.sure.items() if finding.rule in yielding}
    if not found:
        return {}
    by_commit: dict[int, list[Piece]] = {}
    for piece in facts.change.pieces:
        if piece in found or not _is_only_words(piece, facts):
            for number in facts.commits_of(piece):
                by_commit.setdefault(number, []).append(piece)
    doubts = {}
    for number, pieces in by_commit.items():
        if found.issuperset(pieces) and states_a_purpose(facts.branch.span.commits[number].message):
            doubts.update(dict.fromkeys(pieces, "But its commit was made for it."))
    return doubts


def _is_only_words(piece: Piece, facts: Facts) -> bool:
    protection = facts.protected.get(piece)
    if protection and protection.reason is Reason.DOCS:
        return True
    return bool(piece.file.new and piece.added) and not (piece.added_code or piece.deleted_code)


def _entangled(facts: Facts) -> dict[Piece, str]:
    """The findings that cannot go unless other code does, as the last line of a new block."""
    if not facts.sure:
        return {}
    if _goes_alone(frozenset(), list(facts.sure), facts):
        return {}
    doubts = {}
    removed: frozenset[int] = frozenset()
    for finding in dict.fromkeys(facts.sure.values()):
        if _goes_alone(removed, finding.pieces, facts):
            removed |= numbers(finding.pieces)
        else:
            doubts.update(dict.fromkeys(finding.pieces, "Other code would have to go with it."))
    return doubts


def _goes_alone(removed: frozenset[int], pieces: Sequence[Piece], facts: Facts) -> bool:
    if all(len(piece.file.pieces) == 1 and piece.file.new is None for piece in pieces):
        return True  # Whole files, of which nothing is known but that none refers to them.
    going = facts.change.choice_needs.close(removed, numbers(pieces))
    if going is None:
        return False
    along = [facts.change.pieces[number] for number in going]
    return all(piece in facts.sure or piece.is_prose for piece in along)
