"""What can be settled without running a test. Hooks use this module alone, so it imports little."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_trim.change.choices import grow_choice
from git_trim.change.model import Piece, numbers
from git_trim.change.needs import Pieces
from git_trim.plan import Plan
from git_trim.result import Reason, Strength
from git_trim.roles import role_of
from git_trim.rules.finding import Finding
from git_trim.search.found import Found
from git_trim.search.passes import remove_likely
from git_trim.search.state import Judge, Ruling, Search

BROKEN_SYNTAX = Ruling(Reason.STRUCTURE, "The file does not parse without it.")
_NOT_YET_TESTED = Ruling(Reason.TESTS_PASS, "Not yet tested.")
_NEVER_REMOVED = (Reason.KEEP, Reason.TOO_LARGE)


def open_pieces(plan: Plan) -> list[Piece]:
    """Those on which the tests have a say."""
    fixed = {*plan.protected, *plan.scratch_checks}
    return [piece for piece in plan.change.pieces if piece not in fixed and not piece.is_prose]


def reverted_pieces(plan: Plan, spared: Collection[Piece] = ()) -> Pieces:
    """Every source change. None if rules have proved that all of it does nothing."""
    inert = set(spared)
    for finding in plan.findings:
        if finding.strength is Strength.SURE and finding.is_inert:
            inert.update(finding.pieces)
    fixed = {*plan.protected, *plan.scratch_checks, *spared}
    source = []
    for piece in plan.change.pieces:
        # Deleted tests and manifests stay deleted.
        if piece not in fixed and (piece.file.change.new or not role_of(piece.path)):
            source.append(piece)
    if all(piece in inert or piece.is_prose for piece in source):
        return frozenset()
    return numbers(source)


def kept_pieces(plan: Plan) -> set[Piece]:
    """Those that not even a choice removes."""
    return {piece for piece, why in plan.protected.items() if why.reason in _NEVER_REMOVED}


def pieces_of_tests(plan: Plan) -> set[Piece]:
    return {piece for piece, why in plan.protected.items() if why.reason is Reason.TEST}


class Removal(NamedTuple):
    """Findings that are to go, ready for a search."""

    plan: Plan
    findings: Sequence[Finding]  # Each is a unit, numbered by its place here.
    removable: Pieces  # With all that may go along.
    chosen: Pieces
    refused: Mapping[Finding, Ruling]  # Choices, or parts of them, that the structure forbids.

    def search(self, judge: Judge, removed: Pieces = frozenset()) -> Search:
        units = {unit: numbers(one.pieces) for unit, one in enumerate(self.findings)}
        return Search(units, self.plan.change.choice_needs, judge, self.removable, removed)

    def rulings(self, search: Search) -> dict[Finding, Ruling]:
        """On each finding that went, and on each that was tried by itself and stays."""
        rulings = dict(self.refused)
        for unit, finding in enumerate(self.findings):
            if not search.remaining([unit]):
                ruling = search.passed.get(finding.pieces[0].number)
            else:
                ruling = search.rulings.get(unit)
                if ruling and ruling.passed:
                    continue  # The search ended before it could join the others.
            if ruling:
                rulings[finding] = ruling
        return rulings


def prepare_removal(plan: Plan, findings: Sequence[Finding]) -> Removal:
    """A sure finding takes only comments along. A choice grows to all that must go with it."""
    sure = [one for one in findings if one.strength is Strength.SURE]
    choices = [one for one in findings if one.strength is not Strength.SURE]
    kept = kept_pieces(plan)
    removable = {piece for finding in sure for piece in finding.pieces}
    removable.update(plan.change.described.keys() - kept)
    if not choices:
        return Removal(plan, sure, numbers(removable), frozenset(), {})
    named = list(dict.fromkeys(piece for choice in choices for piece in choice.pieces))
    grown = grow_choice(plan.change, named, pieces_of_tests(plan), kept)
    possible, refused = [], {}
    for choice in choices:
        barred = tuple(piece for piece in choice.pieces if piece in grown.refused)
        rest = tuple(piece for piece in choice.pieces if piece not in grown.refused)
        if not barred:
            possible.append(choice)
            continue
        ruling = Ruling(Reason.STRUCTURE, grown.refused[barred[0]])
        refused[replace(choice, pieces=barred)] = ruling
        if rest:
            possible.append(replace(choice, pieces=rest))
    chosen = numbers(grown.pieces)
    return Removal(plan, [*possible, *sure], numbers(removable) | chosen, chosen, refused)


def remove_untried(plan: Plan, needed: Collection[str]) -> Found:
    """Take out what the rules are sure of, on the word of the syntax alone.

    `needed` has the ids of pieces that an earlier call could not remove.
    """

    def by_syntax(removed: Pieces, extras: Sequence[Pieces]) -> Iterator[Ruling]:
        for extra in extras:
            yield _NOT_YET_TESTED if plan.change.parses(removed | extra) else BROKEN_SYNTAX

    findings = [one for one in plan.findings if one.pieces[0].id not in needed]
    removal = prepare_removal(plan, [one for one in findings if one.strength is Strength.SURE])
    search = removal.search(by_syntax)
    remove_likely(search, range(len(removal.findings)))
    tree = plan.change.tree(search.removed) if search.removed else None
    return Found(tuple(findings), search.removed, tree=tree, on_findings=removal.rulings(search))
