"""Observations kept between calls, by environment, command and tree.

It holds observations and not verdicts: a verdict depends on what the tip printed and on which
debug code is gone, while what a command did on a tree does not. Each entry is a file, so that calls
can share the cache and a damaged entry is only a miss.
"""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_trim.environment import Answer, Coverage
from git_trim.testing.check import Check
from git_trim.testing.observation import Observation
from git_trim.testing.runners import Tally

_VERSION = 2
_MOST_BYTES = 256 << 20
_LEAST_ENTRY_BYTES = 16_384  # So that the limit also bounds the number of files.


class Cache:
    """A `variant` tells apart runs of one check on one tree, such as those of a few tests."""

    def __init__(self, directory: Path, identity: str, reads: bool = True) -> None:
        self._directory = directory
        self._identity = identity
        self._reads = reads  # If not, only this call's own entries are read.
        self._written: set[Path] = set()
        directory.mkdir(exist_ok=True)

    def get(self, check: Check, tree: str, variant: object = None) -> Observation | None:
        path = self._path(check, tree, variant)
        if not self._reads and path not in self._written:
            return None
        try:
            digest, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        return _decode(json.loads(body)) if digest == _digest(body) else None

    def put(self, seen: Observation, check: Check, tree: str, variant: object = None) -> None:
        if seen.answer is Answer.UNDECIDED:
            return
        path = self._path(check, tree, variant)
        body = json.dumps(_encode(seen)).encode()
        with suppress(OSError):  # A full disk costs only the cache.
            with tempfile.NamedTemporaryFile(dir=self._directory, delete=False) as file:
                file.write(_digest(body) + b"\n" + body)
            os.replace(file.name, path)
            self._written.add(path)

    def forget(self, check: Check, tree: str, variant: object = None) -> None:
        self._path(check, tree, variant).unlink(missing_ok=True)

    def prune(self) -> None:
        """Drop the oldest entries beyond the size limit."""
        if not self._written:
            return
        with suppress(OSError):
            entries = sorted(os.scandir(self._directory), key=lambda one: -one.stat().st_mtime)
            total = 0
            for entry in entries:
                total += max(entry.stat().st_size, _LEAST_ENTRY_BYTES)
                if total > _MOST_BYTES:
                    os.unlink(entry.path)

    def _path(self, check: Check, tree: str, variant: object) -> Path:
        # What passed outside the sandbox says nothing of a run inside it.
        place = check.environment.name, check.environment.exposure()
        key = _VERSION, self._identity, place, check.after, check.line, tree, variant
        return self._directory / _digest(json.dumps(key).encode()).decode()


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def _encode(seen: Observation) -> dict[str, Any]:
    fields = {**vars(seen), "overlapped": False}
    if seen.tally:
        passed, failed, *counts = seen.tally
        fields["tally"] = [list(passed), list(failed), *counts]
    if seen.coverage:
        fields["coverage"] = _encode_coverage(seen.coverage)
    return fields


def _decode(fields: dict[str, Any]) -> Observation:
    fields["answer"] = Answer(fields["answer"])
    if fields["tally"]:
        passed, failed, *counts = fields["tally"]
        fields["tally"] = Tally(frozenset(passed), frozenset(failed), *counts)
    if fields["coverage"]:
        fields["coverage"] = _decode_coverage(*fields["coverage"])
    return Observation(**fields)


def _encode_coverage(coverage: Coverage) -> list[Any]:
    """Neighbouring lines share their tests, so each set of them is written once."""
    sets: dict[frozenset[str], int] = {}
    reached = {}
    for path, lines in coverage.reached.items():
        reached[path] = [(n, sets.setdefault(frozenset(lines[n]), len(sets))) for n in lines]
    return [[list(tests) for tests in sets], reached, list(coverage.measured)]


def _decode_coverage(sets: list[Any], reached: dict[str, Any], measured: list[str]) -> Coverage:
    tests = [frozenset(names) for names in sets]
    by_path = {}
    for path, lines in reached.items():
        by_path[path] = {line: tests[number] for line, number in lines}
    return Coverage(by_path, frozenset(measured))
