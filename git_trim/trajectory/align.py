"""Laying a log over the real diff."""

from __future__ import annotations

from collections.abc import Sequence

from git_trim.git.changes import FileChange
from git_trim.git.span import Span
from git_trim.git.store import Store
from git_trim.trajectory.events import Log
from git_trim.trajectory.model import Trajectory


def align(log: Log, store: Store, span: Span, changes: Sequence[FileChange]) -> Trajectory:
    """Give each changed line the step that wrote it, where the log explains it."""
    raise NotImplementedError
