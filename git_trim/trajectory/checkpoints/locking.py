"""Taking turns at our own refs, in a way that outlasts a kill."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import contextmanager, suppress

from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PATIENCE_SECONDS = 20


@contextmanager
def private_file(git_dir: str, purpose: str) -> Iterator[str]:
    """The path of a new file, for one process at a time. The kernel ends a dead one's turn."""
    folder = os.path.join(git_dir, "trim", purpose)
    os.makedirs(folder, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _lock(descriptor)
        try:
            # A killed process may have left a git running, which still uses that one's file.
            yield os.path.join(folder, os.urandom(8).hex())
        finally:
            _empty(folder)
    finally:
        os.close(descriptor)


def _lock(descriptor: int) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise TrimError("Another git trim is still recording.", "Try again when it has finished.")


def _empty(folder: str) -> None:
    for name in os.listdir(folder):
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, name))


def move_ref(git: Git, common_dir: str, ref: str, new: str, old: str | None) -> bool:
    """Move a ref while holding its `private_file`. False if it was no longer at `old`."""
    git = git.using(*NO_HOOKS, "-c", "core.filesRefLockTimeout=1000")
    arguments = ("update-ref", ref, new, old or "")
    if git.attempt(*arguments).returncode == 0:
        return True
    if git.optional("rev-parse", "--verify", "--quiet", ref) != old:
        return False
    # Git has waited a second for this lock, so its holder was killed.
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(os.path.join(common_dir, f"{ref}.lock"))
    git.run(*arguments)
    return True
