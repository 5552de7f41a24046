"""Process ids in /proc, which need not be those that this process uses.

Claude Code's sandbox shows the /proc of an outer pid namespace, where every process has another id.
"""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_found: dict[int, Path] = {}


@cache
def nesting() -> int:
    """How many namespaces below that of /proc this process is."""
    with suppress(OSError):
        return max(len(_ids(Path("/proc/self"))) - 1, 0)
    return 0


def our_id(folder: Path) -> int | None:
    """What we call the process of a folder in /proc. None if it is in another namespace."""
    if not nesting():
        return int(folder.name)
    with suppress(OSError):
        if os.readlink(folder / "ns/pid") == os.readlink("/proc/self/ns/pid"):
            return _ids(folder)[-1]
    return None


def folder_of(thread: int) -> str:
    """The folder in /proc of what we call that thread."""
    if not nesting():
        return f"/proc/{thread}"
    if thread not in _found or our_id(_found[thread]) != thread:
        _found[thread] = _search(thread)
    return str(_found[thread])


def _search(thread: int) -> Path:
    for process in Path("/proc").glob("[0-9]*"):
        if our_id(process):
            for task in process.glob("task/*"):
                if our_id(task) == thread:
                    return task
    raise OSError(errno.EACCES, f"thread {thread} is not in /proc")


def _ids(folder: Path) -> list[int]:
    """From the outermost namespace to the innermost."""
    status = (folder / "status").read_bytes()
    return [int(word) for word in status.partition(b"\nNSpid:")[2].partition(b"\n")[0].split()]
