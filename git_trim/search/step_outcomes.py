"""Which steps left a test failing as before, by the log or by replaying them."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache, lru_cache, partial

from git_trim.branch import Branch
from git_trim.command_lines import named_paths
from git_trim.result import Reason
from git_trim.rules.roles import role_of
from git_trim.search.judge import Trials
from git_trim.testing.ahead import observe_ahead
from git_trim.testing.observation import Allowances, Observation, object_to
from git_trim.testing.oracle import Oracle
from git_trim.testing.reference import Finding, Trial
from git_trim.testing.runners import Tally
from git_trim.trajectory.model import Step

# Work that nobody does in the hope of mending a test. A guard or a check may well be an attempt.
_DELIBERATE = re.compile(
    r"(?i)^(feat|perf|refactor|docs?|style|build|security)\b|\b(refactor|renam|extract|simplif|"
    r"optimi[sz]|speed|deprecat|document|moderni[sz]|dedup)\w*"
)
_TENTATIVE = re.compile(
    r"(?i)\b(tr(y|ying|ied)|attempt\w*|maybe|perhaps|experiment\w*|guess|hypothes\w+|see if|"
    r"might|workaround)\b|\?"
)
_MOST_REPLAYS_HELD = 16  # Each may name every test.


class StepOutcomes:
    def __init__(
        self,
        branch: Branch,
        trials: Trials,
        oracle: Oracle,
        reversal: tuple[Trial, Finding],
        may_replay: bool,
    ) -> None:
        """`reversal` is the candidate without the change, and how the tests fail on it."""
        self.steps = branch.trajectory.steps
        self._branch, self._trials = branch, trials
        self._reference, self._overlap = oracle.reference, oracle.overlap
        self._unfixed, self._reversal = reversal
        self._may_replay = may_replay
        self._tip = self._reference.samples[self._reversal.check][0]
        self._replay = lru_cache(_MOST_REPLAYS_HELD)(self._observe)
        #: The test or command that still failed after a step, if any did.
        self.still_failing_after = cache(self._still_failing_after)

    def may_have_failed(self, number: int) -> bool:
        commit = self.steps[number].commit
        return not (commit and self._may_replay) or self._replay(commit).failed

    def _still_failing_after(self, number: int) -> str | None:
        step = self.steps[number]
        if _says_it_is_deliberate(step):
            return None
        if number in self._branch.failed_steps:
            return "the agent's check"
        if not (step.commit and self._may_replay):
            return None
        if not self._departs_from_the_tip(after := self._replay(step.commit)):
            return None
        previous = self._commit_before(number)
        if after.tally and after.tally.failed:
            return self._same_failing_test(after.tally, self._replay(previous))
        if after.tally and not after.failed:
            return None  # The failing test had not been written yet.
        if any(role_of(p) is Reason.TEST for p in set(step.paths) - self._trials.borrowed_paths):
            return None  # It may have added tests of its own, and a bare exit status cannot tell.
        if self._fails_for_want_of_the_fix(step.commit, after):
            # A script that came with this step has no "before", but fails as on the unfixed code.
            scripts = named_paths(self._reversal.check.line, "") & self._trials.borrowed_paths
            is_new = any(not self._branch.store.entry(previous, path) for path in scripts)
            if is_new or self._fails_for_want_of_the_fix(previous, self._replay(previous)):
                return self._reversal.check.label
        return None

    def replay_ahead(self, numbers: Collection[int]) -> None:
        """The steps, then what came before those that fail: side by side, if that is safe."""
        of_tree = self._trials.of_tree
        ahead = partial(observe_ahead, self._reference, self._overlap, check=self._reversal.check)
        trees = {
            number: of_tree(commit)
            for number in sorted(numbers)
            if (commit := self.steps[number].commit) and self._may_replay
            if number not in self._branch.failed_steps
            if not _says_it_is_deliberate(self.steps[number])
        }
        failed = ahead(list(trees.values()))
        ahead([of_tree(self._commit_before(n)) for n, one in trees.items() if one.tree in failed])

    def _observe(self, commit: str) -> Observation:
        return self._reference.observe(self._trials.of_tree(commit), self._reversal.check)

    def _commit_before(self, number: int) -> str:
        return (self.steps[number - 1].commit if number else None) or self._branch.span.base

    def _departs_from_the_tip(self, seen: Observation) -> bool:
        return bool(object_to(seen, [self._tip], Allowances())) and not seen.timed_out

    def _same_failing_test(self, after: Tally, seen_before: Observation) -> str | None:
        before, at_tip = seen_before.tally or Tally(), self._tip.tally or Tally()
        made_progress = after.pass_count > before.pass_count or before.failed - after.failed
        if not seen_before.tally or made_progress:
            return None  # Its own tests passed, or it mended another.
        unfixed = self._reference.observe(self._unfixed.candidate, self._reversal.check).tally
        # A test that the branch itself broke says nothing about what the step was for. If the
        # unfixed code cannot even load the tests, those that failed before the step count.
        loads = unfixed and (unfixed.pass_count or unfixed.failed & after.failed)
        still = after.failed & (unfixed.failed if unfixed and loads else before.failed)
        is_new = after.pass_count == before.pass_count  # Added by this step, or failing already.
        still = (still if is_new else still & before.failed) - at_tip.failed
        if at_tip.passed:
            still &= at_tip.passed | (unfixed.failed if unfixed else set())
        return min((name for name in still if "_FailedTest" not in name), default=None)

    def _fails_for_want_of_the_fix(self, commit: str, seen: Observation) -> bool:
        """Rather than because the test was not there yet, or was itself broken."""
        reversal = self._reversal.seen
        if not reversal.failed:
            return not seen.failed and seen.printed == reversal.printed
        if not seen.failed or seen.exit_code != reversal.exit_code:
            return False
        if _without_numbers(seen.last_words) == _without_numbers(reversal.last_words) != "":
            return True
        named = named_paths(self._reversal.check.line, "")
        differences = self._branch.store.differences(commit, self._branch.span.head)
        return not any(path in named or role_of(path) is Reason.TEST for path, _, _ in differences)


def _says_it_is_deliberate(step: Step) -> bool:
    subject_line = step.message.partition("\n")[0]
    return bool(_DELIBERATE.search(subject_line)) and not _TENTATIVE.search(subject_line)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)
