"""One trajectory from all that is known: the commits, what was recorded on them, and a log."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.git.changes import FileChange
from git_trim.git.span import Span
from git_trim.git.store import Store
from git_trim.trajectory.authors import involves_aider
from git_trim.trajectory.checkpoints.storage import (
    ENTIRE_TRAILER,
    GIT_AI_NOTES,
    OUR_NOTES,
    generation_refs,
)
from git_trim.trajectory.commits import read_commit_steps
from git_trim.trajectory.model import Trajectory

if TYPE_CHECKING:
    from git_trim.trajectory.logs.events import Log


def read_trajectory(
    store: Store, span: Span, changes: Sequence[FileChange], log: Log | None = None
) -> Trajectory:
    from_git = _read_from_git(store, span, changes)
    if log is None:
        return from_git
    from git_trim.trajectory.logs.align import align  # Most calls have no log.

    return _combine(align(log, store, span, changes, strict=True), from_git, span)


def _read_from_git(store: Store, span: Span, changes: Sequence[FileChange]) -> Trajectory:
    by_commit = read_commit_steps(store, span, changes)
    repository = store.repository
    checkpoints = generation_refs(str(repository.git_dir), str(repository.common_dir))
    refs = store.git.optional(
        "for-each-ref", "--format=%(refname)", *checkpoints, OUR_NOTES, GIT_AI_NOTES
    )
    if not refs and not any(ENTIRE_TRAILER in c.message or involves_aider(c) for c in span.commits):
        return by_commit
    from git_trim.trajectory.checkpoints.refine import refine  # Most repositories record nothing.

    return refine(store, span, changes, by_commit, (refs or "").split())


def _combine(from_log: Trajectory, from_git: Trajectory, span: Span) -> Trajectory:
    """The log gives the steps. Whose lines are protected, and what commits say, still holds."""
    combined = from_log if from_log.steps else from_git
    combined.checks = from_log.checks or from_git.checks
    combined.deleted_scripts = from_git.deleted_scripts | from_log.deleted_scripts
    combined.remarks = from_git.remarks + from_log.remarks
    for path, recorded in from_git.authorship.items():
        from_log.authorship[path].others_added |= recorded.others_added
        from_log.authorship[path].others_deleted |= recorded.others_deleted
    messages = "\n".join(commit.message for commit in span.commits)
    for step in from_log.steps:
        step.message = messages
    return combined
