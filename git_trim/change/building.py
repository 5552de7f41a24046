"""Building the tree that lacks a given set of pieces."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import lru_cache

from git_trim.change.model import CutFile, Kind, Piece, Spacer
from git_trim.git.changes import convert_endings
from git_trim.git.store import Entry, Store
from git_trim.languages.parsing import syntax_errors


def is_gone(spacer: Spacer, removed: Set[Piece]) -> bool:
    return any(all(piece in removed for piece in hosts) for hosts in spacer.hosts)


def content_without(file: CutFile, removed: Set[Piece]) -> bytes:
    """The tip's text, with the removed pieces as they were in the base."""
    change = file.change
    dropped = {line for piece in removed for line in piece.added}
    dropped.update(n for spacer in file.spacers if is_gone(spacer, removed) for n in spacer.lines)
    restored: dict[int, list[bytes]] = {}
    for line in sorted(line for piece in removed for line in piece.deleted):
        restored.setdefault(file.anchors[line], []).append(change.old_lines[line])
    lines: list[bytes] = []
    copied = 0
    for position in sorted(dropped | restored.keys()):
        lines += change.new_lines[copied:position]
        lines += restored.get(position, ())
        copied = position + (position in dropped)
    lines += change.new_lines[copied:]
    # The last line of either version may lack its ending, and may no longer be last.
    for last in (*change.old_lines[-1:], *change.new_lines[-1:]):
        if not last.endswith(b"\n") and last in lines[:-1]:
            usual = b"\r\n" if lines[0].endswith(b"\r\n") else b"\n"
            lines[lines.index(last)] += change.endings[1] if change.endings else usual
    return b"".join(lines)


class Change:
    def __init__(self, store: Store, head: str, files: Sequence[CutFile]) -> None:
        self._store = store
        self._head = head
        self.files = files
        self.pieces = [piece for file in files for piece in file.pieces]
        size = 2 * len(files) + 64
        self._edits = lru_cache(size)(self._edits_for)
        self._parses = lru_cache(size)(self._parses_without)
        self._tolerated_errors = lru_cache(None)(self._errors_before)

    def tree(self, removed: Iterable[int]) -> str:
        edits: dict[str, Entry | None] = {}
        for file, pieces in self._by_file(removed):
            for path, entry in self._edits(file, pieces):
                edits[path] = entry or edits.get(path)
        return self._store.edit_tree(self._head, edits)

    def parses(self, removed: Iterable[int]) -> bool:
        return all(self._parses(file, pieces) for file, pieces in self._by_file(removed))

    def _by_file(self, removed: Iterable[int]) -> list[tuple[CutFile, frozenset[Piece]]]:
        grouped: dict[CutFile, list[Piece]] = {}
        for number in removed:
            piece = self.pieces[number]
            grouped.setdefault(piece.file, []).append(piece)
        return [(file, frozenset(pieces)) for file, pieces in grouped.items()]

    def _edits_for(
        self, file: CutFile, removed: frozenset[Piece]
    ) -> list[tuple[str, Entry | None]]:
        change = file.change
        if len(removed) == len(file.pieces):
            return [(change.path, None), (change.old_path, change.old)]
        assert change.new
        kinds = {piece.kind for piece in removed}
        mode = change.old.mode if change.old and Kind.MODE in kinds else change.new.mode
        content = content_without(file, removed)
        if change.endings and Kind.ENDINGS in kinds:
            content = convert_endings(content, change.endings[0])
        entry = Entry(mode, self._store.write_blob(content))
        if Kind.RENAME in kinds:
            return [(change.path, None), (change.old_path, entry)]
        return [(change.path, entry)]

    def _parses_without(self, file: CutFile, removed: frozenset[Piece]) -> bool:
        if not file.new or len(removed) == len(file.pieces):
            return True
        errors = syntax_errors(file.new.language, content_without(file, removed))
        return not errors or errors <= self._tolerated_errors(file)

    @staticmethod
    def _errors_before(file: CutFile) -> int:
        assert file.new
        versions = file.change.old_lines, file.change.new_lines
        return max(syntax_errors(file.new.language, b"".join(lines)) for lines in versions)
