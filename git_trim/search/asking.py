"""The stage of -i: one question for each finding, and one for each untested block."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from git_trim.change.model import numbers
from git_trim.choices import as_choice, name_of, place_of
from git_trim.dialogue import Offer
from git_trim.result import Reason, Strength
from git_trim.rules.finding import Finding
from git_trim.search.call import Call
from git_trim.search.found import Found
from git_trim.search.removing import remove_findings


def ask(call: Call, found: Found) -> Found:
    """The answers take the place of what the search would have removed, and are tested anew."""
    findings, offered = [], []
    for finding in found.findings:
        ruling = found.on_findings.get(finding)
        if (
            finding.strength is Strength.CHOSEN
            or numbers(finding.pieces) <= call.gone_from_the_start
        ):
            findings.append(finding)
        elif not ruling or ruling.passed:
            offered.append(finding)
    offered += _untested_blocks(call, found, offered)
    offers = [_offer(call, finding) for finding in offered]
    answers = dict(zip(offered, call.dialogue.choose(offers), strict=True))
    for finding, is_wanted in answers.items():
        if is_wanted and finding.strength is Strength.SURE and finding.is_inert:
            findings.append(finding)
        elif is_wanted:
            findings.append(as_choice(finding))
    # What the tests said of the pieces that now stay is still true.
    rulings = dict(found.on_pieces)
    for finding, ruling in found.on_findings.items():
        rulings.update(dict.fromkeys(numbers(finding.pieces), ruling))
    answered = replace(found, findings=tuple(findings), on_pieces=rulings)
    return remove_findings(call, answered, is_last=True)


def _untested_blocks(call: Call, found: Found, offered: list[Finding]) -> Iterator[Finding]:
    """Outer pieces come before those inside them, so a block is offered once, and whole."""
    pieces = call.plan.change.pieces
    removable = numbers(call.open_pieces) | call.comments
    covered = {piece.number for one in (*offered, *found.on_findings) for piece in one.pieces}
    for piece in call.open_pieces:
        ruling = found.on_pieces.get(piece.number)
        is_untested = ruling.passed if ruling else found.is_blind
        if piece.number in covered or not is_untested:
            continue
        block = call.search_needs.close(frozenset(), [piece.number])
        if block and block <= removable:
            covered |= block
            members = (piece, *(pieces[number] for number in sorted(block - {piece.number})))
            why = ruling.evidence if ruling else "No test notices this branch."
            yield Finding("", Strength.SUGGESTED, Reason.CHOSEN, why, members)


def _offer(call: Call, finding: Finding) -> Offer:
    branch, change = call.branch, call.plan.change
    named = numbers(finding.pieces)
    tree = change.tree(change.choice_needs.close(frozenset(), named) or named)
    patch = branch.store.patch(branch.span.shown_head, branch.shown(tree))
    return Offer(
        place_of(finding), finding.rule or "untested", finding.why, patch, name_of(finding)
    )
