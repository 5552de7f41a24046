"""The diff of what goes, cut up so that each entry of a report can show its own part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from git_trim.diffs import FileDiff, Line, read_diff
from git_trim.report.sections import by_path
from git_trim.result import PieceResult


class ExcerptLine(NamedTuple):
    path: str
    sign: str  # "-" for a line that goes, "+" for one of the base that comes back, or " ".
    number: int  # In the tip. A line that comes back has the number of the line after it.
    text: str


class Edit(NamedTuple):
    """Lines `first` to `last` of the tip become `texts`. To insert, `last` is `first` - 1."""

    first: int
    last: int
    texts: list[str]


class BranchLines:
    """The lines of the tip and of the base that the branch's own diff shows."""

    def __init__(self, original_patch: bytes) -> None:
        self._files: dict[str, list[FileDiff]] = {}
        for file in read_diff(original_patch):
            self._files.setdefault(file.path, []).append(file)
        self._numbered: dict[str, tuple[dict[int, Line], dict[int, Line]]] = {}

    def files(self, path: str) -> list[FileDiff]:
        """One file, or two where a link and a plain file change places."""
        return self._files.get(path, [])

    def excerpt(self, pieces: Sequence[PieceResult], context: int = 0) -> list[ExcerptLine]:
        """What taking the pieces out does to the tip."""
        lines = []
        for path, own in by_path(pieces).items():
            lines += self._excerpt_of_file(path, own, context)
        return lines

    def tip(self, path: str) -> dict[int, Line]:
        return self._sides(path)[1]

    def _excerpt_of_file(
        self, path: str, pieces: list[PieceResult], context: int
    ) -> list[ExcerptLine]:
        base, tip = self._sides(path)
        lines = []
        going: set[int] = set()
        for piece in pieces:
            going.update(piece.added)
            for number in filter(base.__contains__, piece.deleted):
                place = max(piece.added) + 1 if piece.added else base[number].new
                lines.append(ExcerptLine(path, "+", place, base[number].text))
        near: set[int] = set()
        for number in going.union(line.number for line in lines):
            near.update(range(number - context, number + context + 1))
        for number in near & tip.keys():
            if number in going:
                lines.append(ExcerptLine(path, "-", number, tip[number].text))
            elif context:
                lines.append(ExcerptLine(path, " ", number, tip[number].text))
        return sorted(lines, key=lambda line: line.number)

    def _sides(self, path: str) -> tuple[dict[int, Line], dict[int, Line]]:
        if path not in self._numbered:
            hunks = [hunk for file in self.files(path) for hunk in file.hunks]
            lines = [line for hunk in hunks for line in hunk.lines]
            base = {line.old: line for line in lines if line.sign in " -"}
            tip = {line.new: line for line in lines if line.sign in " +"}
            self._numbered[path] = base, tip
        return self._numbered[path]


def line_edits(file: FileDiff) -> list[Edit] | None:
    """What a patch on the tip does to one file, or None if it changes more than whole lines."""
    index_line = file.header.partition("\nindex ")[2].partition("\n")[0]
    is_plain_file = index_line.endswith((" 100644", " 100755"))  # A new mode is not on that line.
    if not is_plain_file or file.old_path != file.path or not file.hunks:
        return None
    edits = []
    for run in _changed_runs(file):
        signs = [line.sign for line in run]
        if signs == ["\\"]:
            continue  # After a line of context, "no newline at end of file" is only a remark.
        if "\\" in signs:
            return None
        texts = [line.text for line in run if line.sign == "+"]
        edits.append(Edit(run[0].old, run[0].old + signs.count("-") - 1, texts))
    return edits


def _changed_runs(file: FileDiff) -> Iterator[list[Line]]:
    for hunk in file.hunks:
        for is_changed, run in groupby(hunk.lines, lambda line: line.sign != " "):
            if is_changed:
                yield list(run)
