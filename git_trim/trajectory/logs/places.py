"""Finding this repository in the paths of the agent's machine."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from git_trim.trajectory.logs.activity import TREE, Activity, Checking
from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.shell import START, locate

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
    activity: Activity, changed: Collection[str], exists: Callable[[str], bool]
) -> Places:
    """The root is the prefix under which most of the log's paths are files of the repository."""
    votes: Counter[str] = Counter()
    tracked: Counter[str] = Counter()
    worktrees = set()
    for path in named_files(activity):
        for root, inside in _splits(path):
            if root != TREE and _is_safe(inside) and (inside in changed or exists(inside)):
                # A longer match is less likely to be chance, and so is a file of the base.
                votes[root] += (inside in changed) * 2 + exists(inside) * 2 + inside.count("/")
                tracked.update([root] * exists(inside))
                if root in activity.directories and inside in changed and exists(inside):
                    worktrees.add(root)
                break
    if not votes:
        return guess_places(activity)
    best = max(votes, key=lambda root: (votes[root], root in activity.directories))
    if best == START:
        worktrees.update(_name_of_start(activity, tracked))
    return Places({best, *worktrees, *([] if best.startswith(START) else [START])})


def _name_of_start(activity: Activity, tracked: Counter[str]) -> list[str]:
    """The log does not say where it started, yet its commands may spell that place out."""
    entered = Counter(
        d.invocation.command.directory for d in activity.deeds if isinstance(d, Checking)
    )
    likely = [root for root, _ in tracked.most_common()] + sorted(entered, key=len)
    return [root for root in likely if not f"{root}/".startswith((*_ELSEWHERE, "//"))][:1]


def guess_places(activity: Activity) -> Places:
    """With no repository to compare: where the agent started, or else where it edited."""
    named = [directory for directory in activity.directories if not directory.startswith(START)]
    if not named:
        edited = (deed.path for deed in activity.deeds if isinstance(deed, TextEdit))
        folders = {posixpath.dirname(path) for path in edited if not path.startswith(_ELSEWHERE)}
        named = [posixpath.commonpath(folders)] if folders else []
    return Places({START, *named[:1]} - {"/"})


def named_files(activity: Activity) -> list[str]:
    """The files that were edited, and those that checks name."""
    edits = (deed for deed in activity.deeds if isinstance(deed, TextEdit))
    paths = dict.fromkeys(edit.moved_to or edit.path for edit in edits)
    for invocation in dict.fromkeys(
        d.invocation for d in activity.deeds if isinstance(d, Checking)
    ):
        command = invocation.command
        files = () if invocation.snippet else (word.partition("::")[0] for word in command.words)
        named = (name for name in files if posixpath.splitext(name)[1] or "/" in name)
        paths |= dict.fromkeys(locate(command.directory, name) for name in named)
    return list(paths)


def _splits(path: str) -> Iterator[tuple[str, str]]:
    parts = path.split("/", _MAX_DEPTH)
    for at in range(2, len(parts)):
        yield "/".join(parts[:at]), "/".join(parts[at:])


def _is_safe(path: str) -> bool:
    return path.isprintable() and not {"..", ".git"} & set(path.lower().split("/"))
