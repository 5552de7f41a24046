"""A piece is the smallest thing that can be removed from a change."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from git_trim.git.changes import FileChange
from git_trim.languages.outline import Outline, Statement


class LineRange(NamedTuple):
    """Lines of the tip as people name them: from 1, and with both ends."""

    path: str
    first: int
    last: int


class Kind(Enum):
    LINES = auto()
    FILE = auto()  # All that happened to a file's content or existence.
    RENAME = auto()
    MODE = auto()
    ENDINGS = auto()  # Every line ending was converted, between LF and CRLF.


@dataclass(eq=False)
class Piece:
    file: CutFile = field(repr=False)
    kind: Kind
    added: list[int] = field(default_factory=list)  # Lines of the tip, from 0.
    deleted: list[int] = field(default_factory=list)  # Lines of the base, from 0.
    steps: frozenset[int] = frozenset()  # Every step that wrote part of it.
    number: int = -1
    id: str = ""
    within: str | None = None  # Its function or class.

    @property
    def path(self) -> str:
        return self.file.change.path

    @property
    def step(self) -> int | None:
        return max(self.steps, default=None)

    @property
    def added_code(self) -> list[int]:
        new = self.file.new
        return [line for line in self.added if not new or new.is_code(line)]

    @property
    def deleted_code(self) -> list[int]:
        old = self.file.old
        return [line for line in self.deleted if not old or old.is_code(line)]

    @property
    def is_prose(self) -> bool:
        """Only comments and docstrings change."""
        old, new = self.file.old, self.file.new
        return (
            old is not None
            and new is not None
            and not (self.added_code or self.deleted_code)
            and (any(map(new.is_prose, self.added)) or any(map(old.is_prose, self.deleted)))
        )

    @property
    def inserted(self) -> Statement | None:
        """The statement that this piece inserts, if it is new from end to end."""
        code, new = self.added_code, self.file.new
        statement = new.statement_starting(code[0]) if new and code else None
        if not new or not statement or self.deleted_code or code[-1] >= statement.lines.stop:
            return None
        lines = filter(new.is_code, statement.lines)
        owners = map(self.file.adders.get, lines)
        return statement if all(owner and not owner.deleted_code for owner in owners) else None

    @property
    def enclosing(self) -> list[Piece]:
        """The pieces that insert the blocks around this one, innermost first."""
        file, lines = self.file, self.added_code or self.added
        owner = file.new.owners.get(lines[0]) if file.new and lines else None
        starts = (statement.lines.start for statement in owner.lineage()) if owner else ()
        headers = (file.adders[line] for line in starts if file.opens_a_new_block(line))
        return [header for header in dict.fromkeys(headers) if header is not self]

    @property
    def position(self) -> int:
        """The line of the tip where it starts, or where its deleted lines were."""
        anchors = (self.file.anchors.get(line, 0) for line in self.deleted[:1])
        return min((*(self.added_code or self.added)[:1], *anchors), default=0)


def numbers(pieces: Iterable[Piece]) -> frozenset[int]:
    return frozenset(piece.number for piece in pieces)


def grouped(keyed: Iterable[tuple[Hashable, Piece]]) -> list[list[Piece]]:
    """The pieces that share a key, in the order in which the keys first come."""
    groups: dict[Hashable, list[Piece]] = {}
    for key, piece in keyed:
        groups.setdefault(key, []).append(piece)
    return list(groups.values())


class Spacer(NamedTuple):
    """Added blank lines. They stay while each group in `hosts` has a piece that stays."""

    lines: range
    hosts: tuple[tuple[Piece, ...], ...]


class Rewrite(NamedTuple):
    """Old lines that gave way to new statements, with no telling which replaced which."""

    deletions: tuple[Piece, ...]
    insertions: tuple[Piece, ...]


@dataclass(eq=False)
class CutFile:
    change: FileChange
    pieces: list[Piece] = field(default_factory=list)
    old: Outline | None = None
    new: Outline | None = None
    adders: dict[int, Piece] = field(default_factory=dict)  # By line of the tip.
    deleters: dict[int, Piece] = field(default_factory=dict)  # By line of the base.
    #: For each deleted line, the line of the tip before which it would be put back.
    anchors: dict[int, int] = field(default_factory=dict)
    partners: dict[int, int] = field(default_factory=dict)  # An edited line's line in the base.
    spacers: list[Spacer] = field(default_factory=list)
    rewrites: list[Rewrite] = field(default_factory=list)
    edits: list[list[Piece]] = field(default_factory=list)  # The pieces of each hunk.

    def opens_a_new_block(self, line: int) -> bool:
        """Whether a statement's first line is added, and no mere edit of a block's first line."""
        before = self.partners.get(line)
        owner = self.old.owners.get(before) if self.old and before is not None else None
        return line in self.adders and not (owner and owner.is_compound)

    def pieces_within(self, statement: Statement) -> list[Piece]:
        return list(dict.fromkeys(filter(None, map(self.adders.get, statement.lines))))
