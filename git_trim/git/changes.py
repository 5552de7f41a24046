"""The files that differ between two commits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from git_trim.errors import TrimError
from git_trim.git.store import MAX_FILE_BYTES, Entry, Hunk, Store, hunks, split_lines

MAX_CHANGED_BYTES = 256 << 20
MAX_CHANGED_FILES = 20_000
MAX_CHANGED_LINES = 500_000
_LFS_POINTER = b"version https://git-lfs."


@dataclass(frozen=True, eq=False)
class FileChange:
    path: str  # In the tip, or in the base if the file was deleted.
    old_path: str
    old: Entry | None
    new: Entry | None
    # Lines are empty unless both sides are text.
    is_text: bool
    too_large: bool
    old_lines: list[bytes]
    new_lines: list[bytes]
    #: If every line ending was converted: the base's and the tip's. `old_lines` then has the tip's,
    #: so that the hunks show what else changed.
    endings: tuple[bytes, bytes] | None = None

    @cached_property
    def hunks(self) -> list[Hunk]:
        return hunks(b"".join(self.old_lines), b"".join(self.new_lines))

    @cached_property
    def lines(self) -> int:
        """How many lines git's own diff adds and deletes."""
        changed = self.hunks
        if self.endings:
            base = convert_endings(b"".join(self.old_lines), self.endings[0])
            changed = hunks(base, b"".join(self.new_lines))
        return sum(len(hunk.old) + len(hunk.new) for hunk in changed)

    def with_new_endings(self, text: bytes) -> bytes:
        """An earlier version, made comparable with `old_lines` and `new_lines`."""
        return convert_endings(text, self.endings[1]) if self.endings else text


def convert_endings(text: bytes, ending: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\n", ending)


def read_changes(store: Store, base: str, head: str) -> list[FileChange]:
    differences = store.differences(base, head)
    if len(differences) > MAX_CHANGED_FILES:
        raise _too_large(f"{MAX_CHANGED_FILES:,} files")
    old_entries = {path: old for path, old, _ in differences}
    new_entries = {path: new for path, _, new in differences}
    if _total_size(store, [*old_entries.values(), *new_entries.values()]) > MAX_CHANGED_BYTES:
        raise _too_large(f"{MAX_CHANGED_BYTES >> 20} MiB of files")
    origins = {}
    if None in old_entries.values() and None in new_entries.values():
        origins = rename_origins(store, base, head)
    moved = set(origins.values())
    changes = []
    lines = 0
    for path, new in new_entries.items():
        if path in moved:
            continue
        old_path = origins.get(path, path)
        change = _read(store, path, old_path, old_entries[old_path], new)
        changes.append(change)
        lines += change.lines
        if lines > MAX_CHANGED_LINES:
            raise _too_large(f"{MAX_CHANGED_LINES:,} lines")
    return changes


def _total_size(store: Store, entries: list[Entry | None]) -> int:
    return sum(store.size(entry.object_id) for entry in entries if entry and entry.is_file)


def rename_origins(store: Store, base: str, head: str) -> dict[str, str]:
    """The old path of each renamed file, by its new one."""
    fields = store.git.paths(
        "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", base, head
    )
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def _read(
    store: Store, path: str, old_path: str, old: Entry | None, new: Entry | None
) -> FileChange:
    unread = FileChange(path, old_path, old, new, False, False, [], [])
    if max(_total_size(store, [old]), _total_size(store, [new])) > MAX_FILE_BYTES:
        store.diff_as_binary(path)
        return replace(unread, too_large=True)
    if (old and not old.is_file) or (new and not new.is_file):
        return unread
    before = store.read(old.object_id) if old else b""
    after = store.read(new.object_id) if new else b""
    if any(b"\0" in text or text.startswith(_LFS_POINTER) for text in (before, after)):
        return unread
    endings = None
    old_ending, new_ending = _sole_ending(before), _sole_ending(after)
    if old_ending and new_ending and old_ending != new_ending:
        endings = old_ending, new_ending
        before = convert_endings(before, new_ending)
    old_lines, new_lines = split_lines(before), split_lines(after)
    return replace(unread, is_text=True, old_lines=old_lines, new_lines=new_lines, endings=endings)


def _sole_ending(text: bytes) -> bytes | None:
    """The ending that all its lines have, if they have the same."""
    if b"\n" not in text:
        return None
    if b"\r" not in text:
        return b"\n"
    if text.count(b"\r\n") == text.count(b"\r") == text.count(b"\n"):
        return b"\r\n"
    return None


def _too_large(limit: str) -> TrimError:
    return TrimError(
        f"The range changes more than {limit}, the most that git trim reads.",
        "Check that the base is the right one, or trim a shorter range.",
    )
