"""Splitting pieces, so that they end where someone's picks do.

A part that is split off can go by itself. What is left of the piece cannot go without it. Where
no part fits the picks, nothing is split, and the whole piece is what they name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from git_trim.change.alignment import pair_lines
from git_trim.change.model import CutFile, Kind, Piece
from git_trim.change.parts import Part, parts_by_line
from git_trim.change.picked import is_telling
from git_trim.change.signature_needs import arguments_for, parameters_at
from git_trim.languages.base import Role
from git_trim.languages.formats import format_of
from git_trim.languages.nodes import decode
from git_trim.languages.outline import Outline, Statement

_NOT_LAYOUT = re.compile(r"[^\s,]")
_MOST_LINES_RESPREAD = 15


def split_imports(file: CutFile) -> None:
    """Each line of a list of imports is always a piece, as each has its own users."""
    splitter = _Splitter(file)
    for piece in list(file.pieces):
        if len(piece.added) > 1 and piece.is_import:
            for line in piece.added_code[1:]:
                splitter.split_around(line)
    splitter.finish()


def split_at_picks(runs: Mapping[CutFile, Sequence[range]]) -> None:
    """`runs` are each file's picked lines. What will have to go along is split off too."""
    splitters = {file: _Splitter(file) for file in runs if file.adders}
    picked = {}
    for file, splitter in splitters.items():
        # Longer runs first, so that a run inside another splits the other's part.
        for run in sorted(runs[file], key=len, reverse=True):
            splitter.split_at(run)
        if runs[file] and file.new:
            picked[file] = {line for run in runs[file] for line in run if line in file.adders}
    if picked:
        files = list(splitters)
        for file, line in _arguments(picked, files):
            splitters[file].split_around(line, may_be_positional=True)
        for file, line in [*_emptied_headers(picked), *_uses(picked, files)]:
            splitters[file].split_around(line)
    for splitter in splitters.values():
        splitter.finish()


def _emptied_headers(picked: Mapping[CutFile, set[int]]) -> Iterator[tuple[CutFile, int]]:
    for file, lines in picked.items():
        assert file.new
        statements = filter(None, map(file.new.statement_starting, sorted(lines)))
        for block in dict.fromkeys(statement.block for statement in statements):
            if block and lines.issuperset(block.starts):
                yield file, block.header


def _uses(
    picked: Mapping[CutFile, set[int]], files: list[CutFile]
) -> Iterator[tuple[CutFile, int]]:
    """The lines that may use a name which the picked lines define."""
    defined: dict[CutFile, set[str]] = {file: set() for file in files}
    shared = set()
    for file, lines in picked.items():
        assert file.new
        for binding in file.new.names.bindings + file.new.names.fields:
            if binding.line in lines:
                defined[file].add(binding.name)
                if not binding.scope and binding.role is not Role.IMPORT:
                    shared.add(binding.name)
    for file in files:
        if not file.new:
            continue
        for name in sorted(defined[file] | (shared & file.new.words)):
            for use in file.new.names.uses.get(name, ()):
                if use.line not in picked.get(file, ()):
                    yield file, use.line


def _arguments(
    picked: Mapping[CutFile, set[int]], files: list[CutFile]
) -> Iterator[tuple[CutFile, int]]:
    """The lines that pass a value for a picked parameter, of a function that stays."""
    for file, lines in picked.items():
        assert file.new
        functions = dict.fromkeys(file.new.scopes.functions[line] for line in sorted(lines))
        for function in filter(None, functions):
            if function.start in lines and function.start not in file.partners:
                continue
            for parameter in parameters_at(file.new, function.start):
                if parameter.line in lines:
                    yield from arguments_for(parameter, file, files)


class _Splitter:
    """Parts are noted in `file.adders` as they are found; `finish` brings the rest up to date."""

    def __init__(self, file: CutFile) -> None:
        self._file = file
        self._parts: dict[Statement, dict[int, list[Part]]] = {}
        self._sizes: dict[Piece, int] = {}  # How many lines are left of a piece that was split.
        self._split_off: dict[Piece, list[Piece]] = {}  # By the piece that was first cut.
        self._paired: set[Piece] = set()

    def split_at(self, run: range) -> None:
        file = self._file
        picked: dict[Piece, list[int]] = {}
        for line in run:
            if line in file.adders:
                picked.setdefault(file.adders[line], []).append(line)
        for piece, lines in picked.items():
            if not file.new:
                self._split_text(piece, lines)
            elif not self._is_all_in(piece, run):
                self._split_code(piece, lines, file.new)

    def split_around(self, line: int, may_be_positional: bool = False) -> None:
        """Split off the smallest part that holds the line, if there is one."""
        piece, new = self._file.adders.get(line), self._file.new
        if piece and new and len(piece.added) > 1:
            lines = self._smallest_part(line, new, may_be_positional)
            if lines:
                self._split(piece, lines)

    def _is_all_in(self, piece: Piece, run: range) -> bool:
        adders, text = self._file.adders, self._file.text
        outside = (line for line in piece.added if line not in run and adders[line] is piece)
        return not any(is_telling(text[line]) for line in outside)

    def _split_code(self, piece: Piece, picked: list[int], new: Outline) -> None:
        lines: set[int] = set()
        for line in picked:
            if line in lines or not is_telling(new.text[line]):
                continue
            if self._is_free_text(line, new):
                lines.add(line)
                continue
            part = self._smallest_part(line, new, may_be_positional=True)
            if not part:
                return
            lines.update(part)
        if self._leaves_only_layout(piece, lines):
            return
        for run in self._runs(sorted(lines)):
            if self._is_free_text(run[0], new):
                run = self._with_a_separator(piece, run, new)
            self._split(piece, run)

    def _leaves_only_layout(self, piece: Piece, going: set[int]) -> bool:
        """As when a docstring or a call was spread over lines only to make room for them."""
        old, text = self._file.old, self._file.text
        if not old or not piece.deleted or len(piece.added) - len(going) > _MOST_LINES_RESPREAD:
            return False
        left = "".join(text[line] for line in piece.added if line not in going)
        return _NOT_LAYOUT.findall(left) == _NOT_LAYOUT.findall(old.source(piece.deleted))

    def _is_free_text(self, line: int, new: Outline) -> bool:
        """Whether it is a line of a comment or a string that neither opens nor closes it."""
        around = new.comment_lines.get(line) or new.string_lines.get(line)
        if not around:
            return False
        return len(around) == 1 or around[0] < line < around[-1]

    def _runs(self, lines: list[int]) -> list[range]:
        """Lines that say nothing do not end a run."""
        runs: list[range] = []
        for line in lines:
            start = line
            if runs and all(map(self._is_separator, range(runs[-1].stop, line))):
                start = runs.pop().start
            runs.append(range(start, line + 1))
        return runs

    def _is_separator(self, line: int) -> bool:
        """A blank line, or a line of a comment or a string that has no words."""
        new, text = self._file.new, self._file.text[line]
        if not text.strip():
            return True
        return new is not None and self._is_free_text(line, new) and not is_telling(text)

    def _with_a_separator(self, piece: Piece, run: range, new: Outline) -> range:
        """A paragraph takes one of the empty lines around it, or two would be left in a row."""
        adders = self._file.adders
        above, below = run.start - 1, run.stop

        def is_own_separator(line: int) -> bool:
            return adders.get(line) is piece and self._is_separator(line)

        def has_more_text(line: int) -> bool:
            is_text = line in new.comments or line in new.string_lines or line in new.docstrings
            return is_text and is_telling(new.text[line])

        while is_own_separator(above) and not has_more_text(below):
            above -= 1
        while above == run.start - 1 and is_own_separator(below) and not has_more_text(above):
            below += 1
        return range(above + 1, below)

    def _smallest_part(self, line: int, new: Outline, may_be_positional: bool) -> range | None:
        statement = new.owners.get(line)
        if not statement:
            return None
        if statement not in self._parts:
            self._parts[statement] = parts_by_line(new, statement)
        for lines, is_positional in self._parts[statement].get(line, ()):
            if is_positional and not may_be_positional:
                continue
            if all(at in self._file.adders for at in lines if new.is_code(at)):
                return lines
        if line > statement.lines.start and self._is_an_edit_in_place(line):
            return range(line, line + 1)
        return None

    def _is_an_edit_in_place(self, line: int) -> bool:
        """Whether the line can go back to what it was, whatever happens to those around it."""
        before = self._file.partners.get(line)
        if before is None:
            return False
        return _frame(decode(self._file.change.old_lines[before])) == _frame(self._file.text[line])

    def _split_text(self, piece: Piece, picked: list[int]) -> None:
        file = self._file
        self._pair_text(piece)
        text_format = format_of(file.change.path)
        lines: set[int] = set()
        for line in picked:
            if line not in lines:
                extent = text_format.extent(file.text, line)
                lines.update(extent if line not in file.partners else [line])
        above = min(lines) - 1
        while file.adders.get(above) is piece and text_format.is_emptied(file.text, above, lines):
            lines.add(above)
            above -= 1
        for run in self._runs(sorted(lines)):
            self._split(piece, run)

    def _pair_text(self, piece: Piece) -> None:
        """Unparsed lines are paired with the base's only now, as it is seldom wanted."""
        file, whole = self._file, piece.whole
        if whole in self._paired or not whole.deleted:
            return
        self._paired.add(whole)
        old = [(decode(file.change.old_lines[line]), "") for line in whole.deleted]
        new = [(file.text[line], "") for line in whole.added]
        pairs = {whole.deleted[i]: whole.added[j] for i, j in pair_lines(old, new)}
        place = file.anchors[whole.deleted[0]]
        for line in whole.deleted:
            file.anchors[line] = pairs.get(line, place)
            if line in pairs:
                file.partners[pairs[line]] = line
                place = pairs[line] + 1

    def _split(self, piece: Piece, run: range) -> None:
        file = self._file
        added = [line for line in run if file.adders.get(line) is piece]
        if not added or not self._may_leave_a_wrapper(piece, run):
            return
        if self._only_gained_a_comma(added[0] - 1, piece) and not _has_comma(file.text[added[-1]]):
            added.insert(0, added[0] - 1)
        deleted = []
        for line in added:
            before = file.partners.get(line)
            if before is None or file.deleters[before] is not piece:
                continue
            if not file.new or self._is_an_edit_in_place(line) or file.new.is_prose(line):
                deleted.append(before)
            elif file.change.old_lines[before].strip() == file.change.new_lines[line].strip():
                return  # It is the base's own line, which only the whole piece can put back.
        left = self._sizes.get(piece, len(piece.added)) - len(added)
        if left == 0:
            return
        self._sizes[piece] = left
        part = Piece(file, Kind.LINES, added, deleted, part_of=piece)
        file.add(part)
        self._split_off.setdefault(piece.whole, []).append(part)

    def _may_leave_a_wrapper(self, piece: Piece, run: range) -> bool:
        """Only a handler can be split from a `try`, and only if another clause is left."""
        if not piece.unwraps:
            return True
        if any(line in piece.unwraps for line in run):
            return False
        adders, text = self._file.adders, self._file.text
        others = [line for line in piece.added[1:] if line not in run and adders[line] is piece]
        return any(is_telling(text[line]) for line in others)

    def _only_gained_a_comma(self, line: int, piece: Piece) -> bool:
        """As a list's last entry does, in JSON, when another is put after it."""
        file = self._file
        if file.adders.get(line) is not piece or line not in file.partners:
            return False
        before = file.change.old_lines[file.partners[line]]
        return before.strip() + b"," == file.change.new_lines[line].strip()

    def finish(self) -> None:
        file = self._file
        for piece in self._sizes:
            piece.shrink()
        for edit in file.edits if self._split_off else []:
            edit += [part for piece in edit for part in self._split_off.get(piece, ())]


def _has_comma(line: str) -> bool:
    return line.rstrip().endswith(",")


def _frame(line: str) -> list[int]:
    """A line's indentation, and how many brackets of each kind it leaves open."""
    frame = [len(line) - len(line.lstrip())]
    for opener, closer in zip("([{", ")]}", strict=True):
        frame.append(line.count(opener) - line.count(closer))
    return frame
