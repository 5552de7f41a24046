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
    CHOSEN = "chosen"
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


class Strength(StrEnum):
    SURE = "sure"  # A rule has proof, or the author's own mark. It goes once the tests pass.
    SUGGESTED = "suggested"  # A rule or a model has a reason. It stays, and is listed.
    CHOSEN = "chosen"  # The user or the agent named it. It goes once the tests pass.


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
    id: str = ""  # Outlasts edits elsewhere. Empty in a result that release 0.1.0 stored.
    rule: str | None = None
    suggested: bool = False
    within: str | None = None  # Its function or class, such as "Cart.total".

    @property
    def lines(self) -> int:
        return len(self.added) + len(self.deleted)


@dataclass(frozen=True)
class FindingResult:
    """Pieces that go or stay as one, by a rule, a reviewer's pick or a choice."""

    drop: str  # What names it to --drop and --keep: an id, or PATH:FROM-TO.
    rule: str | None  # None for a choice.
    strength: Strength
    why: str
    pieces: tuple[str, ...]  # The ids of the pieces that were found or named.
    along: tuple[str, ...]  # The ids of those that must go with them.
    removed: bool
    evidence: str  # What the tests or the structure said. Empty if it was not tried.
    patch: bytes = field(default=b"", repr=False)  # For a suggestion: takes it out of the tip.
    rank: float = 0  # From 0 to 1: how likely a suggestion is to be right.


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
    findings: tuple[FindingResult, ...] = ()  # The strongest first.
    #: The command that made this result, less the flags that choose, deliver or set the format.
    command: str = "git trim"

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
