"""Our own refs: taking turns at them in a way that outlasts a kill, and notes as a table."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import contextmanager, suppress

from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, Git
from git_trim.git.snapshot import commit_snapshot, staged_tree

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
            for name in os.listdir(folder):
                with suppress(FileNotFoundError):
                    os.unlink(os.path.join(folder, name))
    finally:
        os.close(descriptor)


def _lock(descriptor: int) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise TrimError("Another git trim is still recording.", "Try again when it has finished.")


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


def list_notes(git: Git, revision: str | None) -> dict[str, str]:
    """The blob of each commit's note."""
    if revision is None:
        return {}
    entries = (
        line.split(None, 3) for line in git.paths("ls-tree", "-r", "-z", "--full-tree", revision)
    )
    return {path.replace("/", ""): blob for _, kind, blob, path in entries if kind == "blob"}


def commit_notes(git: Git, index: str, notes: dict[str, str], parent: str | None) -> str:
    """`index` is the path of a file to work in."""
    private = git.using(
        "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", GIT_INDEX_FILE=index
    )
    entries = "".join(
        f"100644 {blob}\t{commit[:2]}/{commit[2:]}\0"
        for commit, blob in notes.items()
        if len(commit) == len(blob)
    )
    private.run("read-tree", "--empty")
    private.run("update-index", "-z", "--index-info", stdin=os.fsencode(entries))
    parents = (parent,) if parent else ()
    return commit_snapshot(git, staged_tree(private), "Notes added by git trim\n", *parents)
