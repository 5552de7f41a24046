"""Making sure that the full change passes, and saying why not."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from concurrent.futures import Future, wait

from git_trim.budget import OutOfBudget
from git_trim.environment import Answer, Candidate
from git_trim.errors import TrimError
from git_trim.report.wording import first_few
from git_trim.testing.observation import Observation
from git_trim.testing.overlap import HEAD_START, Overlap
from git_trim.testing.pool import Check, Observations, Run
from git_trim.testing.reference import RETRIES, Reference, Trial

_LONGEST_RETRIED = 120  # Seconds.
_TIMEOUT_FACTOR, _TIMEOUT_FLOOR = 5, 5
_NOT_FOUND, _NOT_EXECUTABLE = 127, 126
_SHOWN_LINES = 40


class Baseline:
    def __init__(self, reference: Reference, overlap: Overlap) -> None:
        self._reference = reference
        self._overlap = overlap

    def establish(
        self, next_trial: Trial | None, base: Candidate, scratch: Collection[str], where: str
    ) -> Observations:
        """Run the tip, and raise unless it passes. Returns what `next_trial` did beside it."""
        reference = self._reference
        seen = reference.cached(reference.tip.tree)
        early = None
        if len(seen) < len(reference.checks):
            running = reference.pool.start(self._baseline_run(reference.checks))
            early = self._start_early(next_trial, running)
            seen = reference.pool.result(running)
        for check in list(reference.checks):
            if seen[check].answer is not Answer.PASS or seen[check].failed:
                if early:
                    reference.pool.cancel(early)
                    early = None
                self._explain_failure(check, seen, base, scratch, where)
        if not reference.checks:
            raise TrimError(
                "None of the commands in the trajectory passes on the full change.",
                "Name the tests with --test CMD.",
            )
        for check in reference.checks:
            reference.samples[check] = [seen[check]]
            if not reference.is_flaky and not seen[check].failed:
                reference.cache.put(seen[check], *reference.key(check, reference.tip.tree))
            if reference.scales_timeouts and check.environment.scales_timeout:
                check.timeout = _TIMEOUT_FLOOR + _TIMEOUT_FACTOR * seen[check].seconds
        patience = sum(check.timeout for check in reference.checks)
        beside = reference.pool.result(early, patience) if early else {}
        return {check: one for check, one in beside.items() if one.answer is not Answer.UNDECIDED}

    def _baseline_run(self, checks: Sequence[Check], alone: bool = False) -> Run:
        def is_fatal(check: Check, seen: Observation) -> bool:
            return _is_mistyped(seen) and not check.is_optional

        return Run(self._reference.tip, checks, is_fatal, alone, is_baseline=True)

    def _start_early(
        self, trial: Trial | None, tip: Future[Observations]
    ) -> Future[Observations] | None:
        reference = self._reference
        if not trial or reference.pool.jobs < 2 or reference.cached(trial.candidate.tree):
            return None
        if not reference.pool.loads_slowly and wait([tip], HEAD_START).done:
            return None

        def is_plainly_broken(check: Check, seen: Observation) -> bool:
            return seen.failed and not check.is_optional and not _has_failures_to_excuse(seen)

        try:
            return reference.pool.start(
                Run(trial.candidate, list(reference.checks), is_plainly_broken)
            )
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
        reference = self._reference

        def passes_again() -> bool:
            needed = reference.with_prerequisites([check], seen)
            seen[check] = reference.run(self._baseline_run(needed, alone=True)).get(
                check, seen[check]
            )
            return seen[check].answer is Answer.PASS and not seen[check].failed

        is_settled = _is_mistyped(seen[check]) or seen[check].timed_out
        is_suspicious = seen[check].looks_like_a_clash or not check.is_optional
        if seen[check].overlapped and is_suspicious and not is_settled and passes_again():
            self._overlap.forbid()
            return
        if (tally := seen[check].tally) and _has_failures_to_excuse(seen[check]):
            failed = {name for name in tally.failed if not any(stem in name for stem in scratch)}
            before = reference.observe(base, check, seen).tally if failed else tally
            if before and failed <= before.failed:
                if failed:
                    names = first_few(sorted(failed))
                    reference.note("old-failures", f"Ignored, as the base fails too: {names}.")
                return
        if check.is_optional:
            reference.checks.remove(check)
            reference.note("dropped-check", f"Left out {check.label}: it fails on the full change.")
            return
        if not is_settled and seen[check].seconds < _LONGEST_RETRIED:
            failure = seen[check]
            if any(passes_again() for _ in range(RETRIES)):
                reference.name_flakiness(check, failure)
                return
        raise _failing_tip(check, seen[check], where)


def _is_mistyped(seen: Observation) -> bool:
    return seen.exit_code in (_NOT_FOUND, _NOT_EXECUTABLE)


def _has_failures_to_excuse(seen: Observation) -> bool:
    """Whether some tests pass and the others are known by name."""
    return bool(seen.tally and seen.tally.failed and seen.tally.pass_count)


def _failing_tip(check: Check, seen: Observation, subdirectory: str) -> TrimError:
    place = f"a clean copy of the branch{subdirectory and f', from {subdirectory}/'}"
    command = f"`{check.line}`" if check.line else f"The {check.environment.name} environment"
    output = "\n".join(seen.tail.splitlines()[-_SHOWN_LINES:])
    if _is_mistyped(seen):
        return TrimError(
            f"{command} could not be started in {place} (exit status {seen.exit_code}).",
            "Check its spelling, and that the program is installed and executable.",
            output,
        )
    if seen.timed_out:
        return TrimError(
            f"{command} did not finish within {check.timeout:g} s on the full change.",
            "Raise --timeout, or pass a quicker command with --test.",
            output,
        )
    if seen.answer is Answer.UNDECIDED:
        return TrimError(
            f"{command} gave no answer for the full change.",
            "Mend the environment, then run git trim again.",
            output,
        )
    status = f" (exit status {seen.exit_code})" if seen.exit_code else ""
    # Warnings often crowd the failures out of the output's end.
    failed = sorted(seen.tally.failed) if seen.tally else []
    return TrimError(
        f"{command} fails on the full change{status}, so it cannot judge a smaller one. "
        f"It ran in {place}.",
        "Make it pass, or narrow it with --test. If it passes in your checkout, it needs something "
        "uncommitted or built: commit that, or build it with --setup.",
        output + f"\nFailed: {first_few(failed, 10)}" * bool(failed),
    )
