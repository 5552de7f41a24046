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

    def starts(diff: str) -> set[tuple[str, str]]:
        pattern = r"^index (\w+)\.\.|^(new file|--- /dev/null)"
        found = ((p.path, re.search(pattern, p.text, re.MULTILINE)) for p in file_patches(diff))
        return {(path, start[0] if start else "") for path, start in found if start}

    return bool(starts(earlier) & starts(later))


def _files(log: LogFile) -> list[Path]:
    found = (path for path in log.path.glob("*") if path.suffix in (".patch", ".diff"))
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name))
