"""Reading an agent's log with whichever plugin recognises it."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from dataclasses import replace
from lzma import LZMAError
from pathlib import Path
from zlib import error as ZlibError

from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.hookspecs import plugin_manager
from git_trim.trajectory.logs.events import Event, Log, LogReader, ShellCall, Submission
from git_trim.trajectory.logs.file import LogFile
from git_trim.trajectory.runners import may_check

_NOT_JSON = "holds no valid JSON. It may be cut off, or not saved as UTF-8"


def find_log(choice: str | Path, root: Path) -> Path:
    """The path given to --log; for "auto", the latest log of the checkout at `root`."""
    if choice != "auto":
        return Path(choice).expanduser()
    finders = (getattr(reader, "latest_log", None) for reader in _readers())
    found: list[Path] = [path for find in finders if find and (path := find(root))]
    if not found:
        raise TrimError(
            f"No Claude Code or Codex log was found for {root}.",
            "Give the log's path: --log FILE",
        )
    return max(found, key=lambda path: path.stat().st_mtime)


def read_log(path: Path) -> Log:
    """Read a log file or folder. Raises TrimError if it is none."""
    if not path.is_fifo():
        return _read(LogFile(path), path)
    with temporary_folder() as folder:  # A log is read more than once, and a pipe cannot be.
        with path.open("rb") as pipe, (folder / "log").open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        return _read(LogFile(folder / "log"), path)


def _read(source: LogFile, path: Path) -> Log:
    readers = _readers()
    try:
        reader = next((reader for reader in readers if reader.recognises(source)), None)
        if reader is None:
            why = "is in no known format" if source.head or path.is_dir() else _NOT_JSON
            raise TrimError(
                f"{path} is not an agent's log: it {why}.",
                f"Give a log in one of these formats: {', '.join(r.FORMAT for r in readers)}.",
            )
        log = _collect(reader.FORMAT, reader.read(source))
        if not log.patch and (beside := path.parent / "patch.diff").is_file():
            log.patch = LogFile(beside).text()
    except (OSError, EOFError, LZMAError, ZlibError) as error:
        raise TrimError(
            f"Cannot read the log {path}: {getattr(error, 'strerror', None) or error}.",
            "Check the path given to --log, and that the file is whole.",
        ) from None
    return log


def _readers() -> list[LogReader]:
    return [reader for group in plugin_manager().hook.git_trim_log_readers() for reader in group]


def _collect(format_name: str, events: Iterable[Event]) -> Log:
    log = Log(format_name)
    for event in events:
        if isinstance(event, Submission):
            log.patch = event.patch
        elif isinstance(event, ShellCall) and event.output and not may_check(event.command):
            log.events.append(replace(event, output=""))  # Most of a long log is such output.
        else:
            log.events.append(event)
    return log
