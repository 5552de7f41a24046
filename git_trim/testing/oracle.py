"""Deciding whether a tree does what the tip does, with no trust in a single odd run."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace

from git_trim.budget import OutOfBudget
from git_trim.environment import Candidate
from git_trim.result import Reason
from git_trim.testing.baseline import Baseline
from git_trim.testing.observation import object_to
from git_trim.testing.overlap import Overlap
from git_trim.testing.pool import Check, Observations, Run
from git_trim.testing.reference import RETRIES, Finding, Reference, Trial
from git_trim.testing.sentinels import Sentinels


class Oracle:
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.overlap = Overlap(reference)
        self._rejecters: list[Check] = []  # The latest first.
        self._sentinels = Sentinels(reference)
        self._early: dict[str, Observations] = {}
        self._confirmed: set[str] = set()  # Trees that passed a run as strict as the final check.

    def establish(
        self, next_trial: Trial | None, base: Candidate, scratch: Collection[str], where: str
    ) -> None:
        """Raise unless the tip passes. `next_trial` runs beside it if that saves time."""
        early = Baseline(self.reference, self.overlap).establish(next_trial, base, scratch, where)
        if next_trial:
            self._early[next_trial.candidate.tree] = early

    def judge(self, trials: Iterable[Trial], count: int) -> Iterator[Finding | None]:
        """For each of `count` trials, in order: the objection to it, or None if it passes."""
        pending: deque[tuple[Trial, Observations, Future[Observations] | None]] = deque()
        upcoming = iter(trials)
        out_of_budget = False
        try:
            while True:
                while not out_of_budget and (not pending or len(pending) < self.overlap.width(0)):
                    if (trial := next(upcoming, None)) is None:
                        break
                    try:
                        pending.append((trial, *self._begin(trial, count - len(pending))))
                    except OutOfBudget:
                        out_of_budget = True
                if not pending:
                    break
                trial, known, running = pending.popleft()
                count -= 1
                yield self._settle(
                    trial, known | (self.reference.pool.result(running) if running else {})
                )
        finally:
            if abandoned := [running for _, _, running in pending if running]:
                self.reference.pool.cancel(*abandoned)
        if out_of_budget:
            raise OutOfBudget

    def _begin(self, trial: Trial, count: int) -> tuple[Observations, Future[Observations] | None]:
        reference = self.reference
        tree = trial.candidate.tree
        known = reference.cached(tree) | self._early.pop(tree, {})
        if reference.finding(trial, known) or len(known) == len(reference.checks):
            return known, None
        if trial.may_be_final and not known:
            return self._run_as_if_final(trial), None
        if count > 1:
            self._sentinels.audition()
        self.overlap.width(count)
        return known, reference.pool.start(self._candidate_run(trial, known))

    def _run_as_if_final(self, trial: Trial) -> Observations:
        """If the search then ends with this tree, the final check has been made."""
        reference = self.reference
        run = self._candidate_run(trial, {}, alone=True)
        # A build from nothing may outlast the limit. Then the usual run follows.
        seen = {
            check: one
            for check, one in reference.run(replace(run, fresh=True)).items()
            if not one.timed_out
        }
        if len(seen) == len(reference.checks) and not reference.finding(trial, seen):
            self._confirmed.add(trial.candidate.tree)
        return seen

    def _candidate_run(self, trial: Trial, known: Observations, alone: bool = False) -> Run:
        reference = self.reference
        missing = [check for check in reference.checks if check not in known]
        first = [check for check in self._rejecters if check in missing]
        ordered = reference.with_prerequisites(first + [c for c in missing if c not in first])
        return Run(
            trial.candidate,
            ordered,
            lambda check, seen: object_to(seen, reference.samples[check], trial.allowances),
            alone=alone or not self.overlap.is_safe,
            fail_fast=lambda check: not reference.samples[check][0].failed,
        )

    def _settle(self, trial: Trial, seen: Observations) -> Finding | None:
        """Finish the trial, and doubt its objection as far as there is cause to."""
        reference = self.reference
        retries = RETRIES * reference.is_flaky
        while (finding := reference.finding(trial, seen)) or len(seen) < len(reference.checks):
            if not finding:
                seen |= reference.run(self._candidate_run(trial, seen, alone=True))
                continue
            check = finding.check
            self._sentinels.note(finding)
            self._rejecters = [check, *(other for other in self._rejecters if other is not check)]
            if (
                finding.objection.reason is Reason.OUTPUT_DIFFERS
                and len(reference.samples[check]) < 2
            ):
                reference.learn_unstable_output(check)
                continue
            may_have_clashed = finding.seen.overlapped and (
                not self.overlap.is_safe or finding.seen.looks_like_a_clash
            )
            if not may_have_clashed and not retries:
                break
            retries -= not may_have_clashed
            del seen[check]
            seen |= reference.run(self._candidate_run(trial, seen, alone=True))
            if may_have_clashed and not reference.finding(
                trial, {check: seen.get(check, finding.seen)}
            ):
                self.overlap.forbid()
        if not reference.is_flaky:
            for check, observation in seen.items():
                if not observation.overlapped or not finding or self.overlap.is_safe:
                    reference.cache.put(observation, *reference.key(check, trial.candidate.tree))
        return finding

    def confirm(
        self, trial: Trial, wanted: Callable[[Check], bool] = lambda check: True, fresh: bool = True
    ) -> Finding | None:
        """Run the trial alone, in full and without the cache. Flakiness shows here if anywhere."""
        reference = self.reference
        if fresh and trial.candidate.tree in self._confirmed and not reference.is_flaky:
            return None
        checks = {
            reference.patient(c): c
            for c in reference.with_prerequisites([*filter(wanted, reference.checks)])
        }
        first_finding = None
        for _ in range(1 + RETRIES if checks else 0):
            ran = reference.run(Run(trial.candidate, list(checks), alone=True, fresh=fresh))
            seen = {checks[copy]: observation for copy, observation in ran.items()}
            while (finding := reference.finding(trial, seen)) and len(
                reference.samples[finding.check]
            ) < 2:
                if finding.objection.reason is not Reason.OUTPUT_DIFFERS:
                    break
                reference.learn_unstable_output(finding.check)
            if not finding:
                if first_finding:
                    reference.name_flakiness(first_finding.check, first_finding.seen)
                return None
            first_finding = first_finding or finding
            for stale in trial.candidate, reference.tip:
                reference.cache.forget(*reference.key(finding.check, stale.tree))
            if finding.objection.reason is Reason.TIMEOUT or reference.pool.runs_left < 1:
                break
        return first_finding

    def doubt(self, trial: Trial, finding: Finding) -> None:
        """Run a surprising failure once more, to see whether the tests are flaky."""
        reference = self.reference
        key = (*reference.key(finding.check, trial.candidate.tree), "again")
        if (
            reference.is_flaky
            or finding.objection.reason is not Reason.TESTS_FAIL
            or reference.cache.get(*key)
        ):
            return
        others = {check: finding.seen for check in reference.checks if check is not finding.check}
        again = reference.run(self._candidate_run(trial, others, alone=True))
        if reference.finding(trial, again):
            reference.cache.put(finding.seen, *key)
        else:
            reference.cache.forget(*key[:-1])
            reference.name_flakiness(finding.check, finding.seen)
