"""Whether the tests can run side by side without disturbing one another."""

from __future__ import annotations

import threading

from git_trim.result import Reason
from git_trim.testing.observation import Allowances, object_to
from git_trim.testing.pool import Run
from git_trim.testing.reference import Reference

HEAD_START = 0.25  # A suite quicker than this gains nothing from a second workspace.
_FEWEST_WORTH_A_PROBE = 4


class Overlap:
    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        isolated = all(check.environment.isolated for check in reference.checks)
        self.is_safe: bool | None = True if isolated else None  # None until it matters.

    def width(self, waiting: int) -> int:
        """How many runs to have going. With enough `waiting`, first find out if that is safe."""
        reference = self._reference
        is_worth_it = (
            waiting >= _FEWEST_WORTH_A_PROBE and waiting * reference.seconds > 4 * HEAD_START
        )
        if self.is_safe is None and reference.pool.jobs > 1 and is_worth_it:
            self._probe_for_clashes()
        return reference.pool.jobs + 1 if self.is_safe and reference.pool.jobs > 1 else 1

    def _probe_for_clashes(self) -> None:
        """Run the tip twice in step: tests that share a port or a file meet at once."""
        reference = self._reference
        key = ("side by side", *(check.line for check in reference.checks))
        if reference.cache.get(*key):
            self.is_safe = True
            return
        patient = {reference.patient(check): check for check in reference.checks}
        together = threading.Barrier(2)
        runs = [Run(reference.tip, list(patient), start_with=together) for _ in range(2)]
        if reference.pool.runs_left < 4 * len(runs):
            return
        twins = [reference.pool.result(run) for run in [reference.pool.start(run) for run in runs]]
        for twin in twins:
            for copy, seen in twin.items():
                objection = object_to(seen, reference.samples[patient[copy]], Allowances())
                if objection and objection.reason is Reason.OUTPUT_DIFFERS:
                    reference.learn_unstable_output(patient[copy])
                    objection = object_to(seen, reference.samples[patient[copy]], Allowances())
                if objection:
                    self.forbid()
                    return
        self.is_safe = True
        reference.cache.put(reference.samples[reference.checks[0]][0], *key)

    def forbid(self) -> None:
        reference = self._reference
        if self.is_safe is not False:
            reference.note(
                "serial", "The tests disturb one another side by side, so they ran singly."
            )
        self.is_safe = False
        reference.cache.forget("side by side", *(check.line for check in reference.checks))
