"""Finding this repository in the paths of the agent's machine."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from git_trim.shell import START, locate
from git_trim.trajectory.logs.activity import TREE, Activity

_MAX_DEPTH = 64
_ELSEWHERE = ("/(", "/~", "/tmp/")


class Places:
    def __init__(self, roots: Collection[str]) -> None:
        self._roots = sorted({*roots, TREE}, key=len, reverse=True)

    def __call__(self, path: str) -> str | None:
        """The path in the tree, "." for its root, or None if it lies outside."""
        for root in self._roots:
            if f"{path}/".startswith(root.rstrip("/") + "/"):
                inside = path[len(root) :].lstrip("/")
                return (inside or ".") if _is_safe(inside) else None
        return None


def find_places(
    activity: Activity, changed: Collection[str], in_base: Callable[[str], bool]
) -> Places:
    """The root is the prefix under which most of the log's paths are files of the repository."""
    votes: Counter[str] = Counter()
    files_of_base: Counter[str] = Counter()
    worktrees = set()
    for path in named_files(activity):
        for root, inside in _splits(path):
            if root == TREE or not _is_safe(inside) or not (inside in changed or in_base(inside)):
                continue
            votes[root] += inside.count("/")  # A longer match is less likely to be chance.
            if inside in changed:
                votes[root] += 2
            if in_base(inside):
                votes[root] += 2
                files_of_base[root] += 1
                if inside in changed and root in activity.directories:
                    worktrees.add(root)
            break
    if not votes:
        return guess_places(activity)
    best = max(votes, key=lambda root: (votes[root], root in activity.directories))
    roots = {best, *worktrees}
    if best == START:
        roots.update(_name_of_start(activity, files_of_base))
    elif not best.startswith(START):
        roots.add(START)
    return Places(roots)


def _name_of_start(activity: Activity, files_of_base: Counter[str]) -> list[str]:
    """The log does not say where it started, yet its commands may spell that place out."""
    entered = [invocation.command.directory for invocation in activity.invocations]
    likely = [root for root, _ in files_of_base.most_common()] + sorted(entered, key=len)
    return [root for root in likely if not f"{root}/".startswith((*_ELSEWHERE, "//"))][:1]


def guess_places(activity: Activity) -> Places:
    """With no repository to compare: where the agent started, or else where it edited."""
    named = [directory for directory in activity.directories if not directory.startswith(START)]
    edited = {edit.path for edit in activity.edits if not edit.path.startswith(_ELSEWHERE)}
    if edited and not named:
        named = [posixpath.commonpath(map(posixpath.dirname, edited))]
    return Places({START, *named[:1]} - {"/"})


def named_files(activity: Activity) -> list[str]:
    """The files that were edited, and those that checks name."""
    paths = [edit.moved_to or edit.path for edit in activity.edits]
    for invocation in activity.invocations:
        if invocation.snippet:
            continue
        for word in invocation.command.words:
            name = word.partition("::")[0]
            if "/" in name or posixpath.splitext(name)[1]:
                paths.append(locate(invocation.command.directory, name))
    return list(dict.fromkeys(paths))


def _splits(path: str) -> Iterator[tuple[str, str]]:
    parts = path.split("/", _MAX_DEPTH)
    for at in range(2, len(parts)):
        yield "/".join(parts[:at]), "/".join(parts[at:])


def _is_safe(path: str) -> bool:
    return path.isprintable() and not {"..", ".git"} & set(path.lower().split("/"))
