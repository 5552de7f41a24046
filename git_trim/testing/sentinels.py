"""Choosing the tests that reject a candidate sooner than their whole command does."""

from __future__ import annotations

from dataclasses import replace

from git_trim.environment import Answer
from git_trim.testing.pool import Check, Run
from git_trim.testing.reference import Finding, Reference

_SLOW_REJECTION_SECONDS = 1.0
_MOST_SENTINELS = 20
_MOST_AUDITIONS = 3  # For each command, as each is a run.


class Sentinels:
    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._latest: Finding | None = None
        self._auditions_left: dict[Check, int] = {}

    def note(self, finding: Finding) -> None:
        check, seen = finding.check, finding.seen
        is_slow = seen.seconds >= _SLOW_REJECTION_SECONDS
        if is_slow and seen.tally and seen.tally.failed - set(check.sentinels):
            if check.environment.can_select_tests(check.line):
                self._latest = finding

    def audition(self) -> None:
        """Add the tests that last rejected, if by themselves they pass on the tip, and quickly."""
        reference, (finding, self._latest) = self._reference, (self._latest, None)
        if not (finding and finding.seen.tally) or reference.is_flaky:
            return
        check = finding.check
        left = self._auditions_left.setdefault(check, _MOST_AUDITIONS)
        if not left or reference.samples[check][0].failed or reference.pool.runs_left < 4:
            return
        tests = (*check.sentinels, *sorted(finding.seen.tally.failed))[:_MOST_SENTINELS]
        # Twice, as the whole command will have to run among whatever they leave behind.
        checks = [*reference.with_prerequisites([check]), replace(check)]
        ran = reference.run(Run(reference.tip, checks, alone=True, only_tests=tests))
        seen = ran[checks[-1]]
        passes = all(one.answer is Answer.PASS and not one.failed for one in ran.values())
        is_fit = passes and seen.tally and 2 * seen.seconds <= finding.seen.seconds
        if is_fit:
            check.sentinels = tests
        self._auditions_left[check] = left - 1 if is_fit else 0
