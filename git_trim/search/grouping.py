"""Pieces grouped for the search, by number."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from git_trim.change.model import Piece, grouped
from git_trim.search.state import Group


def by_step(pieces: Sequence[Piece]) -> list[Group]:
    """Early steps first: of two redundant attempts, the later one should stay."""
    return _numbers_by(sorted(pieces, key=_age), lambda piece: piece.step)


def by_file(pieces: Sequence[Piece]) -> list[Group]:
    return _numbers_by(pieces, lambda piece: piece.path)


def by_edit(pieces: Sequence[Piece]) -> list[Group]:
    files = {piece.file for piece in pieces}
    first_of_edit = {}
    for file in files:
        for edit in file.edits:
            first_of_edit.update(dict.fromkeys(edit, edit[0]))
    return _numbers_by(pieces, lambda piece: first_of_edit.get(piece, piece))


def by_depth(pieces: Sequence[Piece]) -> list[Group]:
    """The outermost pieces, then those inside them, and so on; blocks before simple statements."""
    ranks = {piece: len(piece.enclosing) for piece in pieces}
    ordered = sorted(pieces, key=lambda p: (ranks[p], ranks[p] > 0 and not _is_a_block(p), _age(p)))
    return _numbers_by(ordered, ranks.__getitem__)


def _is_a_block(piece: Piece) -> bool:
    statement = piece.inserted
    return bool(statement and statement.is_compound)


def _age(piece: Piece) -> float:
    return float("inf") if piece.step is None else piece.step


def _numbers_by(pieces: Sequence[Piece], key: Callable[[Piece], Hashable]) -> list[Group]:
    return [[piece.number for piece in group] for group in grouped((key(p), p) for p in pieces)]
