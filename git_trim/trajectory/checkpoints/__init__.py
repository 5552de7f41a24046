"""Trajectories that are kept in the repository: checkpoints, notes and commit conventions.

Most repositories have none, and the recorder lives here too, so importing this costs nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from git_trim.git.changes import FileChange
    from git_trim.git.span import Span
    from git_trim.git.store import Store
    from git_trim.trajectory.model import Trajectory

OURS, GIT_AI, MEMENTO = "refs/notes/trim", "refs/notes/ai", "refs/notes/commits"
ENTIRE_TRAILER = "Entire-Checkpoint:"


def read_recorded(
    store: Store, span: Span, changes: Sequence[FileChange], by_commit: Trajectory
) -> Trajectory:
    """Refine one step per commit with whatever was recorded. A bad record is passed over."""
    from git_trim.trajectory.checkpoints.storage import generation_refs

    repository = store.repository
    live = generation_refs(str(repository.git_dir), str(repository.common_dir))
    listing = store.git.optional(
        "for-each-ref", "--format=%(refname)", *live, OURS, GIT_AI, MEMENTO
    )
    marked = any(
        ENTIRE_TRAILER in commit.message
        or "aider" in commit.author_name + commit.committer_name + commit.message
        for commit in span.commits
    )
    if not listing and not marked:
        return by_commit
    from git_trim.trajectory.checkpoints.refine import refine

    return refine(store, span, changes, by_commit, (listing or "").split())
