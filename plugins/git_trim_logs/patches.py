"""A folder of checkpoint patches, in the natural order of their names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from git_trim import Event, LogFile, Snapshot, Submission, file_patches

FORMAT = "patches"


def recognises(log: LogFile) -> bool:
    return any(file_patches(LogFile(path).text()) for path in _files(log))


def read(log: LogFile) -> Iterator[Event]:
    diffs = {path.name: LogFile(path).text() for path in _files(log)}
    cumulative = any(_start_alike(*pair) for pair in pairwise(diffs.values()))
    for name, diff in diffs.items():
        yield Snapshot(diff, cumulative, name)
    series = [diff.removesuffix("\n") + "\n" for diff in diffs.values()]
    yield Submission(series[-1] if cumulative else "".join(series))


def _start_alike(earlier: str, later: str) -> bool:
    """Two patches that start from the same version of a file were both made against the base."""
    return bool(set(_starts(earlier)) & set(_starts(later)))


def _starts(diff: str) -> Iterator[tuple[str, str]]:
    for patch in file_patches(diff):
        if start := re.search(r"(?m)^index \w+\.\.|^new file|^--- /dev/null", patch.text):
            yield patch.path, start[0]


def _files(log: LogFile) -> list[Path]:
    found = (path for path in log.path.glob("*") if path.suffix in (".patch", ".diff"))
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name))
