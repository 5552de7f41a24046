"""The one place that changes the user's branches, index and files, for --apply and for undo.

Everything is checked and prepared first. The change itself is a shell script in a session of its
own, so that killing git trim leaves the old state or the new one, and no lock file.
"""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from git_trim.deliver.files import Entries
from git_trim.errors import TrimError
from git_trim.git.repository import short_name
from git_trim.git.store import SUBMODULE, SYMLINK, Entry, Store

_SPARE_BYTES = 1 << 20


class State(NamedTuple):
    """What a write changes: either branches, or uncommitted files and index entries."""

    refs: dict[str, str]  # By full name, or HEAD if it is detached.
    files: Entries
    staged: Entries


def write(
    store: Store, old: State, new: State, why: str, first: str = "", last: Sequence[str] = ()
) -> None:
    """The shell line `first` must succeed before the change; those of `last` follow it."""
    if new.refs:
        lines = _move_branches(store, old.refs, new.refs, why)
    else:
        lines = _replace_files(store, new.files, new.staged)
    if first:
        lines.insert(0, f"{first} || exit")
    run_script(store, [*lines, *last])


def run_script(store: Store, lines: list[str]) -> None:
    error = store.repository.git.run_to_the_end("\n".join(lines))
    if error is not None:
        raise TrimError("Git could not finish the rewrite.", "Mend that, then try again.", error)


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """Collect the signals that come meanwhile, so that the user still hears what was written."""
    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            handlers[number] = signal.signal(number, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _move_branches(store: Store, old: dict[str, str], new: dict[str, str], why: str) -> list[str]:
    repository = store.repository
    for ref, commit in old.items():
        if repository.resolve(ref) != commit:
            raise TrimError(
                f"{short_name(ref)} has moved meanwhile. Nothing was changed.",
                "Run the command again.",
            )
    lines = [f"{_update_refs(old, new, why)} || exit"]
    checked_out = repository.git.optional("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    if checked_out not in new:
        return lines
    before, after = old[checked_out], new[checked_out]
    present = _check_working_tree(store, before, after)
    return [
        *lines,
        f"git read-tree -m -u --no-recurse-submodules {before} {after} || {{",
        shlex.join(("git", "checkout-index", "--force", "--quiet", "--", *present)),
        _update_refs(new, old, f"{why} (failed)"),
        "exit 1",
        "}",
    ]


def _update_refs(old: dict[str, str], new: dict[str, str], why: str) -> str:
    """One transaction, so that a stack moves whole or not at all."""
    orders = [f"update {ref} {commit} {old[ref]}" for ref, commit in new.items()]
    feed = shlex.join(("printf", r"%s\n", *orders))
    return f"{feed} | git update-ref -m {shlex.quote(why)} --stdin"


def _check_working_tree(store: Store, old: str, new: str) -> list[str]:
    """Refuse if uncommitted work is in the way. Returns the files that change and exist now."""
    repository, git = store.repository, store.repository.git.locking
    differences = store.differences(old, new)
    git.attempt("update-index", "-q", "--refresh")
    trial = git.attempt("read-tree", "-m", "-u", "--dry-run", "--no-recurse-submodules", old, new)
    # Git would overwrite an ignored file without a word.
    in_the_way = [
        path
        for path, before, _ in differences
        if not before and not store.entry(old, path) and os.path.lexists(repository.root / path)
    ]
    if trial.returncode or in_the_way:
        raise TrimError(
            "Uncommitted work is in the way. Nothing was changed.",
            "Commit it or stash it, then run the command again.",
            os.fsdecode(trial.stderr) or "\n".join(in_the_way),
        )
    _require_room(store, [after for _, _, after in differences])
    return [path for path, before, _ in differences if before]


def _replace_files(store: Store, files: Entries, staged: Entries) -> list[str]:
    """Write the new files aside, so that the script has only to move them into place."""
    repository = store.repository
    for path, entry in files.items():
        target = repository.root / path
        is_folder = target.is_dir() and not target.is_symlink()
        if target.parent.resolve() != target.parent or (entry and is_folder):
            raise TrimError(f"Something else is in the place of {path}.", "Move it away first.")
    _require_room(store, list(files.values()))
    # On the files' own disk, where a move is all or nothing.
    home = repository.git_dir if repository.is_writable else repository.root
    aside = Path(tempfile.mkdtemp(prefix=".git-trim-", dir=home))
    lines = [f"trap {shlex.quote(shlex.join(('rm', '-rf', str(aside))))} EXIT"]
    if staged:
        listing = aside / "index"
        listing.write_bytes(_index_info(staged))
        lines.append(f"git update-index -z --index-info <{shlex.quote(str(listing))} || exit")
    for path, entry in files.items():
        if entry is None:
            lines += _delete(repository.root, path)
    for number, (path, entry) in enumerate(files.items()):
        if entry:
            lines += _put(store, entry, aside / str(number), repository.root / path)
    return lines


def _index_info(staged: Entries) -> bytes:
    records = []
    for path, entry in staged.items():
        mode, object_id = entry or (0, "0" * 40)
        records.append(f"{mode:o} {object_id}\t{path}\0")
    return os.fsencode("".join(sorted(records)))


def _delete(root: Path, path: str) -> list[str]:
    lines = [shlex.join(("rm", "-f", str(root / path)))]
    for folder in Path(path).parents[:-1]:
        lines.append(f"rmdir {shlex.quote(str(root / folder))} 2>/dev/null || :")
    return lines


def _put(store: Store, entry: Entry, aside: Path, target: Path) -> list[str]:
    data = store.read(entry.object_id)
    if entry.mode == SYMLINK:
        aside.symlink_to(os.fsdecode(data))
    else:
        aside.write_bytes(data)
        aside.chmod(stat.S_IMODE(entry.mode))
    lines = [shlex.join(("mkdir", "-p", str(target.parent)))]
    if target.is_symlink():  # mv would follow a link to a folder.
        lines.append(shlex.join(("rm", "-f", str(target))))
    return [*lines, shlex.join(("mv", "-f", str(aside), str(target))) + " || exit"]


def _require_room(store: Store, entries: list[Entry | None]) -> None:
    repository = store.repository
    needed = sum(store.size(e.object_id) for e in entries if e and e.mode != SUBMODULE)
    if repository.index.exists():
        needed += repository.index.stat().st_size
    for place in repository.root, repository.git_dir:
        if shutil.disk_usage(place).free < 2 * needed + _SPARE_BYTES:
            raise TrimError(
                f"The disk that holds {place} is full. Nothing was changed.",
                "Free some space (`git trim clean` may help), then run the command again.",
            )
