"""Pieces grouped for the search, by number."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from git_trim.change.model import Piece, grouped

Groups = list[Sequence[int]]


def by_step(pieces: Sequence[Piece]) -> Groups:
    """Early steps first: of two redundant attempts, the later one should stay."""
    return _numbers_by(sorted(pieces, key=_age), lambda piece: piece.step)


def by_file(pieces: Sequence[Piece]) -> Groups:
    return _numbers_by(pieces, lambda piece: piece.path)


def by_edit(pieces: Sequence[Piece]) -> Groups:
    files = {piece.file for piece in pieces}
    edits = {piece: (f, n) for f in files for n, edit in enumerate(f.edits) for piece in edit}
    return _numbers_by(pieces, lambda piece: edits.get(piece, piece))


def by_depth(pieces: Sequence[Piece]) -> Groups:
    """The outermost pieces, then those inside them, and so on; blocks before simple statements."""
    ranks = {piece: len(piece.enclosing) for piece in pieces}
    ordered = sorted(pieces, key=lambda p: (ranks[p], ranks[p] > 0 and not _is_a_block(p), _age(p)))
    return _numbers_by(ordered, ranks.__getitem__)


def _is_a_block(piece: Piece) -> bool:
    return bool((statement := piece.inserted) and statement.is_compound)


def _age(piece: Piece) -> float:
    return float("inf") if piece.step is None else piece.step


def _numbers_by(pieces: Sequence[Piece], key: Callable[[Piece], Hashable]) -> Groups:
    return [[piece.number for piece in group] for group in grouped((key(p), p) for p in pieces)]
