"""One file's text without some of its pieces.

Added blank lines are settled last, by what ends up around them, so that a removal leaves neither
a gap nor a crush. The aim is that a formatter which accepts the tip accepts the result.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Set
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece
from git_trim.languages.nodes import decode

_CLOSER = re.compile(rb"\s*([)\]}]|</)")


class _Row(NamedTuple):
    text: bytes
    line: int | None  # In the tip. None for a line of the base that comes back.
    is_dropped: bool = False

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


def content_without(file: CutFile, removed: Set[Piece]) -> bytes:
    """The tip's text, with the removed pieces as they were in the base."""
    rows = _rows(file, removed)
    orphaned = set(_orphaned_blanks(file, rows))
    lines = [row.text for row in rows if not row.is_dropped and row.line not in orphaned]
    # The last line of either version may lack its ending, and may no longer be last.
    for at, line in enumerate(lines[:-1]):
        if not line.endswith(b"\n"):
            lines[at] += _usual_ending(file, lines[0])
    return b"".join(lines)


def orphaned_blanks(file: CutFile, removed: Set[Piece]) -> set[int]:
    """The lines of `file.spacing` that go with the removed pieces."""
    if not file.spacing or not removed:
        return set()
    return set(_orphaned_blanks(file, _rows(file, removed)))


def _usual_ending(file: CutFile, first_line: bytes) -> bytes:
    if file.change.endings:
        return file.change.endings[1]
    return b"\r\n" if first_line.endswith(b"\r\n") else b"\n"


def _rows(file: CutFile, removed: Set[Piece]) -> list[_Row]:
    """Every line of the tip, and among them those of the base that come back."""
    change = file.change
    dropped = {line for piece in removed for line in piece.added}
    restored: dict[int, list[_Row]] = {}
    for line in sorted(line for piece in removed for line in piece.deleted):
        restored.setdefault(file.anchors[line], []).append(_Row(change.old_lines[line], None))
    dedents: Counter[int] = Counter()
    for piece in removed:
        dedents.update(piece.unwraps)
    rows = []
    for line, text in enumerate(change.new_lines):
        if line in restored:
            rows += restored[line]
        if line in dedents:
            text = text[: dedents[line]].lstrip(b" \t") + text[dedents[line] :]
        rows.append(_Row(text, line, line in dropped))
    return rows + restored.get(len(change.new_lines), [])


def _orphaned_blanks(file: CutFile, rows: list[_Row]) -> Iterator[int]:
    """A gap is what lies between two lines that stay: blank lines, and dropped ones."""
    above = None
    gap: list[_Row] = []
    for row in [*rows, None]:
        if row and (row.is_dropped or not row.text.strip()):
            gap.append(row)
            continue
        spacing = [blank.line for blank in gap if blank.line in file.spacing]
        if spacing:
            blanks = [blank for blank in gap if not blank.is_dropped]
            surplus = len(blanks) - _blanks_wanted(file, above, gap, row)
            yield from (line for line in spacing[: max(surplus, 0)] if line is not None)
        above, gap = row, []


def _blanks_wanted(file: CutFile, above: _Row | None, gap: list[_Row], below: _Row | None) -> int:
    """The space that was after the line above, or before the line below, whichever matters."""
    rows = [row for row in (above, *gap, below) if row]
    if not any(row.is_dropped or row.line is None for row in rows):
        return len(gap)
    if not above or not below:
        return 0
    if above.line not in file.adders and below.line not in file.adders:
        return 0  # Both are the base's, and so is the space between them.
    runs = _blank_runs([*gap, below])
    if len(runs) == 1:
        return runs[0][0]
    shallowest = min(row.indent for _, row in runs[:-1])
    if below.indent < shallowest or _CLOSER.match(below.text):
        wanted = runs[-1][0]  # What went was the end of a block.
    elif below.indent > above.indent:
        wanted = runs[0][0]  # What went was the start of one.
    else:
        wanted = max(length for length, row in runs if row.indent <= below.indent)
    if not file.new:
        return wanted
    return file.new.language.blank_lines_between(decode(above.text), decode(below.text), wanted)


def _blank_runs(rows: list[_Row]) -> list[tuple[int, _Row]]:
    """Each line that is not blank, after the number of the tip's blank lines just above it."""
    runs = []
    length = 0
    for row in rows:
        if row.text.strip():
            runs.append((length, row))
            length = 0
        elif row.line is not None and not row.is_dropped:
            length += 1
    return runs
