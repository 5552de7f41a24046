"""Ruling on removals: first by syntax, then by the tests, then by any reviewers with a veto."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from git_trim.change.needs import Pieces
from git_trim.environment import Reviewer
from git_trim.result import Reason
from git_trim.search.call import Call
from git_trim.search.state import Ruling
from git_trim.search.structure import BROKEN_SYNTAX
from git_trim.testing.observation import Failure
from git_trim.testing.tester import Trial

PASSED = Ruling(Reason.TESTS_PASS, "The tests pass without it.")
_NO_TESTS = Ruling(Reason.TESTS_PASS, "The code parses without it. No test ran.")
_TEST_AFFIX = re.compile(r"^[Tt]est_?|_?[Tt]ests?$")


@dataclass
class PieceJudge:
    """The search's judge for one stage, whose progress it reports."""

    call: Call
    stage: str
    expected: int = 1  # About how many rulings the stage will need.
    chosen: Pieces = frozenset()  # Tests and output may go with these.
    #: If a candidate lacks just these, the search will probably end with it.
    likely_result: Pieces | None = None
    uses_the_map: bool = True
    _rulings: int = 0

    def __call__(self, removed: Pieces, extras: Sequence[Pieces]) -> Iterator[Ruling]:
        self._report_progress()
        change = self.call.plan.change
        sound = [extra for extra in extras if change.parses(removed | extra)]
        failures = self._test(removed, sound)
        for extra in extras:
            if extra not in sound:
                ruling = BROKEN_SYNTAX
            elif failure := next(failures):
                evidence = f"Without it, {failure}"
                ruling = Ruling(failure.reason, evidence, self._culprits(failure, extra))
            else:
                ruling = self.review(removed, removed | extra)
            self._rulings += 1
            self._report_progress()
            yield ruling

    def trial(self, removed: Pieces, extra: Pieces = frozenset()) -> Trial:
        candidates, pieces = self.call.candidates, self.call.plan.change.pieces
        gone = removed | extra
        candidate = candidates.with_scripts(candidates.tree(gone))
        trial = Trial(candidate, candidates.allowances(gone, self.chosen))
        if not self.uses_the_map:
            return trial
        return trial._replace(first=self.call.reach.first_tests(pieces[n] for n in sorted(extra)))

    def review(self, before: Pieces, after: Pieces) -> Ruling:
        """Ask the reviewers about a removal that the tests accept."""
        passed = PASSED if self.call.tests_behaviour else _NO_TESTS
        reviewers = [one for one in self.call.plugins if isinstance(one, Reviewer)]
        if not reviewers:
            return passed
        store, span = self.call.branch.store, self.call.branch.span
        trees = [self.call.branch.shown(self.call.plan.change.tree(n)) for n in (before, after)]
        change = store.patch(span.base, span.shown_head).decode(errors="replace")
        removal = store.patch(*trees).decode(errors="replace")
        evidence = passed.evidence
        for reviewer in reviewers:
            opinion = reviewer.review(change, removal)
            evidence += f" {reviewer.name}: {opinion.why}"
            if opinion.veto:
                return Ruling(Reason.VETOED, evidence)
        return Ruling(Reason.TESTS_PASS, evidence)

    def _test(self, removed: Pieces, extras: Sequence[Pieces]) -> Iterator[Failure | None]:
        if [removed | extra for extra in extras] == [self.likely_result]:
            return iter([self.call.tester.judge_as_final(self.trial(removed | extras[0]))])
        trials = (self.trial(removed, extra) for extra in extras)
        return self.call.tester.judge(trials, len(extras))

    def _culprits(self, failure: Failure, extra: Pieces) -> Pieces:
        """The pieces that the failing tests run; or without a map, those that the output names."""
        pieces = [self.call.plan.change.pieces[number] for number in extra]
        failing = {(failure.check, name) for name in failure.seen.failed_tests}
        run = [piece for piece in pieces if not self.call.reach.tests(piece).isdisjoint(failing)]
        if not run:
            names = _names_in(failure)
            run = [one for one in pieces if one.within and one.within.rpartition(".")[2] in names]
        return frozenset(piece.number for piece in run)

    def _report_progress(self) -> None:
        total = max(self.expected, self._rulings + 1)
        self.call.dialogue.progress(self.stage, self._rulings, total, self.call.budget.runs)


def _names_in(failure: Failure) -> set[str]:
    """The functions that a failure may speak of: `test_add_zero` may be about `add`."""
    lines = failure.seen.tail.splitlines()
    lines = [line for line in lines if not line.endswith(("ok", "PASSED"))]
    names = set()
    for word in set(re.findall(r"\w+", " ".join(failure.seen.failed_tests or lines))):
        for name in word, _TEST_AFFIX.sub("", word):
            names.add(name)
            names.update(name[:end] for end, letter in enumerate(name) if letter == "_")
    return names
