"""The stages that ask what the tests need.

The answers only label pieces, unless the mode is --aggressive. So by default they get a small
share of one suite run, and the map makes that go far.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from git_trim.change.model import Piece, numbers
from git_trim.change.needs import Pieces
from git_trim.choices import is_a_whole_file
from git_trim.report.wording import count, first_few
from git_trim.result import Reason, Strength
from git_trim.search.call import Call
from git_trim.search.found import Found, until_stopped
from git_trim.search.grouping import by_depth, by_edit, by_file, by_step
from git_trim.search.judge import PASSED, PieceJudge
from git_trim.search.passes import probe_all, remove_unneeded
from git_trim.search.removing import chosen_pieces
from git_trim.search.state import UNSOUND, Judge, Ruling, Search
from git_trim.search.structure import BROKEN_SYNTAX, reverted_pieces
from git_trim.testing.check import SingleTest
from git_trim.testing.tester import Trial

_NEVER_RUN = Ruling(Reason.TESTS_PASS, "No test runs it.")
_PASSED_TOGETHER = Ruling(Reason.TESTS_PASS, "The tests pass when it goes along with other pieces.")
_UNSEEN = Ruling(Reason.BLIND, "No test command loads this folder or language.")
_BLIND = (
    "The tests pass with every source change reverted, so they say nothing about this branch. "
    "Add a test that fails without the change."
)
# What labels may cost. With a map that names tests: a share of one suite run, or for a quick suite
# what is left of a few seconds after two runs. Without one, each label takes a whole run.
_SHARE_OF_A_RUN, _QUICK_CALL_SECONDS, _FEWEST_SECONDS = 0.3, 9, 1.5
_RUNS_WITHOUT_A_MAP, _SECONDS_WITHOUT_A_MAP = 2, 15


def try_reversal(call: Call, found: Found) -> Found:
    """With every source change reverted, the tests should fail. If not, they cannot judge it."""
    if not call.tests_behaviour:
        return replace(found, is_blind=True)
    # The tests must not fail merely for want of a file that looked like scratch.
    needed_files: list[Piece] = []
    for finding, ruling in found.on_findings.items():
        if finding.strength is Strength.SURE and is_a_whole_file(finding) and not ruling.passed:
            needed_files += finding.pieces
    reverted = reverted_pieces(call.plan, spared=needed_files)
    if not reverted or call.exposure:
        return found
    call.dialogue.progress("Reverting the change", 0, 1, call.budget.runs)
    candidates, pieces = call.candidates, call.plan.change.pieces
    trial = Trial(
        candidates.with_scripts(call.plan.change.tree(reverted)),
        candidates.allowances(reverted),
        call.reach.first_tests(pieces[number] for number in sorted(reverted)),
    )
    (failure,) = call.tester.judge([trial], 1)
    if not failure:
        return replace(found, is_blind=True).with_note("blind", _BLIND)
    if failure.reason is Reason.UNDECIDED:
        text = f"With the change reverted, {failure}"
        return replace(found, is_blind=True).with_note("undecided", text)
    return replace(found, reversal=failure)


def read_the_map(call: Call, found: Found) -> Found:
    """What no test runs is untested without a run. What no command loads cannot be judged."""
    if found.is_blind:
        return found
    rulings, reached, unseen = {}, set(), []
    for piece in _undecided(call, found):
        if call.reach.is_unseen(piece.path):
            rulings[piece.number] = _UNSEEN
            unseen.append(piece.path)
        elif call.reach.never_runs(piece):
            rulings[piece.number] = _NEVER_RUN
        elif call.reach.tests(piece):
            reached.add(piece.number)
    found = replace(found, on_pieces={**found.on_pieces, **rulings}, reached=frozenset(reached))
    if not unseen:
        return found
    paths = first_few(list(dict.fromkeys(unseen)))
    return found.with_note(
        "unseen", f"No test command loads {paths}, so the tests cannot judge there."
    )


def remove_untested(call: Call, found: Found) -> Found:
    """--aggressive: remove all that the tests pass without."""
    if not found.reversal or call.tester.is_flaky:
        return found
    unseen = {number for number, ruling in found.on_pieces.items() if ruling is _UNSEEN}
    pieces = [one for one in call.open_pieces if one.number not in found.removed | unseen]
    chosen = chosen_pieces(found.findings, found.removed)
    judge = PieceJudge(call, "Removing what is untested", len(pieces), chosen)
    search = _search_among(call, found, pieces, judge)
    never_run = [one.number for one in pieces if found.on_pieces.get(one.number) is _NEVER_RUN]

    def remove() -> None:
        search.remove_each([never_run])
        units = [number for layer in by_depth(pieces) for number in layer]
        remove_unneeded(search, units, [by_step(pieces), by_file(pieces), by_edit(pieces)])

    status = until_stopped(remove)
    went = {number: search.passed[number] for number in search.removed - found.removed}
    rulings = {**found.on_pieces, **search.passed, **search.rulings, **went}
    return replace(found, removed=search.removed, on_pieces=rulings, status=status)


def label_the_rest(call: Call, found: Found) -> Found:
    """Tell needed from untested, removing nothing, for as long as that is cheap."""
    pieces = _undecided(call, found)
    if not pieces or not found.reversal or call.tester.is_flaky:
        return found
    tester = call.tester
    limit = tester.seconds_used + _seconds_for_labels(call, pieces)
    chosen = chosen_pieces(found.findings, found.removed)
    judge = PieceJudge(call, "Finding what the tests need", len(pieces), chosen, uses_the_map=False)

    def within_the_limit(removed: Pieces, extras: Sequence[Pieces]) -> Iterator[Ruling]:
        rulings = judge(removed, extras)
        for extra in extras:
            if tester.seconds_used + tester.suite_seconds > limit:
                raise _Enough
            ruling = next(rulings)
            yield _PASSED_TOGETHER if ruling is PASSED and len(extra) > 1 else ruling

    search = _search_among(call, found, call.open_pieces, within_the_limit)
    by_map: dict[int, Ruling] = {}

    def label() -> None:
        for rulings in _label_by_map(call, search, pieces):
            by_map.update(rulings)
            call.dialogue.progress(judge.stage, len(by_map), len(pieces) + 1, call.budget.runs)
            if tester.seconds_used >= limit:
                return
        rest = [piece for piece in pieces if piece.number not in by_map]
        if rest:
            with suppress(_Enough):
                probe_all(search, by_step(rest), by_depth(rest))

    status = until_stopped(label)
    rulings = {**search.passed, **found.on_pieces, **by_map, **search.rulings}
    return replace(found, on_pieces=rulings, status=status)


class _Enough(Exception):
    """The labels have had their share."""


def _undecided(call: Call, found: Found) -> list[Piece]:
    decided = {*found.removed, *found.on_pieces}
    for finding in found.on_findings:
        if finding.strength is not Strength.SUGGESTED:
            decided.update(numbers(finding.pieces))
    return [piece for piece in call.open_pieces if piece.number not in decided]


def _search_among(call: Call, found: Found, pieces: Sequence[Piece], judge: Judge) -> Search:
    units = {piece.number: frozenset([piece.number]) for piece in pieces}
    return Search(units, call.search_needs, judge, numbers(pieces) | call.comments, found.removed)


def _seconds_for_labels(call: Call, pieces: Sequence[Piece]) -> float:
    suite = call.tester.suite_seconds
    if any(test.name for piece in pieces for test in call.reach.tests(piece)):
        return max(_SHARE_OF_A_RUN * suite, _QUICK_CALL_SECONDS - 2 * suite, _FEWEST_SECONDS)
    return max(_RUNS_WITHOUT_A_MAP * suite, _SECONDS_WITHOUT_A_MAP)


def _label_by_map(call: Call, search: Search, pieces: list[Piece]) -> Iterator[dict[int, Ruling]]:
    """Pieces that different tests reach are tried in one run. Yields what each run showed."""
    change = call.plan.change
    outermost_first = [change.pieces[number] for layer in by_depth(pieces) for number in layer]
    waiting = [one for one in outermost_first if one.function and call.reach.named_tests([one])]
    while waiting:
        batch, rulings, later = _next_batch(call, search, waiting)
        gone = search.removed.union(*batch.values())
        if batch and change.parses(gone):
            rulings |= _try_batch(call, batch, gone)
        yield rulings
        waiting = [piece for piece in later if piece.number not in rulings]


def _next_batch(
    call: Call, search: Search, waiting: Sequence[Piece]
) -> tuple[dict[Piece, Pieces], dict[int, Ruling], list[Piece]]:
    """Pieces that share no test, with what each takes along; those that cannot go; the rest."""
    change = call.plan.change
    batch, unsound, later = {}, {}, []
    busy: set[SingleTest] = set()
    for piece in waiting:
        if not busy.isdisjoint(call.reach.tests(piece)):
            later.append(piece)
            continue
        extra = search.closure([piece.number])
        if not extra:
            unsound[piece.number] = UNSOUND
            continue
        tests = call.reach.named_tests(change.pieces[number] for number in extra)
        if not busy.isdisjoint(tests):
            later.append(piece)
        elif not change.parses(search.removed | extra):
            unsound[piece.number] = BROKEN_SYNTAX
        else:
            batch[piece] = extra
            busy |= tests
    return batch, unsound, later


def _try_batch(call: Call, batch: dict[Piece, Pieces], gone: Pieces) -> dict[int, Ruling]:
    change, reach = call.plan.change, call.reach
    tests = {}
    for piece, extra in batch.items():
        tests[piece] = reach.named_tests(change.pieces[number] for number in extra)
    to_run = [test for piece in batch for test in reach.likeliest(tests[piece])]
    passed = call.tester.run_tests(call.candidates.with_scripts(change.tree(gone)), to_run)
    rulings = {}
    for piece, extra in batch.items():
        failed = [test for test in tests[piece] if passed.get(test) is False]
        # Something else may run it too: an import, a script, or a command without a map.
        has_no_other_user = reach.is_measured(piece.path) and reach.tests(piece) <= tests[piece]
        if failed:
            check, name = min(failed, key=lambda test: test.name)
            evidence = f"Without it, {check.label} fails {name}"
            rulings[piece.number] = Ruling(Reason.TESTS_FAIL, evidence)
        elif has_no_other_user and all(map(passed.get, tests[piece])):
            evidence = (
                f"It is run by {count(len(tests[piece]), 'test')}, and none fails without it."
            )
            rulings.update(dict.fromkeys(extra, Ruling(Reason.TESTS_PASS, evidence)))
    return rulings
