"""Cutting a change into pieces."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from git_trim.change.model import CutFile, Kind, Piece
from git_trim.change.statements import StatementCutter
from git_trim.git.changes import FileChange
from git_trim.languages.languages import language_of
from git_trim.languages.outline import Outline
from git_trim.trajectory.model import Authorship

# As in a minified file. The parser finds a node's column by reading its line from the start.
_LONGEST_LINE = 20_000


def cut_changes(
    changes: Sequence[FileChange], authorship: Mapping[str, Authorship], whole: Collection[str] = ()
) -> list[CutFile]:
    """Cut each file, except those in `whole`, and number the pieces from 0."""
    files = [
        _cut(change, authorship.get(change.path) or Authorship(), change.path in whole)
        for change in changes
    ]
    for number, piece in enumerate(piece for file in files for piece in file.pieces):
        piece.number = number
    return files


def _cut(change: FileChange, authorship: Authorship, whole: bool) -> CutFile:
    file = CutFile(change)
    is_generated = max(map(len, (*change.old_lines, *change.new_lines)), default=0) > _LONGEST_LINE
    language = None if is_generated else language_of(change.path)
    if whole or not (change.is_text and change.new and (change.old or (language and change.hunks))):
        _keep_whole(file)
    else:
        if change.old_path != change.path:
            file.pieces.append(Piece(file, Kind.RENAME))
        if change.old and change.old.mode != change.new.mode:
            file.pieces.append(Piece(file, Kind.MODE))
        if change.endings:
            file.pieces.append(Piece(file, Kind.ENDINGS))
        if language and change.hunks:
            file.old = Outline(language, change.old_lines, (hunk.old for hunk in change.hunks))
            file.new = Outline(language, change.new_lines, (hunk.new for hunk in change.hunks))
            StatementCutter(file, file.old, file.new, authorship).cut()
        else:
            _cut_into_edits(file, authorship)
    for piece in file.pieces:
        steps = {
            *map(authorship.added.get, piece.added),
            *map(authorship.deleted.get, piece.deleted),
        }
        if not piece.added and not piece.deleted:
            steps = {authorship.last_step}
        piece.steps = frozenset(step for step in steps if step is not None)
    file.pieces.sort(key=lambda piece: piece.position)
    return file


def _keep_whole(file: CutFile) -> None:
    hunks = file.change.hunks
    added = [line for hunk in hunks for line in hunk.new]
    file.pieces.append(Piece(file, Kind.FILE, added, [line for hunk in hunks for line in hunk.old]))


def _cut_into_edits(file: CutFile, authorship: Authorship) -> None:
    for hunk in file.change.hunks:
        if hunk.old:
            pieces = [Piece(file, Kind.LINES, list(hunk.new), list(hunk.old))]
        else:
            runs = groupby(hunk.new, authorship.added.get)
            pieces = [Piece(file, Kind.LINES, list(lines)) for _, lines in runs]
        for piece in pieces:
            file.adders.update(dict.fromkeys(piece.added, piece))
            file.deleters.update(dict.fromkeys(piece.deleted, piece))
        file.anchors.update(dict.fromkeys(hunk.old, hunk.new.start))
        file.pieces += pieces
        file.edits.append(pieces)
