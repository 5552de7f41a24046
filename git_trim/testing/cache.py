"""Observations kept between calls, by environment, command and tree."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from git_trim.environment import Answer
from git_trim.testing.observation import Observation
from git_trim.testing.runners import Tally

_VERSION = "1"
_MOST_BYTES = 256 << 20


class Cache:
    """A file per entry, so that calls can share it and a damaged entry is only a miss."""

    def __init__(self, directory: Path, identity: str, reads: bool) -> None:
        self._directory = directory
        self._identity = identity
        self._reads = reads
        self._written: set[Path] = set()
        directory.mkdir(exist_ok=True)

    def get(self, *key: str) -> Observation | None:
        path = self._path(key)
        if not self._reads and path not in self._written:
            return None
        try:
            digest, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if digest.decode("latin-1") != hashlib.sha256(body).hexdigest():
            return None
        fields = json.loads(body)
        if tally := fields["tally"]:
            fields["tally"] = Tally(set(tally[0]), set(tally[1]), *tally[2:])
        return Observation(**{**fields, "answer": Answer(fields["answer"])})

    def put(self, observation: Observation, *key: str) -> None:
        if observation.answer is Answer.UNDECIDED:
            return
        fields = {**vars(observation), "overlapped": False}
        if tally := observation.tally:
            fields["tally"] = [[*tally.passed], [*tally.failed], tally.pass_count, tally.fail_count]
        body = json.dumps(fields).encode()
        with suppress(OSError):  # A full disk costs only the cache.
            with tempfile.NamedTemporaryFile(dir=self._directory, delete=False) as file:
                file.write(hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
            os.replace(file.name, self._path(key))
            self._written.add(self._path(key))

    def forget(self, *key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def prune(self) -> None:
        """Drop the oldest entries beyond the size limit."""
        if not self._written:
            return
        with suppress(OSError):
            entries = [(entry.stat(), entry.path) for entry in os.scandir(self._directory)]
            total = 0
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                if (total := total + max(status.st_size, 16_384)) > _MOST_BYTES:
                    os.unlink(path)

    def _path(self, key: tuple[str, ...]) -> Path:
        name = json.dumps([_VERSION, self._identity, *key]).encode()
        return self._directory / hashlib.sha256(name).hexdigest()
