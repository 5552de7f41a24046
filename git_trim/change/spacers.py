"""Whom added blank lines belong to, so that a removal leaves neither a gap nor a crush."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from git_trim.change.model import CutFile, Piece, Spacer
from git_trim.languages.outline import Outline

# Further into a hunk, something above is taken to stay. This keeps long files linear.
_MOST_PIECES_WATCHED = 8


def find_spacers(file: CutFile, new: Outline, hunk: range, pieces: list[Piece]) -> Iterator[Spacer]:
    """`pieces` are those that add lines in `hunk`. Its lines that no piece adds are blank."""
    runs = [list(run) for _, run in groupby(hunk, file.adders.__contains__)]
    if len(runs) < 2:
        return
    opens_blank, closes_blank = hunk[0] not in file.adders, hunk[-1] not in file.adders

    def paragraph(at: int) -> tuple[Piece, ...]:
        lines = runs[at] if 0 <= at < len(runs) else []
        return tuple(dict.fromkeys(file.adders[line] for line in lines))

    def ending(at: int) -> tuple[Piece, ...]:
        """A paragraph's pieces, and those of the new statements that end with it."""
        last = runs[at][-1]
        around = new.owners[last].lineage() if last in new.owners else ()
        headers = (file.adders.get(s.lines.start) for s in around if s.lines[-1] == last)
        return (*paragraph(at), *(piece for piece in headers if piece and not piece.deleted_code))

    def hosts(at: int) -> tuple[tuple[Piece, ...], ...]:
        above, below = paragraph(at - 1), paragraph(at + 1)
        if not below:
            return (tuple(pieces) if opens_blank else ending(at - 1),)
        if len(above) > 1 and new.text[runs[at - 1][0]].rstrip().endswith(("{", ":")):
            opens_it = above[0].deleted_code and new.indent(runs[at + 1][0]) > new.indent(
                runs[at - 1][0]
            )
            if opens_it and not any(piece.deleted_code for piece in above[1:]):
                return below, above[1:]  # A block does not open with a gap.
        if opens_blank or any(piece.deleted_code for piece in above):
            return (below,)
        leaves_a_block = new.indent(runs[at + 1][0]) < new.indent(hunk.start)
        if closes_blank and not leaves_a_block:
            return (ending(at - 1),)
        earlier = tuple(p for p in pieces[: _MOST_PIECES_WATCHED + 1] if p.added[0] < runs[at][0])
        if leaves_a_block or len(earlier) > _MOST_PIECES_WATCHED:
            return (below,)
        return below, earlier

    for at, run in enumerate(runs):
        if run[0] not in file.adders:
            yield Spacer(range(run[0], run[-1] + 1), hosts(at))
