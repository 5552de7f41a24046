"""Uncommitted work as a tree, made without touching the index."""

from __future__ import annotations

import os
import stat
from contextlib import suppress

from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

# Snapshots are nobody's commits, and must not depend on the user having set a name.
_SNAPSHOT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "git trim"), ("EMAIL", "git-trim@localhost"))
}


def private_index(git: Git, index: str | Path, copy: str | Path) -> Git:
    """Git working on a copy of the index. Its file times spare git reading unchanged files."""
    with suppress(FileNotFoundError), open(index, "rb") as source, open(copy, "wb") as target:
        target.write(source.read())
        target.flush()
        # Git tells by the index's own time which entries it may trust.
        written = os.fstat(source.fileno()).st_mtime_ns
        os.utime(copy, ns=(written, written))
    return git.using(*NO_HOOKS, "-c", "core.splitIndex=false", GIT_INDEX_FILE=str(copy))


def staged_tree(private: Git) -> str:
    done = private.attempt("write-tree")
    if done.returncode:
        raise TrimError(
            "The index cannot be read as a tree.",
            "Resolve any conflicts first.",
            os.fsdecode(done.stderr),
        )
    return done.stdout.decode().strip()


def worktree_tree(private: Git) -> str:
    # Claude Code's sandbox mounts /dev/null over names such as .bashrc, and git cannot add those.
    changed = private.paths("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    devices = [path for path in changed if _is_device(os.path.join(private.directory, path))]
    paths = [".", *(f":(exclude,literal){path}" for path in devices)]
    private.using("-c", "core.safecrlf=false").run("add", "--all", "--sparse", "--", *paths)
    return staged_tree(private)


def _is_device(path: str) -> bool:
    with suppress(OSError):
        return stat.S_ISCHR(os.lstat(path).st_mode)
    return False


def commit_snapshot(git: Git, tree: str, message: str, *parents: str) -> str:
    return git.using(**_SNAPSHOT_IDENTITY).text(
        *("commit-tree", "--no-gpg-sign", tree),
        *(argument for parent in parents for argument in ("-p", parent)),
        stdin=os.fsencode(message),
    )
