"""Which code a comment is about, so that it does not stay behind when that code goes.

To take a comment that is about code which stays is worse than to leave a stale one. So a comment
is tied only to changed code that it stands directly on.
"""

from __future__ import annotations

from collections.abc import Iterator

from git_trim.change.model import CutFile, Piece
from git_trim.languages.base import WORD
from git_trim.languages.outline import Outline

_LONGEST_PARAGRAPH = 6  # In statements.


def described_code(file: CutFile) -> Iterator[tuple[Piece, list[Piece]]]:
    if not file.new:
        return
    code = [piece for piece in file.pieces if piece.added_code]
    for piece in file.pieces:
        if not piece.added or not piece.is_prose or piece.part_of:
            continue
        described = _described_by(piece, file.new)
        if not described and file.is_new and not piece.outer:
            described = code  # A file of nothing but comments is of no use.
        if described:
            yield piece, described


def _described_by(comment: Piece, new: Outline) -> list[Piece]:
    file, first = comment.file, comment.added[0]
    if first in new.docstrings:
        return comment.outer.with_body if comment.outer else []
    below = first
    while below in new.comments:
        below += 1
    piece = file.adders.get(below)
    if not piece or not new.is_code(below) or _is_from_another_step(piece, comment):
        return comment.outer.with_body if comment.outer else []
    if piece.part_of and below == new.owners[below].lines.start:
        piece = piece.whole  # A decorator is not what the comment above it is about.
    statement = new.statement_starting(below)
    if not statement or statement.is_compound or not new.scopes.functions[below]:
        return piece.with_body
    # A comment may head a paragraph, and be about a later statement in it.
    words = _words(new, comment.added)
    shared = len(words & _words(new, statement.lines))
    for _ in range(_LONGEST_PARAGRAPH):
        statement = new.statement_starting(statement.lines.stop)
        if not statement or new.indent(statement.lines.start) != new.indent(below):
            break
        if len(words & _words(new, statement.lines[:1])) > shared:
            later = file.adders.get(statement.lines.start)
            return [piece, later] if later else []
    return [piece]


def _is_from_another_step(code: Piece, comment: Piece) -> bool:
    """A later step may have put its statement between a comment and the code that it is about."""
    return bool(code.steps) and code.steps.isdisjoint(comment.steps)


def _words(new: Outline, lines: range | list[int]) -> set[str]:
    text = new.source(lines).replace("_", " ").lower()
    return {word for word in WORD.findall(text) if len(word) > 3}
