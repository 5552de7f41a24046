"""Untested pieces from steps that tried to make a failing test pass, and did not."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from git_trim.change.alignment import TOKEN, similarity
from git_trim.change.model import Piece, numbers
from git_trim.languages.names import WORD
from git_trim.plan import Plan
from git_trim.result import Reason
from git_trim.rules.marks import Suspicion, Suspicions
from git_trim.search.step_outcomes import StepOutcomes

_TWINS = 0.6
_IN_ANY_STATEMENT = frozenset(".,;:(){}")


class AbandonedFinder:
    def __init__(self, plan: Plan, outcomes: StepOutcomes) -> None:
        self._plan, self._outcomes = plan, outcomes
        self._failing_after = outcomes.still_failing_after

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
        self._outcomes.replay_ahead({min(piece.steps) for piece in doubtful})
        found: Suspicions = {}
        for piece in doubtful:
            if piece.step is not None and all(map(self._failing_after, sorted(piece.steps))):
                title = self._outcomes.steps[piece.step].title[:50]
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
        return self._outcomes.may_have_failed(mended_in)

    def _with_their_helpers(self, found: Suspicions, untested: Sequence[Piece]) -> Suspicions:
        """A new definition is no attempt in itself. It goes if only attempts use it."""
        going = self._plan.needs.close(numbers(self._plan.suspects), numbers(found)) or ()
        failed_steps = {piece.step: suspicion for piece, suspicion in found.items()}
        for piece in untested:
            if piece.number in going and _is_in_a_new_definition(piece) and piece.step is not None:
                if piece.step in failed_steps or self._failing_after(piece.step):
                    unused = Suspicion(Reason.ABANDONED, "Only failed attempts use it.", True)
                    found[piece] = failed_steps.get(piece.step, unused)
        return found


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
