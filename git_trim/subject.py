"""What one call looks at: the span, its changes and their trajectory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.git.changes import FileChange, read_changes
from git_trim.git.repository import Repository
from git_trim.git.snapshot import commit_snapshot, private_index, staged_tree, worktree_tree
from git_trim.git.span import Source, Span, resolve_span
from git_trim.git.store import Store
from git_trim.trajectory.commits import read_commit_steps
from git_trim.trajectory.model import Trajectory


@dataclass(frozen=True)
class Subject:
    repository: Repository
    store: Store
    span: Span
    changes: list[FileChange]
    trajectory: Trajectory


class NothingToTrim(TrimError):
    """The base and the head have the same content."""


@contextmanager
def open_subject(
    repository: Repository,
    revisions: str | None,
    source: Source = Source.COMMITS,
    log: str | Path | None = None,
) -> Iterator[Subject]:
    with temporary_folder() as folder:
        store = Store(repository, folder)
        span = resolve_span(repository, revisions, uncommitted=source is not Source.COMMITS)
        if source is not Source.COMMITS:
            span = _with_uncommitted_work(store, span, source)
        changes = read_changes(store, span.base, span.head)
        if not changes:
            raise _nothing_to_trim(span)
        trajectory = read_commit_steps(store, span, changes)
        yield Subject(repository, store, span, changes, trajectory)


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
    if span.source is Source.COMMITS:
        return NothingToTrim(
            f"The range {span.base[:8]}..{span.head[:8]} is empty: it changes nothing.",
            "Name the base (git trim origin/main..HEAD), or use --worktree for uncommitted work.",
        )
    return NothingToTrim(
        f"There is no {span.source} change to trim.", "Give a range to trim commits."
    )
