"""One thing to trim, and what became of it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Instance:
    id: str
    run: str = ""  # Tells apart several attempts at one instance.
    log: Path | None = None
    patch: bytes | None = None  # What was submitted, where that is kept outside the log.
    revisions: str | None = None
    version: str = ""  # Changes when the log or the branch does.
    #: Options for an environment that takes them, unless the user gives them.
    options: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        return f"{self.id}.{self.run}" if self.run else self.id


def version_of(log: Path) -> str:
    if not log.exists():
        return ""
    status = log.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


@dataclass
class Record:
    """Patches are text, with surrogate escapes for bytes that are not UTF-8."""

    id: str
    run: str
    inputs: str  # A digest of the instance and the settings; a record of other inputs is stale.
    submitted: str = ""
    result: dict[str, Any] | None = None  # As `git trim --json` prints it.
    error: str | None = None  # Of the search or, if there is a result, of the grading.
    resolved_before: bool | None = None
    resolved_after: bool | None = None
    developer_patch: str | None = None
    scores: dict[str, dict[str, float]] | None = None  # scb-check's counts, before and after.

    @property
    def patch(self) -> str:
        """The best patch there is. Grades have no say in it, or hidden tests would steer it."""
        return self.result["patch"] if self.result else self.submitted

    @property
    def original_patch(self) -> str:
        return self.result["original_patch"] if self.result else self.submitted

    @property
    def status(self) -> str:
        if self.error:
            return "failed"
        return self.result["status"] if self.result else "empty"

    @property
    def graded(self) -> bool:
        return self.resolved_before is not None and self.resolved_after is not None

    @property
    def name(self) -> str:
        return Instance(self.id, self.run).name
