"""What the user has said must stay: by a comment, by `keep`, or by naming other paths."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from git_trim.change.building import Change
from git_trim.change.model import CutFile, LineRange, Piece
from git_trim.languages.nodes import find, line_range
from git_trim.languages.outline import Outline
from git_trim.result import Note, Reason
from git_trim.rules.globs import matches_any
from git_trim.rules.mentions import Mentions
from git_trim.rules.protection import Protection
from git_trim.settings import Settings

_MARK = re.compile(r"(?i)\btrim: ?keep\b")
# In a file that is not parsed, anything that opens a comment in some format will do.
_MARK_IN_A_COMMENT = re.compile(rb"(?i)(#|//|/\*|<!--|--|;|%|^\s*\*|^\.\.).*\btrim: ?keep\b")
_LINES = re.compile(r"(.+):(\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*)")
_BY_COMMENT = Protection(Reason.KEEP, "A comment says `trim: keep`.")
_BY_SETTING = Protection(Reason.KEEP, "Matches a `keep` pattern.")
_OUTSIDE = Protection(Reason.KEEP, "Outside the paths that were named.")


def kept_pieces(
    change: Change, settings: Settings, mentions: Mentions
) -> tuple[dict[Piece, Protection], list[Note]]:
    """With a notice for each value of `keep` that matches nothing."""
    kept = _kept_outside(change, settings.paths)
    for file in change.files:
        kept.update(_kept_by_comments(file))
    notes = []
    for value in settings.keep:
        pieces = _named_by(value, change)
        kept.update(dict.fromkeys(pieces, _BY_SETTING))
        # A saved glob is in order while it matches some file, though this branch leaves it alone.
        if not pieces and not any(matches_any(path, [value]) for path in mentions.base_paths):
            notes.append(Note("keep", f"`keep` has '{value}', which matches nothing."))
    return kept, notes


def _kept_by_comments(file: CutFile) -> dict[Piece, Protection]:
    lines = file.change.new_lines
    if b"trim:" not in b"".join(lines).lower():
        return {}
    spans = list(_marked_statements(file.new) if file.new else _marked_lines(lines))
    if range(len(lines)) in spans:
        return dict.fromkeys(file.pieces, _BY_COMMENT)
    marked = {line for span in spans for line in span}
    kept = [
        piece for piece in file.pieces if not marked.isdisjoint(piece.added or [piece.position])
    ]
    return dict.fromkeys(kept, _BY_COMMENT)


def _marked_statements(outline: Outline) -> Iterator[range]:
    for comment in find(outline.root, outline.language.comments):
        if _MARK.search(comment.text()):
            yield _reach_of(line_range(comment), outline)


def _reach_of(comment: range, outline: Outline) -> range:
    """The statement beside or below the comment; else the block or the file that it is in."""
    whole_file = range(len(outline.text))
    owner = outline.owners.get(comment.start)
    if outline.is_code(comment.start):
        return owner.lines if owner else comment
    if not any(map(outline.is_code, range(comment.start))):
        return whole_file
    below = comment.stop
    while below in whole_file and outline.is_prose(below):
        below += 1
    statement = outline.statement_starting(below)
    if statement:
        return range(comment.start, statement.lines.stop)
    if owner:
        return owner.lines
    is_set_apart = below not in whole_file or outline.is_blank(below)
    return whole_file if is_set_apart else range(comment.start, below + 1)


def _marked_lines(lines: Sequence[bytes]) -> Iterator[range]:
    """With no syntax to go by: the file if the mark is in its first lines, else the paragraph."""
    for number, line in enumerate(lines):
        if not _MARK_IN_A_COMMENT.search(line):
            continue
        if number < 2:
            yield range(len(lines))
        end = number + 1
        while end < len(lines) and lines[end].strip():
            end += 1
        yield range(number, end)


def _named_by(value: str, change: Change) -> list[Piece]:
    pieces = list(change.find(value))
    lines = _LINES.fullmatch(value.removeprefix("./"))
    for file in change.files:
        paths = {file.change.path, file.change.old_path}
        if any(matches_any(path, [value]) for path in paths):
            pieces += file.pieces
        elif lines and lines[1] == file.change.path:
            for span in lines[2].split(","):
                numbers = sorted(map(int, span.split("-")))
                pieces += _pieces_between(change, file, numbers[0], numbers[-1])
    return pieces


def _pieces_between(change: Change, file: CutFile, first: int, last: int) -> list[Piece]:
    deletions = [p for p in file.pieces if not p.added and first <= p.position + 1 <= last]
    return [*change.select(LineRange(file.change.path, first, last)), *deletions]


def _kept_outside(change: Change, paths: Sequence[str]) -> dict[Piece, Protection]:
    """`paths` are files, folders or globs, from the top of the repository."""
    if not paths or "." in paths or "" in paths:
        return {}
    globs = [f"/{path}" for path in paths]
    kept = {}
    for file in change.files:
        names = (file.change.path, file.change.old_path)
        if not any(_is_within(name, paths) or matches_any(name, globs) for name in names):
            kept.update(dict.fromkeys(file.pieces, _OUTSIDE))
    return kept


def _is_within(name: str, paths: Sequence[str]) -> bool:
    """By its letters, as a folder may be called `[id]`."""
    return any(f"{name}/".startswith(f"{path.rstrip('/')}/") for path in paths)
