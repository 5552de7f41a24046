"""The final check: clean, uncached and on the very tree that would be committed."""

from __future__ import annotations

from contextlib import suppress

from git_trim.budget import OutOfBudget
from git_trim.change.model import numbers
from git_trim.change.needs import Pieces
from git_trim.command_lines import named_paths
from git_trim.plan import Plan
from git_trim.result import Note, Reason, Status
from git_trim.search.judge import Trials
from git_trim.search.state import Ruling
from git_trim.search.verdicts import Evidence
from git_trim.testing.oracle import Oracle
from git_trim.testing.pool import Check
from git_trim.testing.reference import Finding

# A test that passes by luck is unlikely to do so every time.
_FEWEST_REPEATS, _MOST_REPEATS, _REPEAT_SECONDS = 1, 5, 2.5


class Confirmation:
    def __init__(
        self, plan: Plan, trials: Trials, oracle: Oracle, evidence: Evidence, subdirectory: str
    ) -> None:
        self._plan, self._trials, self._oracle = plan, trials, oracle
        self._evidence = evidence
        self._subdirectory = subdirectory

    def settle(self, wanted: Pieces, inert: Pieces) -> Pieces:
        """The most that survives: `wanted`, or else its `inert` part, which rests on no test."""
        checks = numbers(self._plan.scratch_checks) & wanted
        inert = inert & wanted | checks
        for removed in dict.fromkeys((wanted, wanted - checks, inert, inert - checks)):
            is_inert = removed <= inert
            if not removed or (self._oracle.reference.is_flaky and not is_inert):
                continue
            try:
                finding = self._confirm(removed, is_inert)
            except OutOfBudget:
                self._evidence.status = Status.PARTIAL
                break
            if finding:
                text = f"A smaller result did not survive the final check: {finding}"
                self._evidence.notes.append(Note("unconfirmed", text))
            elif is_inert or not self._oracle.reference.is_flaky:
                self._withdraw(wanted - removed)
                return removed
        self._withdraw(wanted)
        return frozenset()

    def _confirm(self, removed: Pieces, is_inert: bool) -> Finding | None:
        oracle, trials = self._oracle, self._trials
        kept = {piece.path for piece in self._plan.scratch_checks if piece.number not in removed}

        def needs_scratch(check: Check) -> bool:
            return bool(named_paths(check.line, self._subdirectory) & trials.borrowed_paths - kept)

        searched = removed - numbers(self._plan.scratch_checks)
        finding = oracle.confirm(trials.exactly(removed), lambda check: not needs_scratch(check))
        if not finding and searched:
            finding = oracle.confirm(trials.without(searched), needs_scratch)
        affordable = int(_REPEAT_SECONDS / max(oracle.reference.seconds, 0.01))
        repeats = 0 if is_inert else min(max(affordable, _FEWEST_REPEATS), _MOST_REPEATS)
        with suppress(OutOfBudget):
            for _ in range(repeats):
                finding = finding or oracle.confirm(trials.without(searched), fresh=False)
        return finding

    def _withdraw(self, pieces: Pieces) -> None:
        if self._evidence.status is not Status.PARTIAL:
            reason = Reason.FLAKY if self._oracle.reference.is_flaky else Reason.UNDECIDED
            ruling = Ruling(reason, "The final check did not confirm that it can go.")
            self._evidence.rulings.update(dict.fromkeys(pieces, ruling))
