"""What the readers of interactive agents share: sub-agents, and finding the latest session."""

from __future__ import annotations

import heapq
import os
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

from git_trim import EditCall, Event, Record, UnknownCall

#: An event and its time in ISO 8601, which sorts as text.
Timed = tuple[str, Event]


def interleave(sessions: Iterable[Iterable[Timed]]) -> Iterator[Event]:
    # Lists, because a log may have more sub-agents than a process may have open files.
    first, *others = sessions
    merged = heapq.merge(first, *map(list, others), key=itemgetter(0))
    return (event for _, event in merged)


def unknown_call(tool: str, arguments: Record) -> UnknownCall | None:
    """For a tool that the reader has no use for: whether it seems to run commands."""
    takes_a_command = arguments["command"] or arguments["cmd"]
    is_slash_command = tool in ("SlashCommand", "Skill", "task")
    return UnknownCall(tool) if takes_a_command and not is_slash_command else None


def agent_home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(filter(Path.is_file, paths), key=lambda p: p.stat().st_mtime, reverse=True)


def has_edits(events: Iterable[Event]) -> bool:
    """The newest session is often one that only asked a question, or only ran git trim."""
    return any(isinstance(event, EditCall) for event in events)


def is_within(directory: str, root: Path) -> bool:
    """Whether an agent in `directory` works on the checkout at `root`."""
    if not os.path.isabs(directory) or not directory.isprintable():
        return False
    start = Path(os.path.realpath(directory))
    checkouts = (folder for folder in (start, *start.parents) if os.path.exists(folder / ".git"))
    return next(checkouts, None) == root.resolve()


def joined(directory: str, given: str) -> str:
    """The directory of a command, which may be given relative to the session's."""
    is_absolute = given.startswith("/") or given[1:2] == ":"
    if directory and given and not is_absolute:
        return f"{directory}/{given}"
    return given or directory
