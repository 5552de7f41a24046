"""The one object that runs candidates.

It answers whether a tree does what the tip does, and trusts no single odd run: a failure may come
from a clash with another job, from output that varies by itself, or from a flaky test. What it
learns of those stays in here. A few tests may reject a candidate; only full commands accept one.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_trim.environment import Answer, Candidate, Coverage
from git_trim.result import Note, Reason
from git_trim.testing.baseline import IN_FULL, QUICK_SECONDS, Request, flakiness_note, run_tip
from git_trim.testing.budget import OutOfBudget
from git_trim.testing.cache import Cache
from git_trim.testing.check import Check, SingleTest
from git_trim.testing.observation import (
    Allowances,
    Failure,
    Observation,
    Observations,
    compare,
    new_failure,
)
from git_trim.testing.pool import Pool, Run, Running
from git_trim.testing.runners import builds

_RETRIES = 2
_FEWEST_WORTH_A_PROBE = 4
_SLOW_SECONDS = 1.0
# The cache's variants for a second run of the same thing, and for two runs in step.
_AGAIN, _SIDE_BY_SIDE = "again", "side by side"


class Trial(NamedTuple):
    candidate: Candidate
    allowances: Allowances = Allowances()
    first: Collection[SingleTest] = ()  # The tests that are likeliest to reject it.


class Tester:
    __test__ = False  # Not for pytest to collect.

    def __init__(self, pool: Pool, cache: Cache, request: Request) -> None:
        """Runs the tip, and raises TrimError unless it passes."""
        self._pool = pool
        self._cache = cache
        self._tip = request.tip
        self._baseline = run_tip(pool, cache, request)
        self._samples = {check: [seen] for check, seen in self._baseline.seen.items()}
        self._notes = list(self._baseline.notes)
        self._is_flaky = self._baseline.is_flaky
        self._seconds_used = 0.0
        self._rejecters: list[Check] = []  # The checks that have rejected, the latest first.
        self._confirmed: set[str] = set()  # Trees that have had their final check.
        self._may_overlap: bool | None = None  # Found out once it matters.
        if not any(check.environment.can_clash() for check in self._samples):
            self._may_overlap = True

    @property
    def tip(self) -> Candidate:
        return self._tip

    @property
    def on_tip(self) -> Mapping[Check, Observation]:
        return self._baseline.seen

    @property
    def maps(self) -> dict[Check, Coverage]:
        return {check: seen.coverage for check, seen in self.on_tip.items() if seen.coverage}

    @property
    def suite_seconds(self) -> float:
        return self._baseline.seconds

    @property
    def seconds_used(self) -> float:
        """What the answers so far have cost, or did cost the call that cached them."""
        return self._seconds_used

    @property
    def is_flaky(self) -> bool:
        return self._is_flaky

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(self._notes)

    def judge(self, trials: Iterable[Trial], count: int) -> Iterator[Failure | None]:
        """For each of `count` trials, in order: its failure, or None if it passes."""
        ahead: deque[tuple[Trial, Failure | Observations | Running]] = deque()
        try:
            for trial in trials:
                try:
                    ahead.append((trial, self._begin(trial, count)))
                except OutOfBudget:
                    while ahead:  # Those that have started were paid for.
                        yield self._finish(*ahead.popleft())
                    raise
                count -= 1
                while len(ahead) >= self._width():
                    yield self._finish(*ahead.popleft())
            while ahead:
                yield self._finish(*ahead.popleft())
        finally:
            self._pool.cancel(
                [begun for _, begun in ahead if not isinstance(begun, Failure | dict)]
            )

    def judge_as_final(self, trial: Trial) -> Failure | None:
        """Judge it so strictly that, if the search ends with this tree, `confirm` is free."""
        seen = self._cached(trial)
        if not seen:
            run = self._run_of(trial, self._samples, fresh=True)
            # A build from nothing may outlast the limit. Then the usual run follows.
            ran = self._pool.run(replace(run, alone=True))
            seen = {check: one for check, one in ran.items() if not one.timed_out}
            if len(seen) == len(self._samples) and not self._first_failure(trial, seen):
                self._confirmed.add(trial.candidate.tree)
        return self._finish(trial, seen)

    def confirm(self, trial: Trial, checks: Sequence[Check], fresh: bool = True) -> Failure | None:
        """Run just these checks: alone, in full and uncached. Flakiness shows here if anywhere."""
        if not checks or (fresh and trial.candidate.tree in self._confirmed and not self._is_flaky):
            return None
        commands = [(check, self._baseline.command(check, fresh=True)) for check in checks]
        first = None
        for _ in range(1 + _RETRIES):
            seen = self._pool.run(Run(trial.candidate, commands, alone=True, fresh=fresh))
            failure = self._steady_failure(trial, seen)
            if not failure:
                if first:
                    self._note_flakiness(first.check, first.seen)
                return None
            first = first or failure
            self._cache.forget(failure.check, trial.candidate.tree)
            if failure.reason is Reason.TIMEOUT or self._pool.budget.runs_left < 1:
                break
        return first

    def passes_on_repeat(self, trial: Trial) -> bool:
        """Run a surprising failure once more. If it now passes, the tests are flaky."""
        failure = self._first_failure(trial, self._cached(trial))
        if not failure or failure.reason is not Reason.TESTS_FAIL:
            return False
        check, tree = failure.check, trial.candidate.tree
        if self._cache.get(check, tree, _AGAIN):
            return False
        again = self._pool.run(replace(self._run_of(trial, [check]), alone=True))
        if self._first_failure(trial, again):
            self._cache.put(failure.seen, check, tree, _AGAIN)
            return False
        self._cache.forget(check, tree)
        self._note_flakiness(check, failure.seen)
        return True

    def run_tests(
        self, candidate: Candidate, tests: Collection[SingleTest]
    ) -> dict[SingleTest, bool]:
        """Whether each test passes. One that gave no answer to trust is left out."""
        answers = {}
        for check, names in self._by_check(tests).items():
            seen = self._run_selection(candidate, check, names)
            if not seen.tally:
                continue
            for name in seen.tally.passed & set(names):
                answers[SingleTest(check, name)] = True
            if seen.failed_tests:
                on_tip = self._run_selection(self._tip, check, names).tally
                for name in seen.failed_tests.intersection(names, on_tip.passed if on_tip else ()):
                    answers[SingleTest(check, name)] = False
        return answers

    def replay(self, candidates: Sequence[Candidate], check: Check) -> list[Observation]:
        """Run one check to its end on any trees, such as those of earlier steps."""
        needed = self._baseline.with_prerequisites([check])
        commands = [(one, self._baseline.command(one)) for one in needed]
        seen, missing = {}, []
        for tree, candidate in {one.tree: one for one in candidates}.items():
            cached = self._cache.get(check, tree, IN_FULL)
            if cached:
                seen[tree] = cached
            else:
                missing.append(candidate)
        self._probe_for_clashes(len(missing))
        width = self._width()
        for start in range(0, len(missing), width):
            runs = [Run(one, commands, alone=width == 1) for one in missing[start : start + width]]
            for run, running in [(run, self._pool.start(run)) for run in runs]:
                observation = self._pool.result(running)[check]
                if observation.overlapped and observation.looks_like_a_clash:
                    observation = self._pool.run(replace(run, alone=True))[check]
                self._cache.put(observation, check, run.candidate.tree, IN_FULL)
                seen[run.candidate.tree] = observation
        return [seen[one.tree] for one in candidates]

    # One candidate, from its start to its answer.

    def _begin(self, trial: Trial, waiting: int) -> Failure | Observations | Running:
        cached = self._cached(trial)
        if cached:
            return cached
        failure = self._reject_with_few_tests(trial)
        if failure:
            return failure
        self._probe_for_clashes(waiting)
        return self._pool.start(self._run_of(trial, self._samples))

    def _finish(self, trial: Trial, begun: Failure | Observations | Running) -> Failure | None:
        """Run what is missing, and doubt a failure as far as there is cause to."""
        if isinstance(begun, Failure):
            return begun
        seen = dict(begun if isinstance(begun, dict) else self._pool.result(begun))
        retries = _RETRIES if self._is_flaky else 0
        while True:
            failure = self._steady_failure(trial, seen)
            if failure and failure.seen.overlapped and failure.seen.looks_like_a_clash:
                self._repeat_alone(trial, seen, failure.check, if_it_passes=self._forbid_overlap)
            elif failure and failure.seen.overlapped and not self._may_overlap:
                self._repeat_alone(trial, seen, failure.check)
            elif failure and retries:
                retries -= 1
                self._repeat_alone(trial, seen, failure.check)
            elif failure or len(seen) == len(self._samples):
                break
            else:
                missing = [check for check in self._samples if check not in seen]
                seen |= self._pool.run(replace(self._run_of(trial, missing), alone=True))
        if failure:
            others = [check for check in self._rejecters if check is not failure.check]
            self._rejecters = [failure.check, *others]
        for check, observation in seen.items():
            self._seconds_used += observation.seconds
            if not self._is_flaky:
                self._cache.put(observation, check, trial.candidate.tree)
        return failure

    def _repeat_alone(
        self,
        trial: Trial,
        seen: Observations,
        check: Check,
        if_it_passes: Callable[[], None] | None = None,
    ) -> None:
        del seen[check]
        seen |= self._pool.run(replace(self._run_of(trial, [check]), alone=True))
        if if_it_passes and not self._first_failure(trial, seen):
            if_it_passes()

    def _cached(self, trial: Trial) -> Observations:
        found = {check: self._cache.get(check, trial.candidate.tree) for check in self._samples}
        return {check: seen for check, seen in found.items() if seen}

    def _run_of(self, trial: Trial, checks: Collection[Check], fresh: bool = False) -> Run:
        """It stops at the first failure, so the check that last rejected goes first."""
        likeliest = [check for check in self._rejecters if check in checks]
        commands = []
        for check in self._baseline.with_prerequisites([*likeliest, *checks]):
            # An old failure must not end the run.
            fail_fast = not self.on_tip[check].failed
            commands.append((check, replace(self._baseline.command(check), fail_fast=fail_fast)))

        def stop_at(check: Check, seen: Observation) -> Failure | None:
            return compare(check, seen, self._samples[check], trial.allowances)

        return Run(trial.candidate, commands, stop_at, not self._may_overlap, fresh)

    def _first_failure(self, trial: Trial, seen: Observations) -> Failure | None:
        """A failing test says more than changed output or a timeout, so it is preferred."""
        failures = []
        for check, samples in self._samples.items():
            failure = check in seen and compare(check, seen[check], samples, trial.allowances)
            if failure:
                failures.append(failure)
        return min(failures, key=lambda one: one.reason is not Reason.TESTS_FAIL, default=None)

    def _steady_failure(self, trial: Trial, seen: Observations) -> Failure | None:
        """The first failure, once it is known which of a script's words vary by themselves."""
        while True:
            failure = self._first_failure(trial, seen)
            if not failure or failure.reason is not Reason.OUTPUT_DIFFERS:
                return failure
            if len(self._samples[failure.check]) > 1:
                return failure
            self._sample_the_tip_again(failure.check)

    def _sample_the_tip_again(self, check: Check) -> None:
        first = self.on_tip[check]
        again = self._cache.get(check, self._tip.tree, _AGAIN)
        if not again:
            checks = self._baseline.with_prerequisites([check])
            if builds(check.line):  # A build has nothing left to say the second time.
                checks.append(check)
            commands = [(one, self._baseline.command(one)) for one in checks]
            again = self._pool.run(Run(self._tip, commands, alone=True))[check]
        if again.failed != first.failed or again.answer is Answer.UNDECIDED:
            self._note_flakiness(check, again)
            again = first
        else:
            self._cache.put(again, check, self._tip.tree, _AGAIN)
        self._samples[check].append(again)

    def _note_flakiness(self, check: Check, failure: Observation) -> None:
        if not self._is_flaky:
            self._notes.append(flakiness_note(check, failure))
        self._is_flaky = True

    # A few tests by themselves.

    def _reject_with_few_tests(self, trial: Trial) -> Failure | None:
        if self._is_flaky:
            return None
        tests = [test for test in trial.first if not trial.allowances.excuses(test.name)]
        for check, names in self._by_check(tests).items():
            tip = self.on_tip[check]
            in_suite = tip.tally.pass_count if tip.tally else 0
            is_worth_it = tip.seconds >= _SLOW_SECONDS or 2 * len(names) < in_suite
            if len(names) >= in_suite or not is_worth_it:
                continue
            seen = self._run_selection(trial.candidate, check, names, fail_fast=True)
            what = new_failure(seen, tip)
            # A test may fail only because it runs without the others.
            if what and self._run_selection(self._tip, check, names).passed:
                return Failure(Reason.TESTS_FAIL, what, check, seen)
        return None

    def _by_check(self, tests: Iterable[SingleTest]) -> dict[Check, list[str]]:
        names: dict[Check, list[str]] = {check: [] for check in self._samples}
        for check, name in tests:
            if name and name not in self.on_tip[check].failed_tests:
                names[check].append(name)
        return {check: sorted(found) for check, found in names.items() if found}

    def _run_selection(
        self, candidate: Candidate, check: Check, names: list[str], fail_fast: bool = False
    ) -> Observation:
        variant = names, fail_fast
        seen = self._cache.get(check, candidate.tree, variant)
        if not seen:
            *earlier, _ = self._baseline.with_prerequisites([check])
            commands = [(one, self._baseline.command(one)) for one in earlier]
            command = replace(self._baseline.command(check), only_tests=names, fail_fast=fail_fast)
            run = Run(candidate, [*commands, (check, command)], alone=not self._may_overlap)
            seen = self._pool.run(run)[check]
            self._cache.put(seen, check, candidate.tree, variant)
        self._seconds_used += seen.seconds
        return seen

    # Running side by side.

    def _width(self) -> int:
        """How many runs to have going: one more than the jobs, so that none waits for us."""
        return self._pool.jobs + 1 if self._may_overlap and self._pool.jobs > 1 else 1

    def _probe_for_clashes(self, waiting: int) -> None:
        """With enough runs waiting, run the tip twice in step: tests that share a port meet."""
        pool, first_check = self._pool, next(iter(self._samples))
        if self._may_overlap is not None or pool.jobs < 2 or waiting < _FEWEST_WORTH_A_PROBE:
            return
        if waiting * self.suite_seconds <= 4 * QUICK_SECONDS or pool.budget.runs_left < 8:
            return
        variant = _SIDE_BY_SIDE, [check.line for check in self._samples]
        if not self._cache.get(first_check, self._tip.tree, variant):
            commands = [(one, self._baseline.command(one, fresh=True)) for one in self._samples]
            in_step = threading.Barrier(2)
            twins = [pool.start(Run(self._tip, commands, start_with=in_step)) for _ in range(2)]
            for seen in [pool.result(twin) for twin in twins]:
                if self._steady_failure(Trial(self._tip), seen):
                    self._forbid_overlap()
                    return
            self._cache.put(self.on_tip[first_check], first_check, self._tip.tree, variant)
        self._may_overlap = True

    def _forbid_overlap(self) -> None:
        if self._may_overlap is not False:
            text = "The tests disturb one another side by side, so they ran singly."
            self._notes.append(Note("serial", text))
        self._may_overlap = False
