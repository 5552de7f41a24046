"""Changes of layout that leave the syntax tree as it was."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence, Set
from functools import cache

from git_trim.change.building import content_without
from git_trim.change.model import CutFile, Kind, Piece, numbers
from git_trim.git.command import Git
from git_trim.languages.languages import language_of
from git_trim.languages.parsing import shape
from git_trim.result import Reason
from git_trim.rules.marks import Suspicion, Suspicions

_LAYOUT = re.compile(r"""[\s'",;()\\]+""")
_COSMETIC = Suspicion(Reason.COSMETIC, "Changes only the layout.")
_CONVERTED = Suspicion(Reason.COSMETIC, "Converts the line endings.", could_be_the_point=True)


def find_converted_endings(files: Sequence[CutFile], git: Git) -> Suspicions:
    """Except where attributes have git convert them: the old ones would never look committed."""
    converted = {
        piece.path: piece
        for file in files
        if file.change.endings and language_of(file.change.path)
        for piece in file.pieces
        if piece.kind is Kind.ENDINGS
    }
    if not converted:
        return {}
    paths = b"\0".join(map(os.fsencode, converted))
    fields = git.paths("check-attr", "-z", "--stdin", "text", "eol", stdin=paths)
    values = zip(fields[::3], fields[2::3], strict=True)
    by_git = {path for path, value in values if value not in ("unspecified", "unset")}
    return {piece: _CONVERTED for path, piece in converted.items() if path not in by_git}


def find_cosmetic(file: CutFile, excluded: Collection[Piece]) -> Suspicions:
    new = file.new
    if not (new and file.change.old):
        return {}
    found: Suspicions = {}

    def essence(removed: Set[Piece]) -> object:
        """The syntax tree, and the text too, as that has the comments in their places."""
        content = content_without(file, removed)
        return shape(new.language, content), _LAYOUT.sub("", content.decode("utf-8-sig", "replace"))

    at_tip = cache(lambda: essence(set()))

    def accept(groups: list[list[Piece]]) -> None:
        if groups and essence(set(found).union(*groups)) == at_tip():
            for group in groups:
                found.update(dict.fromkeys(group, _COSMETIC._replace(group=numbers(group))))
        elif half := len(groups) // 2:
            accept(groups[:half])
            accept(groups[half:])

    pieces = [p for p in file.pieces if p.kind is Kind.LINES and p not in excluded]
    accept([[piece] for piece in pieces if _is_relaid([piece])])
    accept(list(_relaid_together([piece for piece in pieces if piece not in found])))
    return found


def _relaid_together(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Neighbours that add what they delete, as when a line is split or a blank line moves."""
    starts, balance = {0: 0}, 0
    for end, piece in enumerate(pieces, 1):
        before, after = _texts([piece])
        balance += sum(after.encode()) - sum(before.encode())
        group = list(pieces[starts.get(balance, end) : end])
        if len(group) > 1 and _is_relaid(group):
            yield group
            starts.clear()
        starts[balance] = end


def _is_relaid(pieces: Sequence[Piece]) -> bool:
    before, after = _texts(pieces)
    return before == after


def _texts(pieces: Sequence[Piece]) -> tuple[str, str]:
    """What they delete and what they add, less its layout."""
    old, new = pieces[0].file.old, pieces[0].file.new
    assert old and new
    before = old.source(sorted(line for piece in pieces for line in piece.deleted))
    after = new.source(sorted(line for piece in pieces for line in piece.added))
    return _LAYOUT.sub("", before), _LAYOUT.sub("", after)
