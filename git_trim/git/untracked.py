"""Keeping the user's own untracked files out of all that is shown or stored.

They stay in the trees that are read and tested, since they may use the change or be needed to run
it. But they may hold secrets, and the user never asked git to keep them.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from git_trim.git.snapshot import commit_snapshot
from git_trim.git.span import Span
from git_trim.git.store import Store


def set_aside(store: Store, span: Span, paths: Collection[str]) -> Span:
    """The span, with `paths` marked as the user's own."""
    if not paths:
        return span
    span = replace(span, users_files=frozenset(paths))
    tree = without_users_files(store, span, span.head)
    shown = commit_snapshot(store.git, tree, "Uncommitted work\n", span.last_commit)
    return replace(span, head_without_users_files=shown)


def without_users_files(store: Store, span: Span, tree: str) -> str:
    if not span.users_files:
        return store.tree_of(tree)
    return store.edit_tree(tree, dict.fromkeys(span.users_files))
