"""Comments and docstrings: whose fate each shares, and which are stray notes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece
from git_trim.change.statements import LEFTOVER_COMMENT, is_commented_code
from git_trim.languages.languages import PYTHON
from git_trim.languages.outline import Outline
from git_trim.result import Reason
from git_trim.rules.marks import Protection, Suspicion, Suspicions
from git_trim.trajectory.model import Step

_FOR_TOOLS = re.compile(
    r"(?i)^\s*(#!|//go:|// \+build|//export|/// <)|noqa|pragma|type:|coding[:=]|pylint|ruff:|mypy:|"
    r"fmt:|isort:|nosec|eslint|@ts-|@flow|@jsx|prettier|istanbul|clang-|nolint|fall.?thr|SAFETY|"
    r"copyright|licen[cs]e|SPDX"
)
_DOC_COMMENT = re.compile(r"\s*(///|//!|/\*[*!]|#:)")
_NOTE_TO_SELF = re.compile(
    r"(?i)\b(wip|tried|let me|hmm+|not sure|revisit|note to self|left.?over|remove (later|me)|"
    r"investigat\w+|double.check|ruled out|not the (problem|cause|culprit|bug))\b"
)
# An explanation of several lines may well have these.
_ONE_LINE_NOTE = re.compile(
    r"(?i)\b(todo|fixme|xxx|hack|debug\w*|attempt|try(ing)?|maybe|let's|temporar\w+|remove this|"
    r"look(ed|ing)? (at|into|here)|suspect\w*)\b|\?\s*(\*/)?$"
)
_ANNOUNCES_DOCS = re.compile(r"(?i)\b(doc(s|ument\w*|string)?|explain\w*|clarif\w+|describ\w+)\b")
_STRAY = Suspicion(Reason.SCRATCH, "A stray note, with no changed code to explain.")
_DOCUMENTATION = Protection(Reason.DOCS, "Documents code that the change leaves alone.")


class Prose(NamedTuple):
    strays: Suspicions
    documentation: dict[Piece, Protection]
    leaders: dict[Piece, list[Piece]]  # Each of these goes when all its leaders have gone.


def place_prose(
    file: CutFile, steps: Sequence[Step], suspects: Collection[Piece], excluded: Collection[Piece]
) -> Prose:
    prose = Prose({}, {}, {})
    new = file.new
    comments = [p for p in file.pieces if p.is_prose and p not in suspects and p not in excluded]
    if not new or not comments:
        return prose
    code_at: dict[int, list[Piece]] = {}
    for piece in file.pieces:
        if piece.added_code or piece.deleted_code:
            for line in piece.added_code or [piece.position]:
                code_at.setdefault(line, []).append(piece)
    for piece in comments:
        text = new.source(piece.added)
        message = "" if piece.step is None else steps[piece.step].message
        adjacent, related = (
            [other for line in lines for other in code_at.get(line, ())]
            for lines in _code_around(new, piece)
        )
        is_documentation = (
            any(map(file.old.is_prose, piece.deleted) if file.old else ())
            or not new.docstrings.isdisjoint(piece.added)
            or bool(_DOC_COMMENT.match(text.lstrip()) or _FOR_TOOLS.search(text))
        )
        is_note = not is_documentation and (
            _reads_like_a_note(text) or _is_disabled_code(piece, text)
        )
        leaders = list(
            dict.fromkeys(other for other in adjacent + related if other not in suspects)
        )
        if is_note and not any(
            other.steps == piece.steps for other in adjacent if other in leaders
        ):
            prose.strays[piece] = _STRAY
        elif not is_documentation and _is_disabled_code(piece, text):
            prose.strays[piece] = _STRAY._replace(
                evidence="A left-over note, or code in a comment."
            )
        elif leaders:
            prose.leaders[piece] = leaders
        elif file.change.old is None:
            prose.leaders[piece] = [other for others in code_at.values() for other in others]
        elif is_documentation or _ANNOUNCES_DOCS.search(message) or _is_a_passage(new, piece):
            prose.documentation[piece] = _DOCUMENTATION
        else:
            prose.strays[piece] = _STRAY
    for piece in [piece for piece, leaders in prose.leaders.items() if not leaders]:
        del prose.leaders[piece]
        prose.documentation[piece] = _DOCUMENTATION
    return prose


def _reads_like_a_note(text: str) -> bool:
    """A note gives itself away at once."""
    lines = text.strip().splitlines()
    is_one_note_a_line = all(map(_ONE_LINE_NOTE.search, lines))
    return bool(lines) and (is_one_note_a_line or any(map(_NOTE_TO_SELF.search, lines[:2])))


def _is_a_passage(new: Outline, piece: Piece) -> bool:
    """Several lines, a link, or part of a longer comment or of the file's header."""
    if not (lines := list(filter(new.is_prose, piece.added))):
        return False
    return (
        len(lines) > 1
        or "://" in new.text[lines[0]]
        or not new.comments.isdisjoint((lines[0] - 1, lines[0] + 1))
        or (lines[0] > 0 and not any(map(new.is_code, range(lines[0]))))
    )


def _code_around(new: Outline, piece: Piece) -> tuple[Sequence[int], Sequence[int]]:
    """The lines that a comment touches, and those of the definition that it is in or on."""
    first = piece.added[0] if piece.added else piece.position
    end = piece.added[-1] + 1 if piece.added else first
    below = next(filter(new.is_code, range(end, len(new.text))), end)
    statement = new.statement_starting(below)
    trails = 0 < first < len(new.text) and new.indent(first - 1) == new.indent(first)
    adjacent = [first - trails, first, *(statement.lines if statement else [below])]
    if new.language is PYTHON and first in new.docstrings:
        parent = new.owners[first].parent
        return adjacent, parent.lines if parent else range(len(new.text))
    return adjacent, new.names.functions[min(first, len(new.text))] or ()


def _is_disabled_code(piece: Piece, text: str) -> bool:
    old = piece.file.old
    lines = [
        line.strip().lstrip("#/* ").rstrip("*/ ") for line in text.splitlines() if line.strip()
    ]
    deleted = filter(old.is_code, piece.file.deleters) if old else ()
    replaced = {old.text[line].strip() for line in deleted} if old else set()
    # Code beside a comment in words is an example.
    comments = piece.file.new.comments if piece.file.new else ()
    stands_alone = all(
        n not in comments for n in (piece.position - 1, *(n + 1 for n in piece.added[-1:]))
    )
    is_old = lines and replaced.issuperset(lines)
    return bool(
        LEFTOVER_COMMENT.match(text.lstrip())
        or is_old
        or (stands_alone and is_commented_code(text))
    )
