"""For agents that keep a file per session and sub-agent in the user's home."""

from __future__ import annotations

import heapq
import os
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

from git_trim import Event

#: An event and its time in ISO 8601, which sorts as text.
Timed = tuple[str, Event]


def interleave(sessions: Iterable[Iterable[Timed]]) -> Iterator[Event]:
    # Lists, because a log may have more sub-agents than a process may have open files.
    first, *others = sessions
    merged = heapq.merge(first, *map(list, others), key=itemgetter(0))
    return (event for _, event in merged)


def agent_home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(filter(Path.is_file, paths), key=lambda p: p.stat().st_mtime, reverse=True)


def is_within(directory: str, root: Path) -> bool:
    """Whether a session that started in `directory` worked on the checkout at `root`."""
    if not os.path.isabs(directory) or not directory.isprintable():
        return False
    start = Path(os.path.realpath(directory))
    checkouts = (folder for folder in (start, *start.parents) if os.path.exists(folder / ".git"))
    return next(checkouts, None) == root.resolve()
