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
    pushes = _from_input() if from_git else [_from_variables()]
    return [
        push for push in pushes if push.commit.strip("0") and push.remote_ref.startswith(_BRANCHES)
    ]


def _from_input() -> list[Push]:
    """When all is up to date git sends nothing, and our script an empty line."""
    text = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    if not text:
        raise TrimError(
            "the hook got no input, so either nothing is being pushed or the input was lost.",
            "A hook manager must pass git's input on. In lefthook, set `use_stdin: true`.",
        )
    lines = [line.rsplit(" ", 3) for line in os.fsdecode(text).split("\n")]
    return [Push(*fields) for fields in lines if len(fields) == 4]


def _from_variables() -> Push:
    local_ref = os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return Push(
        local_ref,
        os.environ.get("PRE_COMMIT_TO_REF") or local_ref,
        os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or _BRANCHES,
        os.environ.get("PRE_COMMIT_FROM_REF", ""),
    )


def unpublished_base(repository: Repository, push: Push) -> str | None:
    """The commit after which no remote has seen the branch; None if there is nothing after it.

    Trimming further back would need a forced push, and stop every later push for the same slop.
    """
    default = repository.default_branch
    published = ["--remotes"]
    if push.remote_commit.strip("0"):
        published.append(push.remote_commit)
    if default:
        published.append(default)
    parents = _parents_of_commits(repository, push.commit, published)
    if not parents:
        return None
    base = tip = next(iter(parents))
    while len(parents.get(base, ())) == 1:
        base = parents[base][0]
    if base not in parents:
        return base
    if not parents[base]:
        raise TrimError(
            "The push holds the first commit, so there is no base to measure from.",
            "Push the default branch first.",
        )
    # Past a merge the range is the whole branch, which is only fit to trim if all of it is new.
    if default and _parents_of_commits(repository, push.commit, [default]) == parents:
        return repository.git.text("merge-base", default, push.commit)
    return None if base == tip else base


def _parents_of_commits(
    repository: Repository, tip: str, others: list[str]
) -> dict[str, list[str]]:
    """For each commit that `tip` holds and the others do not, newest first."""
    listing = repository.git.text(
        "rev-list", "--parents", "--topo-order", "--ignore-missing", tip, "--not", *others, "--"
    )
    return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}
