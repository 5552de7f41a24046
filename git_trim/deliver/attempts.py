"""Remembering that a hook's command was run, so that a hook never holds the user in a loop.

A hook stops git without running a test. Its command may then change nothing: the tests fail, or
need the piece, or the budget runs out. So the command first notes which versions of which files it
is about to try, and a hook does not stop for those again. A successful --apply clears the note.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from git_trim.git.changes import FileChange
from git_trim.git.repository import Repository

_MOST_REMEMBERED = 20_000


def note_attempt(repository: Repository, changes: Iterable[FileChange]) -> None:
    versions = _read(repository)
    for change in changes:
        versions.append(change.new.object_id if change.new else _deletion(change.path))
    with suppress(OSError):
        _file(repository).write_text("\n".join(versions[-_MOST_REMEMBERED:]))


def forget_attempts(repository: Repository) -> None:
    with suppress(OSError):
        _file(repository).unlink()


def attempted_paths(repository: Repository, commit: str, paths: Iterable[str]) -> set[str]:
    """Those that were tried as `commit` has them, or as the index has if it is empty."""
    versions = set(_read(repository))
    if not versions:
        return set()
    git = repository.git.using(GIT_INDEX_FILE=str(repository.index))
    attempted = set()
    for path in set(paths):
        blob = git.optional("rev-parse", "--verify", "--quiet", f"{commit or ':0'}:{path}")
        if (blob or _deletion(path)) in versions:
            attempted.add(path)
    return attempted


def _deletion(path: str) -> str:
    return ascii(path)


def _read(repository: Repository) -> list[str]:
    with suppress(FileNotFoundError):
        return _file(repository).read_text().splitlines()
    return []


def _file(repository: Repository) -> Path:
    return repository.common_dir / "trim-attempted"
