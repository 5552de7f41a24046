"""What every log reader yields. Paths are as the log spells them; the aligner places them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from git_trim.trajectory.logs.file import LogFile

# Test runners open with what they run and close with the outcome. The middle is not kept.
_OUTPUT_HEAD, _OUTPUT_TAIL = 1000, 3000


@dataclass(frozen=True, slots=True)
class TextEdit:
    """What one call did to one file. With neither text, the log only says that it was touched."""

    path: str
    old: str = ""  # Text that was taken out; it may begin and end within a line.
    new: str = ""  # Text that was put in its place.
    whole: bool = False  # `new` is the whole file.
    everywhere: bool = False  # Every occurrence of `old` was replaced.
    line: int | None = None  # Near this line of the file as it then was, from 1.
    replaced_lines: int = 0  # For an edit by line number, which does not quote `old`.
    deleted: bool = False
    moved_to: str | None = None
    undo: bool = False  # Takes back the tool's last edit of this file.


@dataclass(frozen=True, slots=True)
class EditCall:
    """One call of an edit tool."""

    edits: tuple[TextEdit, ...]
    ok: bool = True
    directory: str = ""  # What relative paths start from.
    id: str = ""  # Calls that share an id are one call, recorded twice.


@dataclass(frozen=True, slots=True)
class ShellCall:
    command: str
    status: int | None = None  # None if the log does not say.
    output: str = ""
    directory: str = ""  # Where the command started.
    ran: bool = True  # False if it was refused or cancelled.
    id: str = ""

    def __post_init__(self) -> None:
        if len(self.output) > _OUTPUT_HEAD + _OUTPUT_TAIL + 1:
            excerpt = f"{self.output[:_OUTPUT_HEAD]}\n{self.output[-_OUTPUT_TAIL:]}"
            object.__setattr__(self, "output", excerpt)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A diff of the tree, which shows what shell commands did too."""

    patch: str
    cumulative: bool = True  # Against the base; otherwise against the previous snapshot.
    title: str = ""  # A snapshot with a title is a step of its own.


@dataclass(frozen=True, slots=True)
class Submission:
    """The final diff that a benchmark run handed in."""

    patch: str


@dataclass(frozen=True, slots=True)
class UnknownCall:
    """A command that was given to a tool which the reader does not know. The user is told."""

    tool: str


Event = EditCall | ShellCall | Snapshot | Submission | UnknownCall


@dataclass
class Log:
    format: str
    events: list[EditCall | ShellCall | Snapshot] = field(default_factory=list)  # Oldest first.
    patch: str = ""  # The submission, if there is one; it may change a file more than once.
    remarks: list[str] = field(default_factory=list)  # What was passed over, a sentence each.


class LogReader(Protocol):
    """Reads one format. A module with these three names will do.

    For `--log auto` it may also have `latest_log(root: Path) -> Path | LogFile | None`.
    """

    @property
    def FORMAT(self) -> str: ...

    def recognises(self, log: LogFile) -> bool:
        """Decide by content, usually from `log.head`."""

    def read(self, log: LogFile) -> Iterable[Event]:
        """Yield the events in the order in which they happened."""
