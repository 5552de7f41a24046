"""Replacing uncommitted files and index entries, byte for byte and all or none."""

from __future__ import annotations

import os
import shlex
import stat
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from git_trim.deliver.branches import require_room
from git_trim.errors import TrimError
from git_trim.git.store import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Entry, Store

#: By path. On disk, the mode is the file's own and the object holds its unfiltered bytes.
States = dict[str, Entry | None]


def on_disk(store: Store, paths: Iterable[str]) -> States:
    states: States = {}
    for path in paths:
        file = store.repository.root / path
        if file.is_symlink():
            states[path] = Entry(SYMLINK, store.write_blob(os.fsencode(os.readlink(file))))
        elif file.is_file():
            states[path] = Entry(file.stat().st_mode, store.write_blob(file.read_bytes()))
        else:
            states[path] = None
    return states


def in_index(store: Store, paths: Iterable[str]) -> States:
    states: States = dict.fromkeys(paths)
    for record in store.repository.git.paths("ls-files", "-z", "--stage") if states else ():
        facts, _, path = record.partition("\t")
        if path in states:
            states[path] = Entry(int(facts[:6], 8), facts.split()[1])
    return states


def as_git_stores(store: Store, path: str, raw: Entry | None) -> str | None:
    """The id of a file on disk after git's filters."""
    if raw is None or raw.mode == SYMLINK:
        return raw and raw.object_id
    return store.git.text(
        "hash-object", "-w", "--stdin", f"--path={path}", stdin=store.read(raw.object_id)
    )


def as_git_writes(
    store: Store, path: str, entry: Entry | None, present: Entry | None
) -> Entry | None:
    """A stored file as it should lie on disk, with the present file's permissions if it has any."""
    if entry is None or not entry.is_file:
        return entry
    mode = present.mode if present and present.mode != SYMLINK else FILE
    if (entry.mode == EXECUTABLE) != bool(mode & stat.S_IXUSR):
        mode = mode | (mode & 0o444) >> 2 if entry.mode == EXECUTABLE else mode & ~0o111
    data = store.git.run("cat-file", "--filters", f"--path={path}", entry.object_id)
    return Entry(mode, store.write_blob(data))


def prepare_replacement(store: Store, files: Mapping[str, Entry | None], index: States) -> str:
    """Write the new files aside. Returns the shell lines that move them into place."""
    repository = store.repository
    require_room(
        store, sum(store.size(e.object_id) for e in files.values() if e and e.mode != SUBMODULE)
    )
    aside = Path(tempfile.mkdtemp(prefix="trim-", dir=repository.git_dir))
    lines = [f"trap {shlex.quote(shlex.join(('rm', '-rf', str(aside))))} EXIT"]
    if index:
        records = (
            f"{e.mode:o} {e.object_id}\t{p}\0" if e else f"0 {'0' * 40}\t{p}\0"
            for p, e in index.items()
        )
        (aside / "index").write_bytes(os.fsencode("".join(sorted(records))))
        lines.append(
            f"git update-index -z --index-info <{shlex.quote(str(aside / 'index'))} || exit"
        )
    for number, (path, entry) in enumerate(sorted(files.items(), key=lambda item: bool(item[1]))):
        target = repository.root / path
        if target.parent.resolve() != target.parent or (
            entry and target.is_dir() and not target.is_symlink()
        ):
            raise TrimError(f"Something else is in the place of {path}.", "Move it away first.")
        lines.append(
            shlex.join(("rm", "-f", str(target))) if not entry or target.is_symlink() else ":"
        )
        if not entry:
            folders = (str(repository.root / folder) for folder in Path(path).parents[:-1])
            lines += [f"rmdir {shlex.quote(folder)} 2>/dev/null || :" for folder in folders]
            continue
        source, data = aside / str(number), store.read(entry.object_id)
        if entry.mode == SYMLINK:
            source.symlink_to(os.fsdecode(data))
        else:
            source.write_bytes(data)
            source.chmod(stat.S_IMODE(entry.mode))
        lines.append(shlex.join(("mkdir", "-p", str(target.parent))))
        lines.append(shlex.join(("mv", "-f", str(source), str(target))) + " || exit")
    return "\n".join(lines)
