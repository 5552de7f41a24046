"""Untested pieces from steps that tried to make a failing test pass, and did not."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from git_trim.command_lines import named_paths
from git_trim.deciding.judge import Trials
from git_trim.oracle.observation import Allowances, Observation, object_to
from git_trim.oracle.oracle import Oracle
from git_trim.oracle.reference import Finding
from git_trim.oracle.runners import Tally
from git_trim.pieces.alignment import TOKEN, similarity
from git_trim.pieces.model import Piece
from git_trim.result import Reason
from git_trim.subject import Subject
from git_trim.suspects.marks import Suspicion, Suspicions
from git_trim.suspects.roles import role_of
from git_trim.trajectory.failures import recorded_failures

_DELIBERATE = re.compile(
    r"(?i)^(feat|perf|refactor|docs?|style|chore|build|security)\b|\b(refactor|renam|extract|"
    r"simplif|tidy|clean|harden|validat|guard|optimi[sz]|speed|deprecat|document|moderni[sz]|"
    r"dedup|inline|reject|support|implement|prepar)\w*"
)
_TENTATIVE = re.compile(
    r"(?i)\b(tr(y|ying|ied)|attempt\w*|maybe|perhaps|experiment\w*|guess|hypothes\w+|see if|"
    r"might|workaround)\b|\?"
)
_TWINS = 0.7


class AbandonedFinder:
    def __init__(
        self, subject: Subject, trials: Trials, oracle: Oracle, reversal: Finding, may_replay: bool
    ) -> None:
        """`reversal` is how the tests fail without the change."""
        self._subject, self._trials, self._oracle = subject, trials, oracle
        self._steps = subject.trajectory.steps
        self._reversal = reversal
        self._may_replay = may_replay
        self._recorded = recorded_failures(subject.trajectory)

    def find(self, untested: Sequence[Piece], needed: Collection[Piece]) -> Suspicions:
        """`needed` leaves out mere definitions, which a failed attempt may have supplied."""
        # The step that made the tests pass, and any after it, cannot have left them failing.
        last_needed = max((piece.step or 0 for piece in needed), default=len(self._steps) - 1)
        useful = {piece.step for piece in needed}
        fixes = [_delta(piece) for piece in needed]
        failures: dict[int, str | None] = {}
        found = {}
        for piece in untested:
            if (
                piece.step is None
                or piece.step >= last_needed
                or not useful.isdisjoint(piece.steps)
            ):
                continue
            if piece.file.change.new is None or _is_a_twin(piece, fixes):
                continue
            for step in sorted(piece.steps):
                if step not in failures:
                    failures[step] = self._still_failing_after(step)
            if all(failures[step] for step in piece.steps):
                evidence = (
                    f"After step {piece.step + 1}, {failures[piece.step]} still failed as before."
                )
                found[piece] = Suspicion(Reason.ABANDONED, evidence, needs_sight=True)
        return found

    def _still_failing_after(self, number: int) -> str | None:
        step = self._steps[number]
        subject_line = step.message.partition("\n")[0]
        if _DELIBERATE.search(subject_line) and not _TENTATIVE.search(subject_line):
            return None
        if number in self._recorded:
            return "the agent's check"
        if not (step.commit and self._may_replay):
            return None
        after = self._replay(step.commit)
        tip = self._oracle.reference.samples[self._reversal.check][0]
        if not object_to(after, [tip], Allowances()) or after.timed_out:
            return None
        previous = (self._steps[number - 1].commit if number else None) or self._subject.span.base
        if after.tally and after.tally.failed:
            return self._same_failing_test(after.tally, self._replay(previous), tip)
        if after.tally and not after.failed:
            return None  # The failing test had not been written yet.
        if any(role_of(path) is Reason.TEST for path in step.paths):
            return None  # It may have added tests of its own, and a bare exit status cannot tell.
        if self._fails_for_want_of_the_fix(step.commit, after):
            if self._fails_for_want_of_the_fix(previous, self._replay(previous)):
                return self._reversal.check.label
        return None

    def _replay(self, commit: str) -> Observation:
        return self._oracle.reference.observe(self._trials.of_tree(commit), self._reversal.check)

    def _same_failing_test(
        self, after: Tally, seen_before: Observation, tip: Observation
    ) -> str | None:
        before, at_tip = seen_before.tally or Tally(), tip.tally or Tally()
        unfixed = (self._reversal.seen.tally or Tally()).failed
        if (
            not seen_before.tally
            or after.pass_count > before.pass_count
            or before.failed - after.failed
        ):
            return None  # Its own tests passed, or it mended another.
        # A test that this very step added counts if it fails on the unfixed code too.
        is_new = after.pass_count == before.pass_count
        still = after.failed & (before.failed | (unfixed if is_new else set())) - at_tip.failed
        still &= at_tip.passed | unfixed if at_tip.passed else still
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
        differences = self._subject.store.differences(commit, self._subject.span.head)
        return not any(path in named or role_of(path) is Reason.TEST for path, _, _ in differences)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)


def _delta(piece: Piece) -> frozenset[str]:
    change = piece.file.change
    old, new = (
        set(TOKEN.findall(b"".join(text[line] for line in lines).decode(errors="replace")))
        for text, lines in (
            (change.old_lines, piece.deleted_code),
            (change.new_lines, piece.added_code),
        )
    )
    return frozenset({f"-{token}" for token in old - new} | {f"+{token}" for token in new - old})


def _is_a_twin(piece: Piece, fixes: Iterable[frozenset[str]]) -> bool:
    """The same repair in a second place is part of the fix, though no test sees it."""
    delta = _delta(piece)
    return any(similarity(delta, fix) >= _TWINS for fix in fixes)
