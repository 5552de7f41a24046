"""What a rule says of some pieces, before any test has run."""

from __future__ import annotations

from dataclasses import dataclass

from git_trim.change.model import Piece
from git_trim.result import Reason, Strength


@dataclass(frozen=True, eq=False)
class Finding:
    rule: str
    strength: Strength
    reason: Reason  # The kind of slop, for a piece that goes because the rule is sure.
    why: str  # One sentence for a reviewer. It claims nothing about the tests.
    pieces: tuple[Piece, ...]  # They go or stay as one. The first one's id names the finding.
    #: Whether the rule proves that the program does the same without them, debug output aside.
    is_inert: bool = False
    #: For debug code, text on each line that it prints. Empty text matches any line.
    prints: tuple[str, ...] = ()
    rank: float = 1.0  # From 0 to 1: how likely a reviewer is to delete them.
