"""A change, once it is cut: its pieces, their needs, and the tree that lacks any of them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cached_property, lru_cache

from git_trim.change.comments import described_code
from git_trim.change.content import content_without, orphaned_blanks
from git_trim.change.model import CutFile, Kind, LineRange, Piece, numbers
from git_trim.change.name_needs import NameNeeds
from git_trim.change.needs import Need, Needs, leaves_with
from git_trim.change.picked import is_telling
from git_trim.change.signature_needs import argument_needs, signature_needs
from git_trim.change.structure_needs import cautious_needs, level_needs, strict_needs
from git_trim.git.changes import convert_endings
from git_trim.git.store import Entry, Store
from git_trim.languages import syntax_errors

#: The added lines and the deleted ones, counted from 1.
ShownLines = tuple[tuple[int, ...], tuple[int, ...]]


class Change:
    def __init__(self, store: Store, head: str, files: Sequence[CutFile]) -> None:
        self._store = store
        self._head = head
        self.files = files
        self.pieces = [piece for file in files for piece in file.pieces]
        self._by_path = {file.change.path: file for file in files}
        # Most files are the same from one candidate to the next.
        size = 2 * len(files) + 64
        self._edits = lru_cache(size)(self._edits_for)
        self._parses = lru_cache(size)(self._parses_without)
        self._tolerated_errors = lru_cache(None)(_errors_before)

    def file(self, path: str) -> CutFile | None:
        return self._by_path.get(path)

    def find(self, wanted_id: str) -> list[Piece]:
        """The piece with this id, or all those of the file with it."""
        return list(self._by_id.get(wanted_id, ()))

    @cached_property
    def _by_id(self) -> dict[str, list[Piece]]:
        by_id = {file.id: file.pieces for file in self.files}
        return by_id | {piece.id: [piece] for piece in self.pieces}

    def select(self, lines: LineRange) -> list[Piece]:
        """The pieces that add these lines.

        A closing bracket or a blank line does not name the piece that it belongs to: ranges are
        often a line off, and a diff may credit such a line to either of two functions.
        """
        file = self.file(lines.path)
        if not file:
            return []
        if not file.adders:
            return [piece for piece in file.pieces if piece.kind is Kind.FILE]
        found: dict[Piece, None] = {}
        for line in range(max(lines.first - 1, 0), min(lines.last, len(file.text))):
            piece = file.adders.get(line)
            if not piece or piece in found:
                continue
            if is_telling(file.text[line]) or not any(
                is_telling(file.text[other]) for other in piece.added
            ):
                found[piece] = None
        return list(found)

    @cached_property
    def described(self) -> dict[Piece, list[Piece]]:
        """The comments and docstrings that are about changed code, each with that code."""
        return {comment: code for file in self.files for comment, code in described_code(file)}

    @cached_property
    def choice_needs(self) -> Needs:
        """Only what must go along, for a finding or a choice."""
        return Needs(self._strict_needs())

    def _strict_needs(self) -> Iterator[Need]:
        yield from strict_needs(self.files)
        yield from self._name_needs.strict()
        yield from argument_needs(self.files)
        for comment, code in self.described.items():
            yield leaves_with(numbers(code), [comment.number])._replace(is_tidying=True)

    def search_needs(
        self,
        loose: Collection[Piece],
        level: str,
        fixed: Collection[Piece] = (),
        scratch: Collection[str] = (),
    ) -> Needs:
        """Those, and the cautious ones for a search, which nobody has read the pieces for.

        `loose` pieces belong to nothing around them. `fixed` ones are left out of a level's
        groups. Files in `scratch` use nothing, as they are dropped whatever they name.
        """

        def needs() -> Iterator[Need]:
            yield from strict_needs(self.files, loose)
            yield from cautious_needs(self.files, loose)
            yield from self._name_needs.cautious(scratch)
            yield from argument_needs(self.files)
            yield from signature_needs(self.files)
            yield from level_needs(self.files, level, fixed)
            for comment, code in self.described.items():
                yield leaves_with(numbers(code), [comment.number])

        return Needs(needs())

    @cached_property
    def _name_needs(self) -> NameNeeds:
        return NameNeeds(self.files)

    def tree(self, removed: Iterable[int]) -> str:
        edits: dict[str, Entry | None] = {}
        for file, pieces in self._by_file(removed).items():
            for path, entry in self._edits(file, pieces):
                # One file may leave a path that another comes back to.
                edits[path] = entry or edits.get(path)
        return self._store.edit_tree(self._head, edits)

    def parses(self, removed: Iterable[int]) -> bool:
        """Whether no file gains a syntax error."""
        return all(self._parses(file, pieces) for file, pieces in self._by_file(removed).items())

    def shown_lines(self, removed: Iterable[int]) -> dict[Piece, ShownLines]:
        """For reports: every changed line, counted with one piece that shares its fate."""
        gone = self._by_file(removed)
        shown = {}
        for file in self.files:
            blanks = _blanks_by_piece(file, gone.get(file, frozenset()))
            for piece in file.pieces:
                added, deleted = _converted_lines(piece)
                added.update(piece.added, blanks.get(piece, ()))
                deleted.update(piece.deleted)
                shown[piece] = (_from_one(added), _from_one(deleted))
        return shown

    def _by_file(self, removed: Iterable[int]) -> dict[CutFile, frozenset[Piece]]:
        grouped: dict[CutFile, list[Piece]] = {}
        for number in removed:
            piece = self.pieces[number]
            grouped.setdefault(piece.file, []).append(piece)
        return {file: frozenset(pieces) for file, pieces in grouped.items()}

    def _edits_for(
        self, file: CutFile, removed: frozenset[Piece]
    ) -> list[tuple[str, Entry | None]]:
        change = file.change
        if len(removed) == len(file.pieces):
            return [(change.path, None), (change.old_path, change.old)]
        assert change.new
        kinds = {piece.kind for piece in removed}
        mode = change.new.mode
        if change.old and Kind.MODE in kinds:
            mode = change.old.mode
        content = content_without(file, removed)
        if change.endings and Kind.ENDINGS in kinds:
            content = convert_endings(content, change.endings[0])
        entry = Entry(mode, self._store.write_blob(content))
        if Kind.RENAME in kinds:
            return [(change.path, None), (change.old_path, entry)]
        return [(change.path, entry)]

    def _parses_without(self, file: CutFile, removed: frozenset[Piece]) -> bool:
        if len(removed) == len(file.pieces):
            return True
        errors = syntax_errors(file.change.path, content_without(file, removed))
        return errors == 0 or errors <= self._tolerated_errors(file)


def _errors_before(file: CutFile) -> int:
    change = file.change
    versions = [change.new_lines] if file.is_new else [change.old_lines, change.new_lines]
    return max(syntax_errors(change.path, b"".join(lines)) for lines in versions)


def _blanks_by_piece(file: CutFile, removed: Set[Piece]) -> dict[Piece, list[int]]:
    """Each blank line counts with the next piece that shares its fate, or else the last."""
    orphaned = orphaned_blanks(file, removed)
    going = sorted(line for line, piece in file.adders.items() if piece in removed)
    staying = sorted(line for line, piece in file.adders.items() if piece not in removed)
    found: dict[Piece, list[int]] = {}
    for blank in file.spacing:
        lines = (going if blank in orphaned else staying) or going or staying
        at = bisect_left(lines, blank)
        nearest = min(reversed(lines[max(at - 1, 0) : at + 1]), key=lambda line: abs(line - blank))
        found.setdefault(file.adders[nearest], []).append(blank)
    return found


def _converted_lines(piece: Piece) -> tuple[set[int], set[int]]:
    """A conversion of line endings is shown on all the lines that no other piece has."""
    file, change = piece.file, piece.file.change
    if not change.endings or piece.kind not in (Kind.ENDINGS, Kind.FILE):
        return set(), set()
    added = {line for line, text in enumerate(change.new_lines) if text.endswith(b"\n")}
    deleted = {line for line, text in enumerate(change.old_lines) if text.endswith(b"\n")}
    return added.difference(file.adders, file.spacing), deleted.difference(file.deleters)


def _from_one(lines: set[int]) -> tuple[int, ...]:
    return tuple(line + 1 for line in sorted(lines))
