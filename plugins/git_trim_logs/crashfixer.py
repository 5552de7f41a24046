"""CrashFixer's results: a pickled tree of attempts, in which each path to a fix is a trajectory.

`FILE.pkl#NODE` names the path that ends at that node. A pickle can name any function to be called,
so every name in it is given a class that only holds what it is handed, and nothing is imported.

No real file is public. This follows TRIM's reader, and was tested only on files of our own.
"""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from git_trim import Event, LogFile, Record, Snapshot, Submission, TrimError

FORMAT = "crashfixer"
_ADDRESS = re.compile(r"(?P<file>.+\.pkl)(#(?P<node>\d+))?", re.DOTALL)
_ROOT = "0"
_MOST_BYTES = 1 << 30
# CrashFixer works in one of many clones, and some diffs name it.
_CLONE = re.compile(r"collection_of_linux_repos/linux-[^/\s]*/")

Attempts = dict[str, Record]  # By node, from the first attempt to the one that fixed the bug.


class _Inert:
    """Stands for every class and function."""

    state: Any = None

    def __init__(self, *_arguments: object, **_named: object) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def _ignore(self, *_arguments: object) -> None:
        pass

    # How a pickle fills a subclass of dict, list or set, and calls a method that it has looked up.
    __setitem__ = __call__ = append = extend = add = _ignore


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, _module: str, _name: str) -> type[_Inert]:
        return _Inert


def recognises(log: LogFile) -> bool:
    return bool(_ADDRESS.fullmatch(log.path.name))


def logs_within(file: Path) -> list[Path]:
    """For `git trim batch`: each trajectory of the file, as a log that `read` takes."""
    return [file.with_name(f"{file.name}#{node}") for node in _paths_to_fixes(file)]


def read(log: LogFile) -> Iterator[Event]:
    address = _ADDRESS.fullmatch(log.path.name)
    assert address
    file = log.path.with_name(address["file"])
    diff = ""
    for node, attempt in _chosen_path(file, address["node"]).items():
        if attempt["final_git_diff"].text:
            diff = _CLONE.sub("", attempt["final_git_diff"].text)
            yield Snapshot(diff, title=f"Attempt {node}")
    yield Submission(diff)


def _chosen_path(file: Path, node: str | None) -> Attempts:
    paths = _paths_to_fixes(file)
    if node in paths:
        return paths[node]
    if not paths:
        raise TrimError(f"No attempt in {file} fixed its bug.", "Give another result.")
    if node is None and len(paths) == 1:
        return next(iter(paths.values()))
    raise TrimError(
        f"The attempts in {file} that fixed its bug are {', '.join(paths)}.",
        f"Choose one, as in --log '{file.name}#{next(iter(paths))}'.",
    )


def _paths_to_fixes(file: Path) -> dict[str, Attempts]:
    """By the node at which each ends."""
    nodes, children = _read_tree(file)
    parents: dict[str, str] = {}
    reached = [_ROOT]
    for parent in reached:  # It grows meanwhile.
        for child, _ in children[parent].items():
            if isinstance(child, str) and child != _ROOT and child not in parents:
                parents[child] = parent
                reached.append(child)
    paths = {}
    for last in reached[1:]:
        if nodes[last]["bug_resolved"] and nodes[last]["passed_validation"]:
            if not nodes[last]["final_git_diff"].text:
                raise _unreadable(file, f"its attempt {last} has no final_git_diff")
            path = [last]
            while parents[path[-1]] != _ROOT:
                path.append(parents[path[-1]])
            paths[last] = {node: nodes[node] for node in reversed(path)}
    return paths


def _read_tree(file: Path) -> tuple[Record, Record]:
    """The attributes and the children of each node, as networkx stores them."""
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise ValueError("it is larger than 1 GiB")
        with file.open("rb") as stream:
            history = _InertUnpickler(stream).load()
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise _unreadable(file, getattr(error, "strerror", None) or repr(error)) from None
    graph = _attributes(_attributes(history)["decision_tree"].value)
    if _ROOT not in graph["_node"]:
        raise _unreadable(file, "it has no decision_tree")
    return graph["_node"], graph["_adj"] or graph["_succ"]


def _attributes(value: object) -> Record:
    return Record(value.state if isinstance(value, _Inert) else None)


def _unreadable(file: Path, why: str) -> TrimError:
    return TrimError(
        f"Cannot read CrashFixer's result {file}: {why}.", "Give the whole file that it saved."
    )
