"""Trajectories that are kept in the repository: checkpoints, notes and commit conventions."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from git_trim.git.changes import FileChange
    from git_trim.git.span import Span
    from git_trim.git.store import Store
    from git_trim.trajectory.model import Trajectory


def read_recorded(
    store: Store, span: Span, changes: Sequence[FileChange], by_commit: Trajectory
) -> Trajectory:
    """Refine one step per commit with whatever was recorded. A bad record is passed over."""
    return by_commit
