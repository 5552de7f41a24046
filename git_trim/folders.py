"""Where git trim keeps its own files: a cache per repository, and a folder per call.

The user may point the cache at a folder that holds other things, so only folders that bear our mark
are ever deleted.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from git_trim.errors import TrimError

MOST_CACHED_REPOSITORIES = 8
_MARK = ".git-trim-cache"
_CALL_PREFIX = "git-trim-call-"  # A call's folder starts empty, so its mark is in its name.


def cache_home() -> Path:
    """Outside every checkout, where tools that search upwards cannot find the user's files."""
    shared = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = Path(os.path.expanduser(os.environ.get("GIT_TRIM_CACHE") or f"{shared}/git-trim"))
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()  # A sandbox's refusal does not show in the mode.
        return home.resolve()
    return _temporary_home(home)


def _temporary_home(usual_home: Path) -> Path:
    """For when the home folder is read-only, as it is in a coding agent's sandbox."""
    with suppress(OSError):
        home = Path(tempfile.gettempdir(), f"git-trim-{os.getuid()}")
        home.mkdir(mode=0o700, exist_ok=True)
        status = home.lstat()
        # Anyone can make a folder or a link of that name.
        if status.st_uid == os.getuid() and stat.S_ISDIR(status.st_mode):
            home.chmod(0o700)
            return home.resolve()
    raise TrimError(
        f"Cannot write to {usual_home}, nor to a private temporary folder.",
        "Set GIT_TRIM_CACHE to a folder that you can write to.",
    )


def cache_for(root: Path) -> Path:
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return _make_marked(cache_home() / "repositories" / name)


def supplied_folder(environment: str) -> Path:
    """For the repositories that an environment brings. It is never evicted."""
    return _make_marked(cache_home() / "supplied" / environment)


def _make_marked(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        (folder / _MARK).touch()
    return folder


def _is_ours(folder: Path) -> bool:
    if folder.name.startswith(_CALL_PREFIX) or os.path.exists(folder / _MARK):
        return True
    # Release 0.1.0 left no mark, but a name and a layout that nothing else has.
    has_our_name = re.fullmatch("[0-9a-f]{16}", folder.name)
    return bool(has_our_name) and os.path.isdir(folder / "observations")


def our_folders(*kinds: str) -> list[Path]:
    """What git trim has made in the cache, of the given kinds or of all."""
    home = cache_home()
    folders: list[Path] = []
    for kind in kinds or ("repositories", "supplied", "calls"):
        folders += filter(_is_ours, home.glob(f"{kind}/*"))
    return folders


@contextmanager
def use_cache_for(root: Path) -> Iterator[Path]:
    """The repository's cache, safe from eviction meanwhile. Those least used are evicted."""
    directory = cache_for(root)
    os.utime(directory)
    with _locked(directory, fcntl.LOCK_SH):
        by_use = sorted(our_folders("repositories"), key=_last_used, reverse=True)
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
        for leftover in filter(_is_ours, parent.iterdir()):
            remove_unless_in_use(leftover)
        folder = Path(tempfile.mkdtemp(prefix=_CALL_PREFIX, dir=parent))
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
