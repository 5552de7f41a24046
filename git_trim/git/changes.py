"""The files that differ between two commits."""

from __future__ import annotations

from dataclasses import dataclass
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
    versions = (side for _, *sides in differences for side in sides if side and side.is_file)
    if sum(store.size(version.object_id) for version in versions) > MAX_CHANGED_BYTES:
        raise _too_large(f"{MAX_CHANGED_BYTES >> 20} MiB of files")
    old_entries = {path: old for path, old, _ in differences}
    moves_possible = any(not d[1] for d in differences) and any(not d[2] for d in differences)
    origins = rename_origins(store, base, head) if moves_possible else {}
    moved = set(origins.values())
    changes, lines = [], 0
    for path, _, new in differences:
        if path not in moved:
            old_path = origins.get(path, path)
            changes.append(_read(store, path, old_path, old_entries[old_path], new))
            if (lines := lines + changes[-1].lines) > MAX_CHANGED_LINES:
                raise _too_large(f"{MAX_CHANGED_LINES:,} lines")
    return changes


def rename_origins(store: Store, base: str, head: str) -> dict[str, str]:
    fields = store.git.paths(
        "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", base, head
    )
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def _read(
    store: Store, path: str, old_path: str, old: Entry | None, new: Entry | None
) -> FileChange:
    sides = [side for side in (old, new) if side]
    too_large = any(s.is_file and store.size(s.object_id) > MAX_FILE_BYTES for s in sides)
    if too_large:
        store.diff_as_binary(path)
    elif all(side.is_file for side in sides):
        texts = [store.read(side.object_id) if side else b"" for side in (old, new)]
        if not any(b"\0" in text or text.startswith(_LFS_POINTER) for text in texts):
            endings = _conversion(*texts)
            before = convert_endings(texts[0], endings[1]) if endings else texts[0]
            lines = split_lines(before), split_lines(texts[1])
            return FileChange(path, old_path, old, new, True, False, *lines, endings)
    return FileChange(path, old_path, old, new, False, too_large, [], [])


def _conversion(old: bytes, new: bytes) -> tuple[bytes, bytes] | None:
    before, after = _sole_ending(old), _sole_ending(new)
    return (before, after) if before and after and before != after else None


def _sole_ending(text: bytes) -> bytes | None:
    if b"\r" not in text:
        return b"\n" if b"\n" in text else None
    return b"\r\n" if text.count(b"\r\n") == text.count(b"\r") == text.count(b"\n") else None


def _too_large(limit: str) -> TrimError:
    return TrimError(
        f"The range changes more than {limit}, the most that git trim reads.",
        "Check that the base is the right one, or trim a shorter range.",
    )
