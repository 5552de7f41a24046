"""Letting the user choose among the slop and the untested pieces."""

from __future__ import annotations

from dataclasses import replace

from git_trim.branch import Branch
from git_trim.change.model import numbers
from git_trim.change.needs import Pieces
from git_trim.dialogue import Dialogue, Offer
from git_trim.plan import Plan
from git_trim.result import Note, Verdict
from git_trim.search.verdicts import Evidence, piece_results


def choose(
    branch: Branch, plan: Plan, evidence: Evidence, proposed: Pieces, dialogue: Dialogue
) -> Pieces:
    results = piece_results(plan, replace(evidence, removed=proposed))
    allowed = numbers(piece for piece in plan.pieces if piece not in plan.protected)
    offers: dict[Pieces, Offer] = {}
    offered_slop: set[int] = set()
    for piece, result in zip(plan.pieces, results, strict=True):
        is_open = result.verdict in (Verdict.SLOP, Verdict.UNTESTED) and piece not in plan.leaders
        if is_open and piece.number not in offered_slop:
            group = plan.needs.close(frozenset(), [piece.number])
            if group and group <= allowed and group not in offers:
                patch = branch.store.patch(branch.span.head, plan.change.tree(group))
                offers[group] = Offer(result, patch)
                if result.verdict is Verdict.SLOP:
                    offered_slop.update(n for n in group if piece in plan.pieces[n].enclosing)
    answers = dialogue.choose(list(offers.values()))
    chosen = [number for group, yes in zip(offers, answers, strict=True) if yes for number in group]
    wanted = plan.needs.close(frozenset(), chosen)
    if wanted is None or not wanted <= allowed or not plan.change.parses(wanted):
        evidence.notes.append(Note("unconfirmed", "The chosen pieces cannot all go."))
        return frozenset()
    return wanted
