"""What became of one instance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from git_trim.batch.instances import Instance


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

    @property
    def patch(self) -> str:
        """The best patch there is. Grades have no say in it, or hidden tests would steer it."""
        return self.result["patch"] if self.result else self.submitted

    @property
    def status(self) -> str:
        return "failed" if self.error else self.result["status"] if self.result else "empty"

    @property
    def graded(self) -> bool:
        return self.resolved_before is not None and self.resolved_after is not None

    @property
    def name(self) -> str:
        return Instance(self.id, self.run).name
