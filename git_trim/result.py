"""The answer of one call, as plain values. Every report is made from these."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    NEEDED = "needed"
    SLOP = "slop"
    UNTESTED = "untested"
    PROTECTED = "protected"


class Reason(StrEnum):
    # Slop
    SCRATCH = "scratch"
    DEBUG = "debug"
    DEAD = "dead"
    COSMETIC = "cosmetic"
    ABANDONED = "abandoned"
    # Needed
    TESTS_FAIL = "tests-fail"
    OUTPUT_DIFFERS = "output-differs"
    STRUCTURE = "structure"
    TIMEOUT = "timeout"
    # Untested
    TESTS_PASS = "tests-pass"
    BLIND = "blind"
    DELETED_FILE = "deleted-file"
    UNDECIDED = "undecided"
    FLAKY = "flaky"
    VETOED = "vetoed"
    NOT_TRIED = "not-tried"
    # Protected
    TEST = "test"
    DOCS = "docs"
    MANIFEST = "manifest"
    CI = "ci"
    KEEP = "keep"
    NOT_THE_AGENTS = "not-the-agents"
    TOO_LARGE = "too-large"


class Status(StrEnum):
    TRIMMED = "trimmed"
    CLEAN = "clean"  # Nothing came out.
    PARTIAL = "partial"  # A budget ran out; this is the best verified result.
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class PieceResult:
    path: str
    added: tuple[int, ...]  # Line numbers in the tip, from 1.
    deleted: tuple[int, ...]  # Line numbers in the base, from 1.
    step: int | None  # From 1; None if the trajectory does not explain the piece.
    verdict: Verdict
    reason: Reason
    evidence: str  # One sentence for a reviewer.
    removed: bool
    summary: str  # The piece's first telling line, or what it does to the whole file.

    @property
    def lines(self) -> int:
        return len(self.added) + len(self.deleted)


@dataclass(frozen=True)
class StepResult:
    title: str
    commit: str | None
    passed: bool | None  # Whether the tests passed after this step, where that is known.


@dataclass(frozen=True)
class Note:
    """Something that a reviewer should know, whatever was removed."""

    kind: str
    text: str


@dataclass(frozen=True)
class Result:
    status: Status
    base: str
    head: str
    commit: str  # `head` itself if nothing came out.
    lines_before: int
    lines_after: int
    runs: int
    seconds: float
    tests: tuple[str, ...]
    environments: tuple[str, ...]
    pieces: tuple[PieceResult, ...]
    steps: tuple[StepResult, ...]
    notes: tuple[Note, ...]
    original_patch: bytes = field(repr=False)  # base..head
    patch: bytes = field(repr=False)  # base..commit
    removal_patch: bytes = field(repr=False)  # head..commit
    applied_to: str | None = None  # The branch, "the index" or "the working tree".
    next_command: str | None = None

    @property
    def removed(self) -> tuple[PieceResult, ...]:
        return tuple(piece for piece in self.pieces if piece.removed)

    @property
    def untested(self) -> tuple[PieceResult, ...]:
        """Pieces that are kept although no test is known to need them."""
        return tuple(p for p in self.pieces if p.verdict is Verdict.UNTESTED and not p.removed)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the search. `result` is the best that had passed; nothing was applied."""

    def __init__(self, result: Result) -> None:
        self.result = result
