"""Finding an agent's log, and reading it with whichever plugin recognises it."""

from __future__ import annotations

import shutil
from collections import Counter
from dataclasses import replace
from lzma import LZMAError
from pathlib import Path
from zlib import error as ZlibError

from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.hookspecs import plugin_manager
from git_trim.report.wording import count, shorten, visible
from git_trim.trajectory.checks import may_check
from git_trim.trajectory.logs.events import Log, LogReader, ShellCall, Submission, UnknownCall
from git_trim.trajectory.logs.file import LogFile

_MOST_TOOLS_NAMED = 5


def find_log(choice: str | Path, root: Path) -> Path | LogFile:
    """The path given to --log; for "auto", the latest log of the checkout at `root`."""
    if choice != "auto":
        return Path(choice).expanduser()
    logs = []
    for reader in _readers():
        found = reader.latest_log(root) if hasattr(reader, "latest_log") else None
        if found:
            logs.append(found if isinstance(found, LogFile) else LogFile(found))
    if not logs:
        raise TrimError(
            f"No log was found of an agent that edited files in {root}.",
            "Give the log's path: --log FILE",
        )
    return max(logs, key=lambda log: log.modified)


def read_log(source: Path | LogFile) -> Log:
    """Read a log file or folder. Raises TrimError if it is none."""
    if isinstance(source, LogFile):
        return _read(source, source.path)
    if not source.is_fifo():
        return _read(LogFile(source), source)
    with temporary_folder() as folder:  # A log is read more than once, and a pipe cannot be.
        with source.open("rb") as pipe, (folder / "log").open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        return _read(LogFile(folder / "log"), source)


def _read(source: LogFile, path: Path) -> Log:
    try:
        log = _collect(_reader_for(source, path), source)
        patch_beside = path.parent / "patch.diff"
        if not log.patch and patch_beside.is_file():
            log.patch = LogFile(patch_beside).text()
    except (OSError, EOFError, LZMAError, ZlibError) as error:
        raise TrimError(
            f"Cannot read the log {path}: {getattr(error, 'strerror', None) or error}.",
            "Check the path given to --log, and that the file is whole.",
        ) from None
    return log


def _readers() -> list[LogReader]:
    return [reader for group in plugin_manager().hook.git_trim_log_readers() for reader in group]


def _reader_for(source: LogFile, path: Path) -> LogReader:
    readers = _readers()
    for reader in readers:
        if reader.recognises(source):
            return reader
    if source.head or path.is_dir():
        why = "is in no known format"
    else:
        why = "holds no valid JSON. It may be cut off, or not saved as UTF-8"
    raise TrimError(
        f"{path} is not an agent's log: it {why}.",
        f"Give a log in one of these formats: {', '.join(reader.FORMAT for reader in readers)}.",
    )


def _collect(reader: LogReader, source: LogFile) -> Log:
    log = Log(reader.FORMAT)
    unknown: Counter[str] = Counter()
    for event in reader.read(source):
        if isinstance(event, Submission):
            log.patch = event.patch
        elif isinstance(event, UnknownCall):
            unknown[visible(shorten(event.tool, 60))] += 1
        elif isinstance(event, ShellCall) and event.output and not may_check(event.command):
            log.events.append(replace(event, output=""))  # Most of a long log is such output.
        else:
            log.events.append(event)
    for tool, calls in unknown.most_common(_MOST_TOOLS_NAMED):
        log.remarks.append(
            f"The log's tool {tool} is not known, so {count(calls, 'command')} went unread."
        )
    if source.damaged and source.head:  # A log in plain text has no records to be damaged.
        log.remarks.append(
            f"The log has {count(len(source.damaged), 'damaged line')}, left unread."
        )
    return log
