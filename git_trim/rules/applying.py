"""Running the rules, and turning their hits into ranked findings."""

from __future__ import annotations

from collections.abc import Sequence

from git_trim.change.model import Piece
from git_trim.result import Reason, Strength
from git_trim.rules.facts import Facts
from git_trim.rules.finding import Finding
from git_trim.rules.rule import Hit, Rule

# The user has spoken of these pieces, or they are not the branch's to lose.
_NEVER_NAMED = (Reason.KEEP, Reason.NOT_THE_AGENTS, Reason.TOO_LARGE)


def apply_rules(rules: Sequence[Rule], facts: Facts) -> list[Finding]:
    """The sure findings in the rules' order, then the suggestions, likeliest first."""
    sure = list(dict.fromkeys(facts.sure.values()))
    suggested: list[tuple[float, Rule, Hit]] = []
    for rule in rules:
        for hit in rule.find(facts):
            if _touches_kept_pieces(hit, facts):
                continue
            if rule.strength is Strength.SURE and not hit.doubt:
                pieces = [piece for piece in hit.pieces if piece not in facts.sure]
                if pieces:
                    sure.append(_finding(rule, hit, Strength.SURE, pieces))
                    facts.sure.update(dict.fromkeys(pieces, sure[-1]))
            else:
                suggested.append((rule.rank if hit.rank is None else hit.rank, rule, hit))
    suggested.sort(key=lambda ranked: -ranked[0])
    findings = sure
    named = set(facts.sure)
    for _, rule, hit in suggested:
        pieces = [piece for piece in hit.pieces if piece not in facts.sure]
        if not named.issuperset(pieces):
            findings.append(_finding(rule, hit, Strength.SUGGESTED, pieces))
            named.update(pieces)
    return findings


def _touches_kept_pieces(hit: Hit, facts: Facts) -> bool:
    protections = [facts.protected[piece] for piece in hit.pieces if piece in facts.protected]
    return any(protection.reason in _NEVER_NAMED for protection in protections)


def _finding(rule: Rule, hit: Hit, strength: Strength, pieces: Sequence[Piece]) -> Finding:
    why = f"{hit.why} {hit.doubt}".strip()
    unique = tuple(dict.fromkeys(pieces))
    return Finding(rule.id, strength, rule.reason, why, unique, hit.is_inert, hit.prints)
