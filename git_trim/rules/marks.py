"""What is known of a piece before any test has run."""

from __future__ import annotations

from typing import NamedTuple

from git_trim.change.model import Piece
from git_trim.result import Reason


class Suspicion(NamedTuple):
    """Why a piece is slop, provided that the tests pass without it."""

    reason: Reason
    evidence: str
    needs_sight: bool = False  # Holds only if the tests notice the change.
    could_be_the_point: bool = False  # Does not hold if the branch has no other code.
    #: For debug code, text on each line that it prints; empty text matches any line.
    prints: tuple[str, ...] = ()
    group: frozenset[int] = frozenset()  # Holds only if all these pieces go.


class Protection(NamedTuple):
    reason: Reason
    evidence: str


Suspicions = dict[Piece, Suspicion]
