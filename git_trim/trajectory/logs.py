"""Reading an agent's log with whichever plugin recognises it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from lzma import LZMAError
from pathlib import Path
from zlib import error as ZlibError

from git_trim.errors import TrimError
from git_trim.hookspecs import plugin_manager
from git_trim.trajectory.events import Event, Log, LogReader, ShellCall, Snapshot, Submission
from git_trim.trajectory.logfile import LogFile

# Test runners open with what they run and close with the outcome.
_OUTPUT_HEAD, _OUTPUT_TAIL = 1500, 4500


def read_log(path: Path) -> Log:
    """Read a log file or folder. Raises TrimError if it is none."""
    source = LogFile(path)
    readers: list[LogReader] = [
        reader for group in plugin_manager().hook.git_trim_log_readers() for reader in group
    ]
    try:
        reader = next((reader for reader in readers if reader.recognises(source)), None)
        if reader is None:
            raise TrimError(
                f"{path} is not an agent's log, or it is cut off or damaged.",
                f"Give a log in one of these formats: {', '.join(r.FORMAT for r in readers)}.",
            )
        log = _collect(reader.FORMAT, reader.read(source))
        beside = path.with_name("patch.diff") if path.name else path
        if not log.patch and beside.is_file():
            log.patch = LogFile(beside).text()
    except (OSError, EOFError, LZMAError, ZlibError) as error:
        raise TrimError(
            f"Cannot read the log {path}: {getattr(error, 'strerror', None) or error}.",
            "Check the path given to --log, and that the file is whole.",
        ) from None
    return log


def _collect(format_name: str, events: Iterable[Event]) -> Log:
    log, seen = Log(format_name), set()
    for event in events:
        if isinstance(event, Submission):
            log.patch = event.patch
            continue
        if not isinstance(event, Snapshot) and event.id:
            if event.id in seen:
                continue
            seen.add(event.id)
        if isinstance(event, ShellCall) and len(event.output) > _OUTPUT_HEAD + _OUTPUT_TAIL:
            excerpt = f"{event.output[:_OUTPUT_HEAD]}\n{event.output[-_OUTPUT_TAIL:]}"
            event = replace(event, output=excerpt)
        log.events.append(event)
    return log
