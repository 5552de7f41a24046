"""Reading uncommitted files and index entries byte for byte, and working out their new state."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable

from git_trim.deliver.edits import merged
from git_trim.git.store import EXECUTABLE, FILE, SYMLINK, Entry, Store, split_lines

#: By path. On disk, the mode is the file's own and the object holds its unfiltered bytes.
Entries = dict[str, Entry | None]


def on_disk(store: Store, paths: Iterable[str]) -> Entries:
    entries: Entries = {}
    for path in paths:
        file = store.repository.root / path
        if file.is_symlink():
            entries[path] = Entry(SYMLINK, store.write_blob(os.fsencode(os.readlink(file))))
        elif file.is_file():
            entries[path] = Entry(file.stat().st_mode, store.write_blob(file.read_bytes()))
        else:
            entries[path] = None
    return entries


def in_index(store: Store, paths: Iterable[str]) -> Entries:
    entries: Entries = dict.fromkeys(paths)
    if not entries:
        return entries
    for record in store.repository.git.paths("ls-files", "-z", "--stage"):
        facts, _, path = record.partition("\t")
        if path in entries:
            mode, object_id, _ = facts.split()
            entries[path] = Entry(int(mode, 8), object_id)
    return entries


def as_git_stores(store: Store, path: str, raw: Entry | None) -> Entry | None:
    """A file on disk after git's filters."""
    if raw is None or raw.mode == SYMLINK:
        return raw
    data = store.read(raw.object_id)
    object_id = store.git.text("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
    return Entry(EXECUTABLE if raw.mode & stat.S_IXUSR else FILE, object_id)


def as_git_writes(
    store: Store, path: str, entry: Entry | None, present: Entry | None
) -> Entry | None:
    """A stored file as it should lie on disk, with the present file's permissions if it has any."""
    if entry is None or not entry.is_file:
        return entry
    mode = present.mode if present and present.mode != SYMLINK else FILE
    if entry.mode == EXECUTABLE and not mode & stat.S_IXUSR:
        mode |= (mode & 0o444) >> 2  # Whoever may read it may run it.
    elif entry.mode != EXECUTABLE and mode & stat.S_IXUSR:
        mode &= ~0o111
    data = store.git.run("cat-file", "--filters", f"--path={path}", entry.object_id)
    return Entry(mode, store.write_blob(data))


def merged_file(
    store: Store, base: Entry | None, ours: Entry | None, theirs: Entry | None
) -> Entry | None:
    """With both sides' changes; None if they clash, or if any side is not text."""
    if not (base and ours and theirs and base.is_file and ours.is_file and theirs.is_file):
        return None
    texts = [store.read(entry.object_id) for entry in (base, ours, theirs)]
    if any(b"\0" in text for text in texts):
        return None
    lines = merged(*map(split_lines, texts))
    if lines is None:
        return None
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    return Entry(mode, store.write_blob(b"".join(lines)))
