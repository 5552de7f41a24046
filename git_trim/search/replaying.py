"""Which steps left a test failing just as before, by the log or by replaying them."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from git_trim.roles import is_test
from git_trim.search.call import Call
from git_trim.search.structure import reverted_pieces
from git_trim.shell import named_paths
from git_trim.testing.observation import Allowances, Failure, Observation, compare
from git_trim.testing.runners import Tally


class StillFailing(NamedTuple):
    command: str
    name: str  # For a sentence.
    tests: frozenset[str] = frozenset()  # Where they are known.


def still_failing(call: Call, reversal: Failure, steps: Collection[int]) -> dict[int, StillFailing]:
    """Of `steps`, those after which a test failed for want of the fix, as it had before."""
    recorded = call.branch.failed_steps
    found = {}
    for step in recorded.keys() & steps:
        found[step] = StillFailing(recorded[step], "the agent's check")
    unknown = sorted(set(steps) - recorded.keys())
    if unknown:
        found |= _Replay(call, reversal).still_failing(unknown)
    return found


class _Replay:
    def __init__(self, call: Call, reversal: Failure) -> None:
        self._call = call
        self._check = reversal.check
        self._on_tip = call.tester.on_tip[self._check]
        self._reversal = reversal.seen
        self._store = call.branch.store
        self._named = named_paths(self._check.line, call.suite.subdirectory)

    def still_failing(self, steps: list[int]) -> dict[int, StillFailing]:
        after = dict(zip(steps, self._run([self._commit(step) for step in steps]), strict=True))
        failed = [step for step in steps if self._departs_from_the_tip(after[step])]
        before = self._run([self._commit(step - 1) for step in failed])
        found = {}
        for step, seen_before in zip(failed, before, strict=True):
            if after[step].failed_tests:
                tests = self._same_failing_tests(seen_before, after[step])
                if tests:
                    found[step] = StillFailing(self._check.line, min(tests), tests)
            elif self._fails_as_before(step, seen_before, after[step]):
                found[step] = StillFailing(self._check.line, self._check.label)
        return found

    def _commit(self, step: int) -> str:
        steps = self._call.branch.trajectory.steps
        return (step >= 0 and steps[step].commit) or self._call.branch.span.base

    def _run(self, revisions: list[str]) -> list[Observation]:
        candidates = [self._call.candidates.with_scripts(one) for one in revisions]
        return self._call.tester.replay(candidates, self._check)

    def _departs_from_the_tip(self, seen: Observation) -> bool:
        return not seen.timed_out and bool(compare(self._check, seen, [self._on_tip], Allowances()))

    def _same_failing_tests(self, seen_before: Observation, seen: Observation) -> frozenset[str]:
        before, after = seen_before.tally, seen.tally
        if not before or not after:
            return frozenset()
        if after.pass_count > before.pass_count or before.failed - after.failed:
            return frozenset()  # Its own tests passed, or it mended another.
        plan = self._call.plan
        (reverted,) = self._run([plan.change.tree(reverted_pieces(plan))])
        unfixed = reverted.tally or Tally()
        # A test that the branch itself broke says nothing about what the step was for. If the
        # unfixed code cannot even load the tests, those that failed before the step count.
        loads = unfixed.pass_count or unfixed.failed & after.failed
        still = after.failed & (unfixed.failed if loads else before.failed)
        if after.pass_count < before.pass_count:  # The step broke some itself.
            still &= before.failed
        on_tip = self._on_tip.tally or Tally()
        if on_tip.passed:
            still &= on_tip.passed | unfixed.failed
        return frozenset(still - on_tip.failed)

    def _fails_as_before(self, step: int, before: Observation, after: Observation) -> bool:
        """For a command that names no tests."""
        borrowed = self._call.candidates.borrowed_paths
        if after.tally and not after.failed:
            return False  # The failing test had not been written yet.
        if any(map(is_test, set(self._call.branch.trajectory.steps[step].paths) - borrowed)):
            return False  # It may have added tests of its own, and an exit status cannot tell.
        if not self._lacks_the_fix(self._commit(step), after):
            return False
        # A script that came with this step has no "before", but fails as on the unfixed code.
        previous = self._commit(step - 1)
        if any(not self._store.entry(previous, path) for path in self._named & borrowed):
            return True
        return self._lacks_the_fix(previous, before)

    def _lacks_the_fix(self, commit: str, seen: Observation) -> bool:
        """Whether it fails for that, and not because the test was missing or itself broken."""
        reversal = self._reversal
        if not reversal.failed:
            return not seen.failed and seen.printed == reversal.printed
        if not seen.failed or seen.exit_code != reversal.exit_code:
            return False
        if _without_numbers(seen.last_words) == _without_numbers(reversal.last_words) != "":
            return True
        differences = self._store.differences(commit, self._call.branch.span.head)
        return not any(path in self._named or is_test(path) for path, _, _ in differences)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)
