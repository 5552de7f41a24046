"""Untested pieces from steps that tried to make a failing test pass, and did not."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

from git_trim.command_lines import named_paths
from git_trim.deciding.judge import Trials
from git_trim.oracle.observation import Allowances, Observation, object_to
from git_trim.oracle.oracle import Oracle
from git_trim.oracle.reference import Finding, Trial
from git_trim.oracle.runners import Tally
from git_trim.pieces.alignment import TOKEN, similarity
from git_trim.pieces.model import Piece, numbers
from git_trim.plan import Plan
from git_trim.result import Reason
from git_trim.subject import Subject
from git_trim.suspects.marks import Suspicion, Suspicions
from git_trim.suspects.roles import role_of
from git_trim.syntax.names import WORD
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
_TWINS = 0.6
_MOST_REPLAYS_HELD = 16  # Each may name every test.
_IN_ANY_STATEMENT = frozenset(".,;:(){}")


class AbandonedFinder:
    def __init__(
        self,
        subject: Subject,
        plan: Plan,
        trials: Trials,
        oracle: Oracle,
        reversal: tuple[Trial, Finding],
        may_replay: bool,
    ) -> None:
        """`reversal` is the candidate without the change, and how the tests fail on it."""
        self._subject, self._plan, self._trials = subject, plan, trials
        self._oracle, self._reference = oracle, oracle.reference
        self._unfixed, self._reversal = reversal
        self._steps = subject.trajectory.steps
        self._may_replay = may_replay
        self._tip = self._reference.samples[self._reversal.check][0]
        self._replay = lru_cache(_MOST_REPLAYS_HELD)(self._observe)
        self._failing_after = cache(self._still_failing_after)

    def find(self, untested: Sequence[Piece], needed: Collection[Piece]) -> Suspicions:
        # A failed attempt may have supplied a helper that the fix then used.
        fixes = [piece for piece in needed if not _is_in_a_new_definition(piece)]
        last_needed = max((piece.step or 0 for piece in needed), default=0)
        useful = {piece.step for piece in fixes}
        deltas = [_delta(piece) for piece in fixes]
        mended = {
            _function(piece): piece.step for piece in sorted(fixes, key=lambda p: p.step or 0)
        }
        doubtful = [
            piece
            for piece in untested
            # The step that made the tests pass, and any after it, cannot have left them failing.
            if piece.step is not None and piece.step < last_needed and not useful & piece.steps
            if piece.file.change.new and not _is_in_a_new_definition(piece)
            if not _is_a_twin(piece, deltas)
            if not self._follows_up(piece.step, mended.get(_function(piece)))
        ]
        self._replay_ahead({min(piece.steps) for piece in doubtful})
        found: Suspicions = {}
        for piece in doubtful:
            if piece.step is not None and all(map(self._failing_after, sorted(piece.steps))):
                title = self._steps[piece.step].title[:50]
                evidence = (
                    f"After step {piece.step + 1} ({title}), "
                    f"{self._failing_after(piece.step)} still failed as before."
                )
                found[piece] = Suspicion(Reason.ABANDONED, evidence, needs_sight=True)
        return self._with_their_helpers(found, untested)

    def _follows_up(self, step: int, mended_in: int | None) -> bool:
        """Whether the function was mended earlier, while tests for other work kept failing."""
        if mended_in is None or mended_in >= step:
            return False
        commit = self._steps[mended_in].commit
        return not (commit and self._may_replay) or self._replay(commit).failed

    def _with_their_helpers(self, found: Suspicions, untested: Sequence[Piece]) -> Suspicions:
        """A new definition is no attempt in itself. It goes if only attempts use it."""
        going = self._plan.rules.close(numbers(self._plan.suspects), numbers(found)) or ()
        failed_steps = {piece.step: suspicion for piece, suspicion in found.items()}
        for piece in untested:
            if piece.number in going and _is_in_a_new_definition(piece) and piece.step is not None:
                if piece.step in failed_steps or self._failing_after(piece.step):
                    unused = Suspicion(Reason.ABANDONED, "Only failed attempts use it.", True)
                    found[piece] = failed_steps.get(piece.step, unused)
        return found

    def _still_failing_after(self, number: int) -> str | None:
        step = self._steps[number]
        if _says_it_is_deliberate(step):
            return None
        if number in self._subject.failed_steps:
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
            is_new = any(not self._subject.store.entry(previous, path) for path in scripts)
            if is_new or self._fails_for_want_of_the_fix(previous, self._replay(previous)):
                return self._reversal.check.label
        return None

    def _replay_ahead(self, numbers: Collection[int]) -> None:
        """The steps, then what came before those that fail: side by side, if that is safe."""
        commits = {
            number: commit
            for number in sorted(numbers)
            if (commit := self._steps[number].commit) and self._may_replay
            if number not in self._subject.failed_steps
            if not _says_it_is_deliberate(self._steps[number])
        }
        check, of_tree = self._reversal.check, self._trials.of_tree
        self._oracle.observe_ahead(list(map(of_tree, commits.values())), check)
        failing = (n for n, commit in commits.items() if self._replay(commit).failed)
        self._oracle.observe_ahead([of_tree(self._commit_before(n)) for n in failing], check)

    def _observe(self, commit: str) -> Observation:
        return self._reference.observe(self._trials.of_tree(commit), self._reversal.check)

    def _commit_before(self, number: int) -> str:
        return (self._steps[number - 1].commit if number else None) or self._subject.span.base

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
        differences = self._subject.store.differences(commit, self._subject.span.head)
        return not any(path in named or role_of(path) is Reason.TEST for path, _, _ in differences)


def _says_it_is_deliberate(step: Step) -> bool:
    subject_line = step.message.partition("\n")[0]
    return bool(_DELIBERATE.search(subject_line)) and not _TENTATIVE.search(subject_line)


def _is_in_a_new_definition(piece: Piece) -> bool:
    """Whether it is, or is inside, a new import, function, class or constant."""
    new = piece.file.new
    if not new or not piece.added_code or piece.deleted_code:
        return False
    line = piece.added_code[0]
    function = new.names.functions[line]
    header = piece.file.adders.get(function.start) if function else (piece, *piece.enclosing)[-1]
    return bool(
        header
        and header.inserted
        and (function or any(b.line in header.added for b in new.names.bindings))
    )


def _function(piece: Piece) -> object:
    """The same for pieces in one function; unique for any other."""
    function = piece.file.new and piece.file.new.names.functions[piece.position]
    return (piece.path, function) if function else piece


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)


def _delta(piece: Piece) -> frozenset[str]:
    change = piece.file.change
    old, new = (
        set(TOKEN.findall(b"".join(text[line] for line in lines).decode(errors="replace")))
        - _IN_ANY_STATEMENT
        for text, lines in (
            (change.old_lines, piece.deleted_code),
            (change.new_lines, piece.added_code),
        )
    )
    return frozenset({f"-{token}" for token in old - new} | {f"+{token}" for token in new - old})


def _is_a_twin(piece: Piece, fixes: Iterable[frozenset[str]]) -> bool:
    """The same repair in a second place is part of the fix, though no test sees it.

    Names may differ between twins; operators and numbers may not.
    """
    delta = _delta(piece)
    return any(
        similarity(delta, fix) >= _TWINS and all(WORD.search(token) for token in delta ^ fix)
        for fix in fixes
    )
