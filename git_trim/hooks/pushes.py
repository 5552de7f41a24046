"""What a push sends, and which of its commits are ours to judge."""

from __future__ import annotations

import os
import sys
from collections import namedtuple

from git_trim.errors import TrimError
from git_trim.git.repository import Repository

_BRANCHES = "refs/heads/"


class Push(namedtuple("Push", "local_ref commit remote_ref remote_commit")):
    """One line of a pre-push hook's input."""

    def branch(self, repository: Repository) -> str | None:
        """The local branch, unless a bare commit is pushed."""
        name = repository.branch if self.local_ref in ("HEAD", "@") else self.local_ref
        return name if name and name.startswith(_BRANCHES) else None


def read_pushes(from_git: bool) -> list[Push]:
    """The branches that get commits. Git passes arguments and lines; pre-commit, variables."""
    if from_git:
        lines = (line.rsplit(" ", 3) for line in os.fsdecode(sys.stdin.buffer.read()).split("\n"))
        pushes = [Push(*fields) for fields in lines if len(fields) == 4]
    else:
        names = ("LOCAL_BRANCH", "TO_REF", "REMOTE_BRANCH", "FROM_REF")
        local, commit, remote, known = (os.environ.get(f"PRE_COMMIT_{name}") for name in names)
        pushes = [
            Push(local or "HEAD", commit or local or "HEAD", remote or _BRANCHES, known or "")
        ]
    return [
        push for push in pushes if push.commit.strip("0") and push.remote_ref.startswith(_BRANCHES)
    ]


def unpublished_base(repository: Repository, push: Push) -> str | None:
    """The commit after which no remote has seen the branch; None if there is nothing after it.

    Trimming further back would need a forced push, and stop every later push for the same slop.
    """
    default = repository.default_branch
    published = [*filter(None, [push.remote_commit.strip("0") and push.remote_commit, default])]

    def commits(*others: str) -> list[list[str]]:
        listing = repository.git.text(
            *("rev-list", "--parents", "--topo-order", "--ignore-missing", push.commit),
            *("--not", *others, "--"),
        )
        return [line.split() for line in listing.splitlines()]

    new = commits("--remotes", *published)
    if not new:
        return None
    parents = {commit: rest for commit, *rest in new}
    base = new[0][0]
    while len(parents.get(base, ())) == 1:
        base = parents[base][0]
    if base in parents and not parents[base]:
        raise TrimError(
            "The push holds the first commit, so there is no base to measure from.",
            "Push the default branch first.",
        )
    # Past a merge the range is the whole branch, which is only fit to trim if all of it is new.
    if base in parents and default and commits(default) == new:
        return repository.git.text("merge-base", default, push.commit)
    return None if base == new[0][0] else base
