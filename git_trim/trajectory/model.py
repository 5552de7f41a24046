"""A trajectory orders and groups the real diff. It never defines it."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class CheckRun:
    """A check that the agent ran after a step, as a log or note recorded it."""

    command: str
    passed: bool | None  # None if the record does not say.
    failure: str = ""  # Equal for two runs that failed in the same way.


@dataclass
class Step:
    title: str
    message: str = ""  # What the author said of it: a commit message, never a prompt.
    commit: str | None = None  # Holds the tree after this step, where there is one.
    paths: list[str] = field(default_factory=list)
    runs: list[CheckRun] = field(default_factory=list)
    by_agent: bool = False  # A log, a checkpoint or the commit's own signature shows it.


@dataclass
class Authorship:
    """Which step, counted from 0, wrote each changed line of one file."""

    added: dict[int, int] = field(default_factory=dict)  # By line of the tip, from 0.
    deleted: dict[int, int] = field(default_factory=dict)  # By line of the base, from 0.
    last_step: int | None = None  # The last to touch the file; None if none did.
    #: Added lines that were written in place of the base's, rather than beside them.
    replacements: set[int] = field(default_factory=set)
    # Lines that a person wrote or a merge brought in. They are protected.
    others_added: set[int] = field(default_factory=set)
    others_deleted: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class OfferedCheck:
    """A command that the trajectory offers as a test."""

    command: str
    known_runner: bool  # Otherwise it is the agent's own code, and runs only with consent.


@dataclass
class Trajectory:
    format: str
    steps: list[Step]
    authorship: dict[str, Authorship] = field(default_factory=dict)  # By FileChange.path.
    checks: list[OfferedCheck] = field(default_factory=list)  # Best first.
    # Files that the agent wrote and that the tip lacks, as last written, by path in the tree.
    # One that a test command names is put back for the run.
    deleted_scripts: dict[str, bytes] = field(default_factory=dict)
    edits: int = 0
    failed_edits: int = 0
    commands: int = 0
    first_runs: list[CheckRun] = field(default_factory=list)  # Made before the first step.
    remarks: list[str] = field(default_factory=list)  # What was passed over, a sentence each.
