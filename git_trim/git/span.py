"""What is to be trimmed: a base, a head and the commits between them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import StrEnum

from git_trim.errors import TrimError
from git_trim.git.repository import Repository


class Source(StrEnum):
    """Where the head comes from."""

    COMMITS = "commits"
    STAGED = "staged"
    WORKTREE = "worktree"
    PATCH = "patch"  # A log's submitted patch, applied to the base.


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    author_name: str
    author_email: str
    author_date: str
    committer_name: str
    message: str


@dataclass(frozen=True)
class Span:
    base: str
    head: str  # Unless the source is commits, a snapshot that is only in the store.
    commits: tuple[Commit, ...]  # First parents, oldest first; without the snapshot.
    source: Source = Source.COMMITS
    branch: str | None = None  # The full name of the branch that the range ends in.
    untracked: frozenset[str] = frozenset()

    @property
    def last_commit(self) -> str:
        return self.commits[-1].id if self.commits else self.base


def resolve_span(repository: Repository, revisions: str | None, uncommitted: bool = False) -> Span:
    """Read `A..B`, a base, or nothing. Uncommitted work is by default measured from HEAD."""
    start, _, end = (revisions or "").replace("...", "..").partition("..")
    end = end or "HEAD"
    both = repository.git.optional(
        "rev-parse", f"{end}^{{commit}}", "--symbolic-full-name", end, "--"
    )
    head, name, *_ = both.split() if both and end[0] != "-" else (_commit(repository, end), "")
    if revisions is None and uncommitted:
        return Span(head, head, (), branch=repository.branch)
    if revisions is None:
        start = repository.default_branch or ""
        if not start:
            raise TrimError(
                "There is no default branch to measure from.",
                "Name the base: git trim BASE..HEAD",
            )
    base = _merge_base(repository, start or "HEAD", head)
    commits = read_commits(repository, "--first-parent", f"{base}..{head}")
    if any(len(commit.parents) > 1 for commit in commits):
        base = _past_merges_from_default(repository, base, head)
        commits = read_commits(repository, "--first-parent", f"{base}..{head}")
    return Span(base, head, commits, branch=name if name.startswith("refs/heads/") else None)


def read_commits(repository: Repository, *selection: str) -> tuple[Commit, ...]:
    listing = repository.git.run(
        *("rev-list", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--date=raw"),
        *("--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%cn%x00%B%x00", *selection, "--"),
    )
    fields = os.fsdecode(listing).split("\0")
    return tuple(
        Commit(fields[at].strip(), tuple(fields[at + 1].split()), *fields[at + 2 : at + 7])
        for at in range(0, len(fields) - 1, 7)
    )


def _commit(repository: Repository, revision: str) -> str:
    if commit := repository.resolve(revision):
        return commit
    raise TrimError(
        f"'{revision}' names no commit in this repository.",
        _deepen_advice(repository)
        or "Check the spelling, or fetch it. A range looks like origin/main..HEAD.",
    )


def _merge_base(repository: Repository, start: str, head: str) -> str:
    if base := repository.git.optional("merge-base", "--end-of-options", start, head):
        return base
    _commit(repository, start)
    raise TrimError(
        f"'{start}' shares no history with the branch.",
        _deepen_advice(repository) or "Name the commit that the branch started from.",
    )


def _past_merges_from_default(repository: Repository, base: str, head: str) -> str:
    """Move the base past what was merged in from the default branch: that is not the agent's."""
    git, default = repository.git, repository.default_branch
    newer = default and git.optional("merge-base", default, head)
    if not newer or git.optional("merge-base", base, newer) != base:
        return base
    own_line = git.text("rev-list", "--first-parent", f"{base}..{head}").split()
    return base if newer in own_line else newer


def _deepen_advice(repository: Repository) -> str | None:
    if (repository.common_dir / "shallow").exists():
        return "This clone is shallow: run `git fetch --unshallow`, and fetch the base branch."
    return None
