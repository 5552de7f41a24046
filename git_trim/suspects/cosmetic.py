"""Changes of layout that leave the syntax tree as it was."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence

from git_trim.git.command import Git
from git_trim.pieces.building import content_without
from git_trim.pieces.model import CutFile, Kind, Piece
from git_trim.result import Reason
from git_trim.suspects.marks import Suspicion, Suspicions
from git_trim.syntax.languages import language_of
from git_trim.syntax.parsing import shape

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
    old, new = file.old, file.new
    if not (old and new and file.change.old):
        return {}
    alike = [
        piece
        for piece in file.pieces
        if piece.kind is Kind.LINES and piece not in excluded
        if _LAYOUT.sub("", old.source(piece.deleted)) == _LAYOUT.sub("", new.source(piece.added))
    ]
    if not alike:
        return {}
    tip = shape(new.language, b"".join(file.change.new_lines))

    def cosmetic_among(pieces: list[Piece]) -> list[Piece]:
        if shape(new.language, content_without(file, set(pieces))) == tip:
            return pieces
        half = len(pieces) // 2
        return cosmetic_among(pieces[:half]) + cosmetic_among(pieces[half:]) if half else []

    return dict.fromkeys(cosmetic_among(alike), _COSMETIC)
