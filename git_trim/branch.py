"""The work that one call trims: a range, its changed files, and the steps that made them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.git.changes import FileChange, read_changes
from git_trim.git.repository import Repository
from git_trim.git.snapshot import commit_snapshot, private_index, staged_tree, worktree_tree
from git_trim.git.span import Source, Span, resolve_span
from git_trim.git.store import Store
from git_trim.trajectory.checkpoints import read_recorded
from git_trim.trajectory.commits import read_commit_steps
from git_trim.trajectory.failures import recorded_failures
from git_trim.trajectory.model import Trajectory

if TYPE_CHECKING:
    from git_trim.trajectory.events import Log


@dataclass(frozen=True)
class Branch:
    repository: Repository
    store: Store
    span: Span
    changes: list[FileChange]
    trajectory: Trajectory

    @cached_property
    def failed_steps(self) -> set[int]:
        """Those after which a log or note shows a check failing as before."""
        return recorded_failures(self.trajectory)


class NothingToTrim(TrimError):
    """The base and the head have the same content."""


@contextmanager
def open_branch(
    repository: Repository,
    revisions: str | None,
    source: Source = Source.COMMITS,
    log: str | Path | Log | None = None,
    patch: str | Path | None = None,
) -> Iterator[Branch]:
    """The diff in the file `patch`, applied to the range's end, takes the place of the range.

    So does the log's submitted diff if the range is empty.
    """
    with temporary_folder() as folder:
        store = Store(repository, folder)
        agent_log = _read_log(log, repository) if isinstance(log, str | Path) else log
        submission = _read_patch(patch) if patch else agent_log.patch if agent_log else ""
        if submission and revisions is None and (patch or not repository.default_branch):
            revisions = "HEAD"
        span = resolve_span(repository, revisions, uncommitted=source is not Source.COMMITS)
        if source is not Source.COMMITS:
            span = _with_uncommitted_work(store, span, source)
        changes = [] if patch else read_changes(store, span.base, span.head)
        remarks: list[str] = []
        if not changes and submission.strip() and source is Source.COMMITS:
            from git_trim.trajectory.submission import commit_submission

            head, remarks = commit_submission(store, span.head, submission)
            span = Span(span.head, head, (), Source.PATCH, span.branch)
            changes = read_changes(store, span.base, span.head)
        if not changes:
            raise _nothing_to_trim(span)
        trajectory = read_recorded(store, span, changes, read_commit_steps(store, span, changes))
        if agent_log:
            trajectory = _with_log(agent_log, trajectory, store, span, changes)
        trajectory.remarks += remarks
        yield Branch(repository, store, span, changes, trajectory)


def _read_log(choice: str | Path, repository: Repository) -> Log:
    from git_trim.trajectory.logs import find_log, read_log

    return read_log(find_log(choice, repository.root))


def _read_patch(path: str | Path) -> str:
    return Path(path).read_bytes().decode("utf-8-sig", "surrogateescape")


def _with_log(
    log: Log, from_git: Trajectory, store: Store, span: Span, changes: list[FileChange]
) -> Trajectory:
    """The log gives the steps. Whose lines are protected, and what commits say, still holds."""
    from git_trim.trajectory.align import align

    trajectory = align(log, store, span, changes, strict=True)
    for path, recorded in from_git.authorship.items():
        trajectory.authorship[path].others_added |= recorded.others_added
        trajectory.authorship[path].others_deleted |= recorded.others_deleted
    if not trajectory.steps:
        from_git.checks = trajectory.checks or from_git.checks
        from_git.deleted_scripts |= trajectory.deleted_scripts
        from_git.remarks += trajectory.remarks
        return from_git
    messages = "\n".join(commit.message for commit in span.commits)
    for step in trajectory.steps:
        step.message = messages
    trajectory.checks = trajectory.checks or from_git.checks
    trajectory.deleted_scripts = from_git.deleted_scripts | trajectory.deleted_scripts
    return trajectory


def _with_uncommitted_work(store: Store, span: Span, source: Source) -> Span:
    repository = store.repository
    if span.head != repository.resolve("HEAD"):
        raise TrimError(
            f"With --{source}, the range must end at HEAD.", "Give only the base, or no range."
        )
    git = private_index(store.git, repository.index, store.directory / "index")
    if source is Source.STAGED:
        tree, untracked = staged_tree(git), []
    else:
        untracked = git.paths("ls-files", "-z", "--others", "--exclude-standard")
        tree = worktree_tree(git)
    head = commit_snapshot(git, tree, "Uncommitted work\n", span.head)
    return replace(span, head=head, source=source, untracked=frozenset(untracked))


def _nothing_to_trim(span: Span) -> TrimError:
    if span.source is Source.PATCH:
        return NothingToTrim(
            f"The submitted patch is in {span.base[:8]} already.",
            "Name the commit that the agent started from: git trim BASE..HEAD",
        )
    if span.source is Source.COMMITS:
        return NothingToTrim(
            f"The range {span.base[:8]}..{span.head[:8]} is empty: it changes nothing.",
            "Name the base (git trim origin/main..HEAD), or use --worktree for uncommitted work.",
        )
    return NothingToTrim(
        f"There is no {span.source} change to trim.", "Give a range to trim commits."
    )
