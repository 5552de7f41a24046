"""The other branches that hold commits which a trim rewrites: local ones, and those of remotes.

Under `rebase.updateRefs` the local ones move along. Otherwise, or where they cannot, they are left
as they are and named, with the commands that move them.
"""

from __future__ import annotations

import shlex
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from git_trim.deliver.commits import Committer
from git_trim.deliver.files import merged_file
from git_trim.deliver.history import History
from git_trim.git.repository import Repository, short_name
from git_trim.git.span import Commit, Span, read_commits
from git_trim.git.store import Store
from git_trim.report.wording import first_few
from git_trim.result import Note

_MOST_NAMED = 10


class OtherBranch(NamedTuple):
    ref: str
    tip: str
    can_move: bool  # Git moves none that another worktree has checked out.

    @property
    def name(self) -> str:
        return short_name(self.ref)

    @property
    def is_remote(self) -> bool:
        return self.ref.startswith("refs/remotes/")


@dataclass
class Stack:
    moved: dict[OtherBranch, str] = field(default_factory=dict)  # To these commits.
    left: list[OtherBranch] = field(default_factory=list)
    copies: dict[str, str | None] = field(default_factory=dict)  # Of the commits on top.


def branches_holding(
    repository: Repository, span: Span, commits: Collection[str]
) -> list[OtherBranch]:
    """Those that hold any of the commits, but for the span's own and the local default branch."""
    if not commits:
        return []
    # What holds a commit also holds its parents, so asking for the oldest is enough.
    newer = {c.id for c in span.commits if any(parent in commits for parent in c.parents)}
    conditions = [f"--contains={commit}" for commit in commits if commit not in newer]
    layout = "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)%00"
    fields = repository.git.paths("for-each-ref", layout, *conditions, "refs/heads", "refs/remotes")
    branches = []
    for start in range(0, len(fields), 4):
        ref, tip, target, worktree = fields[start : start + 4]
        ref = ref.removeprefix("\n")
        if not target and ref != span.branch and not repository.is_default_branch(ref):
            branches.append(OtherBranch(ref, tip, not worktree or ref == repository.branch))
    return branches


def moves_stacks(repository: Repository) -> bool:
    return repository.is_set("rebase.updateRefs")


def move_along(
    committer: Committer, span: Span, history: History, branches: list[OtherBranch]
) -> Stack:
    """Make the commits that the local branches need. No ref changes yet."""
    stack, repository = Stack(), committer.store.repository
    local = [branch for branch in branches if not branch.is_remote]
    if not (local and moves_stacks(repository)):
        return Stack(left=local)
    counterparts = dict(history.counterparts)
    for branch in local:
        if branch.can_move:
            on_top = read_commits(repository, "--topo-order", f"{span.head}..{branch.tip}")
            _replay(committer, on_top, history.rewritten, counterparts)
        if branch.can_move and branch.tip in counterparts:
            stack.moved[branch] = counterparts[branch.tip]
            stack.copies |= {c.id: counterparts[c.id] for c in on_top if c.id in counterparts}
        else:
            stack.left.append(branch)
    return stack


def _replay(
    committer: Committer,
    commits: Collection[Commit],
    rewritten: Collection[str],
    counterparts: dict[str, str],
) -> None:
    """Copy the commits onto their parents' counterparts, up to the first that does not fit."""
    store = committer.store
    for commit in commits:
        moved = [p for p in commit.parents if p in rewritten or p in counterparts]
        if not moved or commit.id in counterparts:
            continue
        tree: str | None = store.tree_of(commit.id)
        for parent in moved:
            if tree is None or parent not in counterparts:
                return
            tree = _merged_tree(store, parent, counterparts[parent], tree)
        if tree is None:
            return
        parents = list(dict.fromkeys(counterparts.get(p, p) for p in commit.parents))
        was_empty = store.tree_of(commit.id) == store.tree_of(commit.parents[0])
        if len(parents) == 1 and tree == store.tree_of(parents[0]) and not was_empty:
            counterparts[commit.id] = parents[0]
        else:
            counterparts[commit.id] = committer.copy(commit, tree, parents)


def _merged_tree(store: Store, old: str, new: str, tree: str) -> str | None:
    """`tree` with the change from `old` to `new` made to it, or None if the two clash."""
    edits = {}
    for path, before, after in store.differences(old, new):
        present = store.entry(tree, path)
        if present in (before, after):
            edits[path] = after
            continue
        edits[path] = merged_file(store, before, present, after)
        if edits[path] is None:
            return None
    return store.edit_tree(tree, edits)


def published_notes(branches: list[OtherBranch], is_applied: bool) -> list[Note]:
    names = first_few([branch.name for branch in branches if branch.is_remote])
    if not names:
        return []
    if is_applied:
        text = (
            f"The old commits are on {names}, so pushing needs `git push --force-with-lease`. "
            "To avoid that, undo this and use `--commits cleanup`."
        )
    else:
        text = (
            f"This rewrites commits that are on {names}, so pushing it would need "
            "`git push --force-with-lease`. With `--commits cleanup` it would not."
        )
    return [Note("published", text)]


def proposed_stack_notes(repository: Repository, branches: list[OtherBranch]) -> list[Note]:
    names = first_few([branch.name for branch in branches if not branch.is_remote])
    if not names:
        return []
    if moves_stacks(repository):
        return [Note("stack", f"--apply also moves {names}, since rebase.updateRefs is set.")]
    text = (
        f"--apply would leave {names} on the old commits. "
        "`git config rebase.updateRefs true` has such branches move along."
    )
    return [Note("stack", text)]


def applied_stack_notes(
    repository: Repository, span: Span, history: History, stack: Stack, undo: str
) -> list[Note]:
    """`undo` is the command that takes this trim back."""
    texts = []
    if stack.moved:
        names = first_few([branch.name for branch in stack.moved], _MOST_NAMED)
        texts.append(f"Moved {names} along. Undo moves every branch back.")
    for branch in stack.left[:_MOST_NAMED]:
        if branch.tip in history.rewritten and branch.tip not in history.counterparts:
            command = f"{undo} && git config rebase.updateRefs true"
            advice = f"The squash has no commit for it. To move it, run `{command}` and apply again"
            advice += " with --commits keep." if moves_stacks(repository) else "."
        else:
            place = "" if branch.can_move else ", in the worktree that has it checked out"
            advice = f"To move it{place}: `{_moving_command(repository, span, history, branch)}`"
        texts.append(f"{branch.name} is still on the old commits. {advice}")
    if len(stack.left) > _MOST_NAMED:
        texts.append(f"`git branch --contains {span.commits[0].id[:12]}` lists the others.")
    return [Note("stack", text) for text in texts]


def _moving_command(
    repository: Repository, span: Span, history: History, branch: OtherBranch
) -> str:
    if branch.tip not in history.counterparts:
        fork = repository.git.text("merge-base", span.head, branch.tip)
        onto = history.counterparts.get(fork, history.tip)
        words = ["rebase", "--onto", onto[:12], fork[:12], branch.name]
    elif branch.can_move and branch.ref != repository.branch:
        words = ["branch", "-f", branch.name, history.counterparts[branch.tip][:12]]
    else:
        words = ["reset", "--keep", history.counterparts[branch.tip][:12]]
    return shlex.join(["git", *words])
