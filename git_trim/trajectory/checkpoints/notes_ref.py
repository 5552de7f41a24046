"""A notes ref as a table from commit to blob."""

from __future__ import annotations

import os

from git_trim.git.command import Git
from git_trim.git.snapshot import commit_snapshot, staged_tree


def list_notes(git: Git, revision: str | None) -> dict[str, str]:
    if revision is None:
        return {}
    entries = (
        line.split(None, 3) for line in git.paths("ls-tree", "-r", "-z", "--full-tree", revision)
    )
    return {path.replace("/", ""): blob for _, kind, blob, path in entries if kind == "blob"}


def commit_notes(git: Git, index: str, notes: dict[str, str], parent: str | None) -> str:
    """`index` is the path of a file to work in."""
    private = git.using(
        "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", GIT_INDEX_FILE=index
    )
    entries = "".join(
        f"100644 {blob}\t{commit[:2]}/{commit[2:]}\0"
        for commit, blob in notes.items()
        if len(commit) == len(blob)
    )
    private.run("read-tree", "--empty")
    private.run("update-index", "-z", "--index-info", stdin=os.fsencode(entries))
    parents = (parent,) if parent else ()
    return commit_snapshot(git, staged_tree(private), "Notes added by git trim\n", *parents)
