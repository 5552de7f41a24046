"""Telling when two pieces make the same repair, so that one is no less meant than the other."""

from __future__ import annotations

from collections.abc import Iterable

from git_trim.change.alignment import TOKEN, similarity
from git_trim.change.model import Piece
from git_trim.languages.base import WORD
from git_trim.languages.nodes import decode

_TWINS = 0.6
_IN_ANY_STATEMENT = frozenset(".,;:(){}")


def is_twin(piece: Piece, others: Iterable[Piece]) -> bool:
    """Whether it makes the same edit as one of `others`, in a second place.

    Names may differ between twins; operators and numbers may not.
    """
    edit = _edit_of(piece)
    for other in map(_edit_of, others):
        if similarity(edit, other) >= _TWINS and all(map(WORD.search, edit ^ other)):
            return True
    return False


def _edit_of(piece: Piece) -> frozenset[str]:
    change = piece.file.change
    old_text = decode(b"".join(change.old_lines[line] for line in piece.deleted_code))
    new_text = decode(b"".join(change.new_lines[line] for line in piece.added_code))
    old = set(TOKEN.findall(old_text)) - _IN_ANY_STATEMENT
    new = set(TOKEN.findall(new_text)) - _IN_ANY_STATEMENT
    return frozenset({f"-{token}" for token in old - new} | {f"+{token}" for token in new - old})
