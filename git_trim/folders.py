"""Where git trim keeps its own files: a cache per repository, and a folder per call."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def cache_home() -> Path:
    """Outside every checkout, where tools that search upwards cannot find the user's files."""
    shared = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = Path(os.environ.get("GIT_TRIM_CACHE") or f"{shared}/git-trim").expanduser()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home.resolve()


def cache_for(root: Path) -> Path:
    directory = cache_home() / "repositories" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder for this call. Those of calls that were killed are swept up first."""
    parent = cache_home() / "calls"
    parent.mkdir(exist_ok=True)
    # The parent's lock keeps a sweep from taking a new folder before its owner has locked it.
    with _locked(parent, fcntl.LOCK_EX):
        for leftover in parent.iterdir():
            with suppress(OSError), _locked(leftover, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(leftover)
        folder = Path(tempfile.mkdtemp(dir=parent))
        held = os.open(folder, os.O_RDONLY)
        fcntl.flock(held, fcntl.LOCK_EX)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(held)


@contextmanager
def _locked(directory: Path, how: int) -> Iterator[None]:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
