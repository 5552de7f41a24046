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
from git_trim.git.untracked import set_aside, without_users_files
from git_trim.settings import Settings
from git_trim.trajectory.failures import recorded_failures
from git_trim.trajectory.model import Authorship, Trajectory
from git_trim.trajectory.reading import read_trajectory

if TYPE_CHECKING:
    from git_trim.trajectory.logs.events import Log


@dataclass(frozen=True)
class Branch:
    repository: Repository
    store: Store
    span: Span
    changes: list[FileChange]
    trajectory: Trajectory

    @cached_property
    def changes_by_path(self) -> dict[str, FileChange]:
        return {change.path: change for change in self.changes}

    def shown(self, tree: str) -> str:
        """The tree without the user's untracked files, which are tested but never shown."""
        return without_users_files(self.store, self.span, tree)

    @cached_property
    def failed_steps(self) -> dict[int, str]:
        """By step, the command that a log or note shows still failing after it."""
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
            from git_trim.trajectory.logs.submission import commit_submission

            head, remarks = commit_submission(store, span.head, submission)
            span = Span(span.head, head, (), Source.PATCH, span.branch)
            changes = read_changes(store, span.base, span.head)
        if not changes:
            raise _nothing_to_trim(span)
        trajectory = read_trajectory(store, span, changes, agent_log)
        trajectory.remarks += remarks
        yield _without_users_files(Branch(repository, store, span, changes, trajectory))


def source_of(settings: Settings) -> Source:
    if settings.staged and settings.worktree:
        raise TrimError("--staged and --worktree cannot be combined.", "Choose one.")
    if settings.staged:
        return Source.STAGED
    return Source.WORKTREE if settings.worktree else Source.COMMITS


def _without_users_files(branch: Branch) -> Branch:
    """An untracked file is the user's own, unless a checkpoint or log shows the agent making it."""
    users = []
    for path in branch.span.untracked & branch.changes_by_path.keys():
        if branch.trajectory.authorship.get(path, Authorship()).last_step is None:
            users.append(path)
    span = set_aside(branch.store, branch.span, users)
    changes = [change for change in branch.changes if change.path not in span.users_files]
    if not changes:
        raise NothingToTrim(
            "There is no worktree change to trim, apart from untracked files.",
            "To trim one of those, first run `git add -N FILE`.",
        )
    return replace(branch, span=span, changes=changes)


def _read_log(choice: str | Path, repository: Repository) -> Log:
    from git_trim.trajectory.logs.reading import find_log, read_log

    return read_log(find_log(choice, repository.root))


def _read_patch(path: str | Path) -> str:
    return Path(path).read_bytes().decode("utf-8-sig", "surrogateescape")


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
