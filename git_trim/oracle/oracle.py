"""Deciding whether a tree does what the tip does, with no trust in a single odd run."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import NamedTuple

from git_trim.budget import OutOfBudget
from git_trim.environment import Answer, Candidate
from git_trim.errors import TrimError
from git_trim.oracle.baseline import failing_tip, has_failures_to_excuse, is_mistyped
from git_trim.oracle.cache import Cache
from git_trim.oracle.observation import Allowances, Objection, Observation, object_to
from git_trim.oracle.pool import Check, Observations, Pool, Run
from git_trim.result import Note, Reason

_RETRIES = 2
_LONGEST_RETRIED = 120  # Seconds.
_TIMEOUT_FACTOR, _TIMEOUT_FLOOR = 5, 5
_COLD_BUILD_SECONDS = 600
# A suite quicker than this gains nothing from a second workspace.
_HEAD_START = 0.25
_FEWEST_WORTH_A_PROBE = 4


class Trial(NamedTuple):
    candidate: Candidate
    allowances: Allowances = Allowances()


class Finding(NamedTuple):
    """A candidate's first objection, with the command that raised it."""

    objection: Objection
    check: Check
    seen: Observation

    def __str__(self) -> str:
        return f"{self.check.label} {self.objection.what}"


class Oracle:
    def __init__(
        self,
        pool: Pool,
        cache: Cache,
        checks: Sequence[Check],
        tip: Candidate,
        notes: list[Note],
        scales_timeouts: bool,
    ) -> None:
        self.checks = list(checks)
        self.is_flaky = False
        self._pool = pool
        self._cache = cache
        self._tip = tip
        self._notes = notes
        self._scales_timeouts = scales_timeouts
        self._samples: dict[Check, list[Observation]] = {}
        self._rejecters: list[Check] = []  # The latest first.
        self._early: dict[str, Observations] = {}
        isolated = all(check.environment.isolated for check in checks)
        self._parallel_is_safe: bool | None = True if isolated else None

    @property
    def seconds(self) -> float:
        """How long all the commands take on the tip."""
        return sum(samples[0].seconds for samples in self._samples.values())

    def tip_observation(self, check: Check) -> Observation:
        return self._samples[check][0]

    def establish(
        self, next_trial: Trial | None, base: Candidate, scratch: Collection[str], where: str
    ) -> None:
        """Run the tip, with `next_trial` beside it if that saves time. Raise unless it passes."""
        seen = self._cached(self._tip.tree)
        early = None
        if len(seen) < len(self.checks):
            running = self._pool.start(self._baseline_run(self.checks))
            early = self._start_early(next_trial, running)
            seen = self._pool.result(running)
        for check in list(self.checks):
            if seen[check].answer is not Answer.PASS or seen[check].failed:
                if early:
                    self._pool.cancel(early)
                    early = None
                self._explain_failure(check, seen, base, scratch, where)
        if not self.checks:
            raise TrimError(
                "None of the commands in the trajectory passes on the full change.",
                "Name the tests with --test CMD.",
            )
        for check in self.checks:
            self._samples[check] = [seen[check]]
            if not self.is_flaky and not seen[check].failed:
                self._cache.put(seen[check], *self._key(check, self._tip.tree))
            if self._scales_timeouts and check.environment.scales_timeout:
                check.timeout = _TIMEOUT_FLOOR + _TIMEOUT_FACTOR * seen[check].seconds
        if early and next_trial:
            observations = self._pool.result(early, sum(check.timeout for check in self.checks))
            self._early[next_trial.candidate.tree] = {
                check: one
                for check, one in observations.items()
                if one.answer is not Answer.UNDECIDED
            }

    def _baseline_run(self, checks: Sequence[Check], alone: bool = False) -> Run:
        def is_fatal(check: Check, seen: Observation) -> bool:
            return is_mistyped(seen) and not check.is_optional

        return Run(self._tip, checks, is_fatal, alone, is_baseline=len(self.checks) > 1)

    def _start_early(
        self, trial: Trial | None, tip: Future[Observations]
    ) -> Future[Observations] | None:
        if not trial or self._pool.jobs < 2 or self._cached(trial.candidate.tree):
            return None
        if wait([tip], _HEAD_START).done:
            return None

        def is_plainly_broken(check: Check, seen: Observation) -> bool:
            return seen.failed and not check.is_optional and not has_failures_to_excuse(seen)

        try:
            return self._pool.start(Run(trial.candidate, list(self.checks), is_plainly_broken))
        except OutOfBudget:
            return None

    def _explain_failure(
        self,
        check: Check,
        seen: Observations,
        base: Candidate,
        scratch: Collection[str],
        where: str,
    ) -> None:
        """Put it down to a clash, old failures or flakiness; else drop the check, or raise."""

        def passes_again() -> bool:
            needed = self._with_prerequisites([check], seen)
            seen[check] = self._run(self._baseline_run(needed, alone=True)).get(check, seen[check])
            return seen[check].answer is Answer.PASS and not seen[check].failed

        is_settled = is_mistyped(seen[check]) or seen[check].timed_out
        is_suspicious = seen[check].looks_like_a_clash or not check.is_optional
        if seen[check].overlapped and is_suspicious and not is_settled and passes_again():
            self._go_serial()
            return
        if (tally := seen[check].tally) and has_failures_to_excuse(seen[check]):
            failed = {name for name in tally.failed if not any(stem in name for stem in scratch)}
            before = self.observe(base, check, seen).tally if failed else tally
            if before and failed <= before.failed:
                if failed:
                    self._note("old-failures", f"Ignored, as the base fails too: {_some(failed)}.")
                return
        if check.is_optional:
            self.checks.remove(check)
            self._note("dropped-check", f"Left out {check.label}: it fails on the full change.")
            return
        if not is_settled and seen[check].seconds < _LONGEST_RETRIED:
            failure = seen[check]
            if any(passes_again() for _ in range(_RETRIES)):
                self._name_flakiness(check, failure)
                return
        raise failing_tip(check, seen[check], where)

    def judge(self, trials: Iterable[Trial], count: int) -> Iterator[Finding | None]:
        """For each of `count` trials, in order: the objection to it, or None if it passes."""
        pending: deque[tuple[Trial, Observations, Future[Observations] | None]] = deque()
        upcoming = iter(trials)
        out_of_budget = False
        try:
            while True:
                while not out_of_budget and (not pending or len(pending) < self._width(0)):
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
                yield self._settle(trial, known | (self._pool.result(running) if running else {}))
        finally:
            if abandoned := [running for _, _, running in pending if running]:
                self._pool.cancel(*abandoned)
        if out_of_budget:
            raise OutOfBudget

    def _begin(self, trial: Trial, count: int) -> tuple[Observations, Future[Observations] | None]:
        tree = trial.candidate.tree
        known = self._cached(tree) | self._early.pop(tree, {})
        if self._finding(trial, known) or len(known) == len(self.checks):
            return known, None
        self._width(count)
        return known, self._pool.start(self._candidate_run(trial, known))

    def _width(self, waiting: int) -> int:
        """How many runs to have going. With enough `waiting`, first find out if that is safe."""
        is_worth_it = waiting >= _FEWEST_WORTH_A_PROBE and waiting * self.seconds > 4 * _HEAD_START
        if self._parallel_is_safe is None and self._pool.jobs > 1 and is_worth_it:
            self._probe_for_clashes()
        return self._pool.jobs + 1 if self._parallel_is_safe and self._pool.jobs > 1 else 1

    def _probe_for_clashes(self) -> None:
        """Run the tip twice in step: tests that share a port or a file meet at once."""
        key = ("side by side", *(check.line for check in self.checks))
        if self._cache.get(*key):
            self._parallel_is_safe = True
            return
        patient = {self._patient(check): check for check in self.checks}
        together = threading.Barrier(2)
        runs = [Run(self._tip, list(patient), start_with=together) for _ in range(2)]
        if self._pool.runs_left < 4 * len(runs):
            return
        twins = [self._pool.result(run) for run in [self._pool.start(run) for run in runs]]
        for twin in twins:
            for copy, seen in twin.items():
                objection = object_to(seen, self._samples[patient[copy]], Allowances())
                if objection and objection.reason is Reason.OUTPUT_DIFFERS:
                    self._learn_unstable_output(patient[copy])
                    objection = object_to(seen, self._samples[patient[copy]], Allowances())
                if objection:
                    self._go_serial()
                    return
        self._parallel_is_safe = True
        self._cache.put(self._samples[self.checks[0]][0], *key)

    def _candidate_run(self, trial: Trial, known: Observations, alone: bool = False) -> Run:
        missing = [check for check in self.checks if check not in known]
        first = [check for check in self._rejecters if check in missing]
        ordered = self._with_prerequisites(first + [c for c in missing if c not in first])
        return Run(
            trial.candidate,
            ordered,
            lambda check, seen: object_to(seen, self._samples[check], trial.allowances),
            alone=alone or not self._parallel_is_safe,
            fail_fast=lambda check: not self._samples[check][0].failed,
        )

    def _with_prerequisites(
        self, checks: Sequence[Check], seen: Observations | None = None
    ) -> list[Check]:
        """Each check, after the earlier ones that leave files: `make` before `./run-tests`."""
        tip = seen or {check: samples[0] for check, samples in self._samples.items()}
        ordered = []
        for check in checks:
            earlier = self.checks[: self.checks.index(check)]
            ordered += [
                c for c in earlier if tip[c].left_files and c.environment is check.environment
            ]
            ordered.append(check)
        return list(dict.fromkeys(ordered))

    def _settle(self, trial: Trial, seen: Observations) -> Finding | None:
        """Finish the trial, and doubt its objection as far as there is cause to."""
        retries = _RETRIES * self.is_flaky
        while (finding := self._finding(trial, seen)) or len(seen) < len(self.checks):
            if not finding:
                seen |= self._run(self._candidate_run(trial, seen, alone=True))
                continue
            check = finding.check
            self._rejecters = [check, *(other for other in self._rejecters if other is not check)]
            if finding.objection.reason is Reason.OUTPUT_DIFFERS and len(self._samples[check]) < 2:
                self._learn_unstable_output(check)
                continue
            may_have_clashed = finding.seen.overlapped and (
                not self._parallel_is_safe or finding.seen.looks_like_a_clash
            )
            if not may_have_clashed and not retries:
                break
            retries -= not may_have_clashed
            del seen[check]
            seen |= self._run(self._candidate_run(trial, seen, alone=True))
            if may_have_clashed and not self._finding(
                trial, {check: seen.get(check, finding.seen)}
            ):
                self._go_serial()
        if not self.is_flaky:
            for check, observation in seen.items():
                if not observation.overlapped or not finding or self._parallel_is_safe:
                    self._cache.put(observation, *self._key(check, trial.candidate.tree))
        return finding

    def _finding(self, trial: Trial, seen: Observations) -> Finding | None:
        findings = [
            Finding(objection, check, seen[check])
            for check in self.checks
            if check in seen
            if (objection := object_to(seen[check], self._samples[check], trial.allowances))
        ]
        return min(
            findings, key=lambda f: f.objection.reason is not Reason.TESTS_FAIL, default=None
        )

    def _learn_unstable_output(self, check: Check) -> None:
        """A second sample of the tip shows which of the script's words vary by themselves."""
        if len(self._samples[check]) > 1:
            return
        key = (*self._key(check, self._tip.tree), "again")
        if not (again := self._cache.get(*key)):
            # Run twice over, a build has nothing left to say the second time.
            checks = self._with_prerequisites([check]) + [replace(check)] * check.builds
            again = self._run(Run(self._tip, checks, alone=True))[checks[-1]]
        first = self._samples[check][0]
        if again.failed != first.failed or again.answer is Answer.UNDECIDED:
            self._name_flakiness(check, again)
            again = first
        else:
            self._cache.put(again, *key)
        self._samples[check].append(again)

    def confirm(
        self, trial: Trial, wanted: Callable[[Check], bool] = lambda check: True, fresh: bool = True
    ) -> Finding | None:
        """Run the trial alone, in full and without the cache. Flakiness shows here if anywhere."""
        checks = {
            self._patient(c): c for c in self._with_prerequisites([*filter(wanted, self.checks)])
        }
        first_finding = None
        for _ in range(1 + _RETRIES if checks else 0):
            ran = self._run(Run(trial.candidate, list(checks), alone=True, fresh=fresh))
            seen = {checks[copy]: observation for copy, observation in ran.items()}
            while (finding := self._finding(trial, seen)) and len(self._samples[finding.check]) < 2:
                if finding.objection.reason is not Reason.OUTPUT_DIFFERS:
                    break
                self._learn_unstable_output(finding.check)
            if not finding:
                if first_finding:
                    self._name_flakiness(first_finding.check, first_finding.seen)
                return None
            first_finding = first_finding or finding
            self._cache.forget(*self._key(finding.check, trial.candidate.tree))
            if finding.objection.reason is Reason.TIMEOUT or self._pool.runs_left < 1:
                break
        return first_finding

    def doubt(self, trial: Trial, finding: Finding) -> None:
        """Run a surprising failure once more, to see whether the tests are flaky."""
        key = (*self._key(finding.check, trial.candidate.tree), "again")
        if (
            self.is_flaky
            or finding.objection.reason is not Reason.TESTS_FAIL
            or self._cache.get(*key)
        ):
            return
        others = {check: finding.seen for check in self.checks if check is not finding.check}
        again = self._run(self._candidate_run(trial, others, alone=True))
        if self._finding(trial, again):
            self._cache.put(finding.seen, *key)
        else:
            self._cache.forget(*key[:-1])
            self._name_flakiness(finding.check, finding.seen)

    def observe(
        self, candidate: Candidate, check: Check, tip: Observations | None = None
    ) -> Observation:
        """Run one check to its end on any tree, such as an earlier step's."""
        key = (*self._key(check, candidate.tree), "in full")
        if not (seen := self._cache.get(*key)):
            run = Run(candidate, self._with_prerequisites([check], tip), alone=True)
            seen = self._run(run)[check]
            self._cache.put(seen, *key)
        return seen

    def _run(self, run: Run) -> Observations:
        return self._pool.result(self._pool.start(run))

    def _patient(self, check: Check) -> Check:
        """The check with time for a build from nothing."""
        if not self._scales_timeouts:
            return replace(check)
        return replace(check, timeout=check.timeout + _COLD_BUILD_SECONDS)

    def _key(self, check: Check, tree: str) -> tuple[str, ...]:
        earlier = self.checks[: self.checks.index(check)]
        return (
            check.environment.name,
            *(c.line for c in earlier if not c.is_optional),
            check.line,
            tree,
        )

    def _cached(self, tree: str) -> Observations:
        found = {check: self._cache.get(*self._key(check, tree)) for check in self.checks}
        return {check: seen for check, seen in found.items() if seen}

    def _go_serial(self) -> None:
        if self._parallel_is_safe is not False:
            self._note("serial", "The tests disturb one another side by side, so they ran singly.")
        self._parallel_is_safe = False
        self._cache.forget("side by side", *(check.line for check in self.checks))

    def _name_flakiness(self, check: Check, failure: Observation) -> None:
        if not self.is_flaky:
            names = (
                f" ({_some(failure.tally.failed)})"
                if failure.tally and failure.tally.failed
                else ""
            )
            self._note(
                "flaky",
                f"{check.label} is flaky{names}: it both passed and failed on the same tree. "
                "Nothing was removed on the tests' word alone.",
            )
        self.is_flaky = True

    def _note(self, kind: str, text: str) -> None:
        self._notes.append(Note(kind, text))


def _some(names: Collection[str]) -> str:
    shown = sorted(names)[:3]
    return ", ".join(shown) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
