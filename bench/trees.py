"""Reading and comparing trees with the git command, so that no tool marks its own work."""

from __future__ import annotations

import tempfile
from collections import Counter
from pathlib import Path

from bench.processes import git, passes, run

# A path, "+" for a line gained or "-" for one lost, and the line.
Change = tuple[str, str, str]


def changed_paths(repo: Path, old: str, new: str, *filters: str) -> list[str]:
    return git(repo, "diff", "--no-renames", "--name-only", *filters, old, new).splitlines()


def touched_paths(repo: Path, base: str, tip: str) -> list[str]:
    """Every path that a step changes, even if a later one undoes it."""
    names = git(repo, "log", "--no-renames", "--name-only", "--format=", f"{base}..{tip}")
    return sorted(set(names.splitlines()) - {""})


def line_counts(repo: Path, old: str, new: str) -> dict[str, int]:
    """Added plus deleted lines, by path."""
    counts = {}
    for row in git(repo, "diff", "--no-renames", "--numstat", old, new).splitlines():
        added, deleted, path = row.split("\t")
        counts[path] = int(added) + int(deleted) if added.isdigit() else 0
    return counts


def changes(repo: Path, old: str, new: str) -> Counter[Change]:
    """The lines that each file gains and loses on balance, less blank ones.

    Unlike a diff, this does not depend on how equal lines happen to be aligned.
    """
    result: Counter[Change] = Counter()
    for path in changed_paths(repo, old, new):
        rows = git(repo, "diff", "-U0", old, new, "--", path).partition("\n@@")[2].split("\n")[1:]
        lost, gained = (Counter(row[1:] for row in rows if row[:1] == sign) for sign in "-+")
        result.update((path, "-", line) for line in (lost - gained).elements() if line.strip())
        result.update((path, "+", line) for line in (gained - lost).elements() if line.strip())
    return result


def patched_tree(repo: Path, base: str, patch: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        run("git", "read-tree", base, cwd=repo, env=index)
        run("git", "apply", "--cached", "--allow-empty", cwd=repo, env=index, stdin=patch)
        return run("git", "write-tree", cwd=repo, env=index).strip()


def passes_on(repo: Path, tree: str, command: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        git(repo, "archive", "--output", f"{folder}/tree.tar", tree)
        run("tar", "-xf", "tree.tar", cwd=Path(folder))
        return passes(command, Path(folder))
