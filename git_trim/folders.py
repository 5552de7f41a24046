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

MOST_CACHED_REPOSITORIES = 8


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
def use_cache_for(root: Path) -> Iterator[Path]:
    """The repository's cache, safe from eviction meanwhile. Those least used are evicted."""
    directory = cache_for(root)
    os.utime(directory)
    with _locked(directory, fcntl.LOCK_SH):
        by_use = sorted(directory.parent.iterdir(), key=_last_used, reverse=True)
        for stale in by_use[MOST_CACHED_REPOSITORIES:]:
            remove_unless_in_use(stale)
        yield directory


def _last_used(directory: Path) -> float:
    with suppress(FileNotFoundError):
        return directory.stat().st_mtime
    return 0


def remove_unless_in_use(directory: Path) -> bool:
    with suppress(OSError), _locked(directory, fcntl.LOCK_EX | fcntl.LOCK_NB):
        remove_path(directory)
        return True
    return False


def remove_path(path: Path) -> None:
    """Delete whatever is there, even what a test made read-only."""
    if not path.is_dir() or path.is_symlink():
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(0o700)
        for child in path.iterdir():
            remove_path(child)
        path.rmdir()


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder for this call. Those of calls that were killed are swept up first."""
    parent = cache_home() / "calls"
    parent.mkdir(exist_ok=True)
    # The parent's lock keeps a sweep from taking a new folder before its owner has locked it.
    with _locked(parent, fcntl.LOCK_EX):
        for leftover in parent.iterdir():
            remove_unless_in_use(leftover)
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
