"""What is to be trimmed: a base, a head and the commits between them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import StrEnum

from git_trim.errors import TrimError
from git_trim.git.repository import Repository, short_name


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
    trailers: str = ""  # The end of the message that git reads as trailers.


@dataclass(frozen=True)
class Span:
    base: str
    head: str  # Unless the source is commits, a snapshot that is only in the store.
    commits: tuple[Commit, ...]  # First parents, oldest first; without the snapshot.
    source: Source = Source.COMMITS
    branch: str | None = None  # The full name of the branch that the range ends in.
    untracked: frozenset[str] = frozenset()
    stacked_on: str | None = None  # The branch that gave the base, in place of the default one.
    #: Untracked files that are the user's own. The head has them, but nothing shown or kept may.
    users_files: frozenset[str] = frozenset()
    head_without_users_files: str | None = None

    @property
    def shown_head(self) -> str:
        return self.head_without_users_files or self.head

    @property
    def last_commit(self) -> str:
        return self.commits[-1].id if self.commits else self.base


def resolve_span(repository: Repository, revisions: str | None, uncommitted: bool = False) -> Span:
    """Read `A..B`, a base, or nothing. Uncommitted work is by default measured from HEAD."""
    start, _, end = (revisions or "").replace("...", "..").partition("..")
    head, branch = _read_end(repository, end or "HEAD")
    if revisions is None and uncommitted:
        return Span(head, head, (), branch=repository.branch)
    stacked_on = None
    if revisions is None:
        base, stacked_on = _default_base(repository, head, branch)
    else:
        base = _merge_base(repository, start or "HEAD", head)
    commits = read_commits(repository, "--first-parent", f"{base}..{head}")
    if any(len(commit.parents) > 1 for commit in commits):
        base = _past_merges_from_default(repository, base, head)
        commits = read_commits(repository, "--first-parent", f"{base}..{head}")
    return Span(base, head, commits, branch=branch, stacked_on=stacked_on)


def read_commits(repository: Repository, *selection: str) -> tuple[Commit, ...]:
    """The commits that `git rev-list` selects, oldest first."""
    placeholders = ("%H", "%P", "%an", "%ae", "%ad", "%cn", "%B", "%(trailers)")
    layout = "".join(f"{placeholder}%x00" for placeholder in placeholders)
    listing = repository.git.run(
        *("rev-list", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--date=raw"),
        *(f"--format={layout}", *selection, "--"),
    )
    fields = os.fsdecode(listing).split("\0")
    commits = []
    for start in range(0, len(fields) - 1, len(placeholders)):
        commit_id, parents, *texts = fields[start : start + len(placeholders)]
        commits.append(Commit(commit_id.strip(), tuple(parents.split()), *texts))
    return tuple(commits)


def _read_end(repository: Repository, end: str) -> tuple[str, str | None]:
    """The commit that the range ends in, and its branch if `end` names one."""
    both = repository.git.optional(
        "rev-parse", f"{end}^{{commit}}", "--symbolic-full-name", end, "--"
    )
    if not both or end.startswith("-"):
        return _commit(repository, end), None
    head, name, *_ = both.split()
    return head, name if name.startswith("refs/heads/") else None


def _default_base(repository: Repository, head: str, branch: str | None) -> tuple[str, str | None]:
    """The base when no range is given, and the branch below in a stack, if that gave it."""
    default = repository.default_branch
    base = _merge_base(repository, default, head) if default else None
    if branch and repository.is_default_branch(branch):
        below = None
    else:
        below = _local_upstream(repository, head, branch)
        below = below or _branch_below(repository, base, head, branch)
    # A branch that the default one has overtaken would bring the default's commits into the range.
    if below and not (base and _is_ancestor(repository, below[0], base)):
        return below
    if base is None:
        raise TrimError(
            "There is no default branch to measure from.", "Name the base: git trim BASE..HEAD"
        )
    return base, None


def _local_upstream(
    repository: Repository, head: str, branch: str | None
) -> tuple[str, str] | None:
    """Where the branch left the local branch that it tracks, and that branch's name."""
    git = repository.git
    upstream = git.text("for-each-ref", "--format=%(upstream)", branch) if branch else ""
    if not upstream.startswith("refs/heads/"):
        return None
    base = git.optional("merge-base", upstream, head)
    if base is None:
        return None
    # The fork point also leaves out what the upstream held before it was rewritten.
    fork_point = git.optional("merge-base", "--fork-point", upstream, head)
    if fork_point and _is_ancestor(repository, base, fork_point):
        base = fork_point
    return base, short_name(upstream)


def _branch_below(
    repository: Repository, base: str | None, head: str, branch: str | None
) -> tuple[str, str] | None:
    """The nearest commit between `base` and the head that is another branch's, and its name."""
    if base is None:
        return None
    git = repository.git
    commits = git.text("rev-list", "--first-parent", f"{base}..{head}").split()[1:]
    if not commits:
        return None
    names = _made_on_other_branches(repository, head, branch) if branch else {}
    listing = git.text("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads")
    names |= dict(line.split(" ") for line in listing.split("\n") if line)
    for commit in commits:
        if commit in names:
            return commit, short_name(names[commit])
    return None


def _made_on_other_branches(repository: Repository, head: str, branch: str) -> dict[str, str]:
    """By the reflogs, which still know a branch below that has since moved on or been amended."""
    reflogs = repository.git.optional(
        "log", "--walk-reflogs", "--branches", "--no-show-signature", "--format=%H %gD %gs"
    )
    made: dict[str, set[str]] = {}
    for line in filter(None, (reflogs or "").split("\n")):
        commit, selector, action = line.split(" ", 2)
        if action.startswith(("commit", "rebase", "trim: remove")):
            made.setdefault("refs/heads/" + selector.rpartition("@{")[0], set()).add(commit)
    own = made.pop(branch, set())
    names: dict[str, str] = {}
    for ref, commits in made.items():
        # One that made the head is this work by another name; the default, a common slip.
        if head not in commits and not repository.is_default_branch(ref):
            names |= dict.fromkeys(commits - own, ref)
    return names


def _is_ancestor(repository: Repository, older: str, newer: str) -> bool:
    return repository.git.optional("merge-base", "--is-ancestor", older, newer) is not None


def _commit(repository: Repository, revision: str) -> str:
    commit = repository.resolve(revision)
    if commit:
        return commit
    raise TrimError(
        f"'{revision}' names no commit in this repository.",
        _deepen_advice(repository)
        or "Check the spelling, or fetch it. A range looks like origin/main..HEAD.",
    )


def _merge_base(repository: Repository, start: str, head: str) -> str:
    base = repository.git.optional("merge-base", "--end-of-options", start, head)
    if base:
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
    if not newer or not _is_ancestor(repository, base, newer):
        return base
    own_line = git.text("rev-list", "--first-parent", f"{base}..{head}").split()
    return base if newer in own_line else newer


def _deepen_advice(repository: Repository) -> str | None:
    if (repository.common_dir / "shallow").exists():
        return "This clone is shallow: run `git fetch --unshallow`, and fetch the base branch."
    return None
