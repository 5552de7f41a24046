"""The commands, what each does on the tip, and how another tree departs from that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from git_trim.environment import Answer, Candidate
from git_trim.report.wording import first_few
from git_trim.result import Note, Reason
from git_trim.testing.cache import Cache
from git_trim.testing.observation import Allowances, Objection, Observation, object_to
from git_trim.testing.pool import Check, Observations, Pool, Run

RETRIES = 2
_COLD_BUILD_SECONDS = 600


class Trial(NamedTuple):
    candidate: Candidate
    allowances: Allowances = Allowances()
    may_be_final: bool = False


class Finding(NamedTuple):
    """A candidate's first objection, with the command that raised it."""

    objection: Objection
    check: Check
    seen: Observation

    def __str__(self) -> str:
        return f"{self.check.label} {self.objection.what}"


class Reference:
    def __init__(
        self,
        pool: Pool,
        cache: Cache,
        checks: Sequence[Check],
        tip: Candidate,
        notes: list[Note],
        scales_timeouts: bool,
    ) -> None:
        self.pool, self.cache, self.tip = pool, cache, tip
        self.checks = list(checks)
        self.scales_timeouts = scales_timeouts
        self.samples: dict[Check, list[Observation]] = {}
        self.is_flaky = False
        self._notes = notes

    @property
    def seconds(self) -> float:
        """How long all the commands take on the tip."""
        return sum(samples[0].seconds for samples in self.samples.values())

    def finding(self, trial: Trial, seen: Observations) -> Finding | None:
        findings = [
            Finding(objection, check, seen[check])
            for check in self.checks
            if check in seen
            if (objection := object_to(seen[check], self.samples[check], trial.allowances))
        ]
        return min(
            findings, key=lambda f: f.objection.reason is not Reason.TESTS_FAIL, default=None
        )

    def learn_unstable_output(self, check: Check) -> None:
        """A second sample of the tip shows which of the script's words vary by themselves."""
        if len(self.samples[check]) > 1:
            return
        key = (*self.key(check, self.tip.tree), "again")
        if not (again := self.cache.get(*key)):
            # Run twice over, a build has nothing left to say the second time.
            checks = self.with_prerequisites([check]) + [replace(check)] * check.builds
            again = self.run(Run(self.tip, checks, alone=True))[checks[-1]]
        first = self.samples[check][0]
        if again.failed != first.failed or again.answer is Answer.UNDECIDED:
            self.name_flakiness(check, again)
            again = first
        else:
            self.cache.put(again, *key)
        self.samples[check].append(again)

    def observe(
        self, candidate: Candidate, check: Check, tip: Observations | None = None
    ) -> Observation:
        """Run one check to its end on any tree, such as an earlier step's."""
        key = self.key_in_full(check, candidate.tree)
        if not (seen := self.cache.get(*key)):
            run = Run(candidate, self.with_prerequisites([check], tip), alone=True)
            seen = self.run(run)[check]
            self.cache.put(seen, *key)
        return seen

    def with_prerequisites(
        self, checks: Sequence[Check], seen: Observations | None = None
    ) -> list[Check]:
        """Each check, after the earlier ones that leave files: `make` before `./run-tests`."""
        tip = seen or {check: samples[0] for check, samples in self.samples.items()}
        ordered = []
        for check in checks:
            earlier = self.checks[: self.checks.index(check)]
            ordered += [
                c for c in earlier if tip[c].left_files and c.environment is check.environment
            ]
            ordered.append(check)
        return list(dict.fromkeys(ordered))

    def run(self, run: Run) -> Observations:
        return self.pool.result(self.pool.start(run))

    def patient(self, check: Check) -> Check:
        """The check with time for a build from nothing."""
        if not self.scales_timeouts:
            return replace(check)
        return replace(check, timeout=check.timeout + _COLD_BUILD_SECONDS)

    def key(self, check: Check, tree: str) -> tuple[str, ...]:
        earlier = self.checks[: self.checks.index(check)]
        return (
            check.environment.name,
            *(c.line for c in earlier if not c.is_optional),
            check.line,
            tree,
        )

    def key_in_full(self, check: Check, tree: str) -> tuple[str, ...]:
        """For a run that did not stop at its first failure."""
        return (*self.key(check, tree), "in full")

    def cached(self, tree: str) -> Observations:
        found = {check: self.cache.get(*self.key(check, tree)) for check in self.checks}
        return {check: seen for check, seen in found.items() if seen}

    def name_flakiness(self, check: Check, failure: Observation) -> None:
        if not self.is_flaky:
            failed = sorted(failure.tally.failed) if failure.tally else []
            names = f" ({first_few(failed)})" if failed else ""
            self.note(
                "flaky",
                f"{check.label} is flaky{names}: it both passed and failed on the same tree. "
                "Nothing was removed on the tests' word alone.",
            )
        self.is_flaky = True

    def note(self, kind: str, text: str) -> None:
        self._notes.append(Note(kind, text))
