"""The numbered folders in the cache, each of which holds one job's workspace.

A slot has a record only while it is closed. One without a record was left by a call that was
killed. Nothing in it can be trusted, and it may still hold the user's secrets, so it is deleted.
"""

from __future__ import annotations

import fcntl
import itertools
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from git_trim import remove_path

_RECORD = "closed.json"
_TEMPORARY_PREFIX = "git-trim-tmp-"


class Slot:
    """The first that no other job or call holds."""

    def __init__(self, cache: Path) -> None:
        (cache / "workspaces").mkdir(parents=True, exist_ok=True)
        for number in itertools.count():
            self.folder = cache / "workspaces" / str(number)
            lock = _try_to_lock(self.folder)
            if lock:
                break
        assert lock
        self._lock = lock
        self.record = _read_record(self.folder)  # What the last call left here, if it is known.
        if self.record is None:
            _delete(self.folder)
        self.folder.mkdir(exist_ok=True)
        (self.folder / _RECORD).unlink(missing_ok=True)
        # Not in the slot: its path is too long for the Unix sockets that tests make.
        self.temporary = Path(tempfile.mkdtemp(prefix=_TEMPORARY_PREFIX)).resolve()
        remove_path(self.folder / "temporary")
        (self.folder / "temporary").symlink_to(self.temporary)

    def close(self, record: dict[str, Any] | None) -> None:
        with self._lock:
            if record is None:
                _delete(self.folder)
            else:
                remove_path(self.temporary)
                (self.folder / _RECORD).write_text(json.dumps(record))


def delete_abandoned_slots(cache: Path) -> None:
    for lock_file in cache.glob("workspaces/*.lock"):
        folder = lock_file.with_suffix("")
        if folder.exists() and not (folder / _RECORD).exists():
            lock = _try_to_lock(folder)
            if lock:
                with lock:
                    _delete(folder)


def _try_to_lock(folder: Path) -> IO[bytes] | None:
    lock = folder.with_suffix(".lock").open("ab")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def _read_record(folder: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        record = json.loads((folder / _RECORD).read_bytes())
        if isinstance(record, dict):
            return record
    return None


def _delete(folder: Path) -> None:
    with suppress(OSError):
        temporary = Path(os.readlink(folder / "temporary"))
        if temporary.name.startswith(_TEMPORARY_PREFIX):
            remove_path(temporary)
    remove_path(folder)
