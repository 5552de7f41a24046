"""A piece is the smallest thing that can be removed from a change.

To remove it is to take out the lines that it adds, and to put back those that it deletes. Lines
are counted from 0 everywhere, except in a `LineRange`.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from git_trim.git.changes import FileChange
from git_trim.git.store import SUBMODULE
from git_trim.languages.nodes import decode
from git_trim.languages.outline import Outline, Statement

_LONGEST_SUMMARY = 120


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
    added: list[int] = field(default_factory=list)  # Lines of the tip.
    deleted: list[int] = field(default_factory=list)  # Lines of the base.
    steps: frozenset[int] = frozenset()  # Every step that wrote part of it.
    number: int = -1
    id: str = ""
    within: str | None = None  # Its function or class.
    #: The piece that it was split from, and that cannot go without it.
    part_of: Piece | None = field(default=None, repr=False)
    #: For a `try` or `if` that goes from around its body: the body's lines, each with the
    #: indentation that it then loses.
    unwraps: dict[int, int] = field(default_factory=dict, repr=False)

    def shrink(self) -> None:
        """Give up the lines that its parts have taken, and what was worked out from them."""
        self.added = [line for line in self.added if self.file.adders[line] is self]
        self.deleted = [line for line in self.deleted if self.file.deleters[line] is self]
        for cached in ("added_code", "deleted_code", "heading"):
            self.__dict__.pop(cached, None)

    @property
    def path(self) -> str:
        return self.file.change.path

    @property
    def step(self) -> int | None:
        return max(self.steps, default=None)

    @cached_property
    def added_code(self) -> list[int]:
        new = self.file.new
        return [line for line in self.added if not new or new.is_code(line)]

    @cached_property
    def deleted_code(self) -> list[int]:
        old = self.file.old
        return [line for line in self.deleted if not old or old.is_code(line)]

    @property
    def is_prose(self) -> bool:
        """Whether only comments and docstrings change."""
        old, new = self.file.old, self.file.new
        if not old or not new or self.added_code or self.deleted_code:
            return False
        return any(map(new.is_prose, self.added)) or any(map(old.is_prose, self.deleted))

    @property
    def is_an_insertion(self) -> bool:
        """Whether it puts no code back when it goes."""
        return not self.deleted_code

    @property
    def is_import(self) -> bool:
        """Whether it adds to a statement that only lists names of other files."""
        new, code = self.file.new, self.added_code
        if not new or not code or code[0] not in new.owners:
            return False
        return new.language.is_import(new.owners[code[0]].node)

    @property
    def with_body(self) -> list[Piece]:
        """Itself, and what takes its place if it is unwrapped."""
        body = (self.file.adders[line] for line in self.unwraps)
        return [self, *dict.fromkeys(piece for piece in body if piece.added_code)]

    @property
    def whole(self) -> Piece:
        """The piece that it is a part of, or else itself."""
        piece = self
        while piece.part_of:
            piece = piece.part_of
        return piece

    @property
    def position(self) -> int:
        """The line of the tip where it starts, or where its deleted lines were."""
        places = (self.added_code or self.added)[:1]
        if self.deleted:
            places.append(self.file.anchors.get(self.deleted[0], 0))
        return min(places, default=0)

    @property
    def place(self) -> str:
        return f"{self.path}:{self.position + 1}"

    # The cached properties below may be asked for only once the file is cut.

    @cached_property
    def inserted(self) -> Statement | None:
        """The statement that this piece inserts, if it is new from end to end."""
        code, new = self.added_code, self.file.new
        if not new or not code or self.deleted_code or self.part_of:
            return None
        statement = new.statement_starting(code[0])
        if statement and code[-1] < statement.lines.stop and self.file.is_inserted(statement.lines):
            return statement
        return None

    @cached_property
    def outer(self) -> Piece | None:
        """The piece that inserts the block or the statement around this one."""
        if self.part_of:
            return self.part_of
        lines = self.added_code or self.added
        if not self.file.new or not lines or lines[0] not in self.file.new.owners:
            return None
        for statement in self.file.new.owners[lines[0]].lineage():
            header = self.file.header_over(lines[0], statement)
            if header and header is not self:
                return header
        return None

    @property
    def enclosing(self) -> list[Piece]:
        """The pieces that insert the blocks around this one, innermost first."""
        found: dict[Piece, None] = {}
        piece = self.outer
        while piece and piece is not self and piece not in found:
            found[piece] = None
            piece = piece.outer
        return list(found)

    @property
    def function(self) -> range | None:
        """The tip's lines of the innermost function that it is in, or whose header it is."""
        if not self.file.new or self.kind is not Kind.LINES:
            return None
        return self.file.new.scopes.functions[self.heading]

    @cached_property
    def heading(self) -> int:
        """Its position, or under decorators the line of the definition itself."""
        new = self.file.new
        for line in self.added_code:
            if new and line in new.scopes.defined and new.indent(line) == new.indent(self.added[0]):
                return line
        return self.position

    @property
    def run_lines(self) -> range | list[int]:
        """The tip's lines that, if they run, show that the piece ran."""
        code, new = self.added_code, self.file.new
        if not new or not code or code[0] not in new.owners:
            return code
        statement, function = new.owners[code[0]], self.function
        if function and statement.lines.start <= function.start and statement.is_compound:
            # A function's header runs when it is defined, which says nothing.
            starts = [start for body in statement.bodies for start in body.starts]
            return range(min(starts, default=function.start), function.stop)
        return range(statement.lines.start, max(statement.lines.stop, code[-1] + 1))

    @property
    def is_in_a_new_definition(self) -> bool:
        """Whether it is, or is inside, a new import, function, class or constant."""
        if not self.file.new or not self.added_code or self.deleted_code:
            return False
        function = self.function
        if function:
            header = self.file.adders.get(function.start)
            return header is not None and header.inserted is not None
        outermost = [self, *self.enclosing][-1]
        bound_lines = self.file.new.names.by_line
        binds = any(line in bound_lines for line in [*outermost.added, *self.added])
        return binds and outermost.inserted is not None

    @property
    def summary(self) -> str:
        """One line that tells a reader which piece this is."""
        change = self.file.change
        if self.kind is Kind.RENAME:
            return f"renamed from {change.old_path}"
        if self.kind is Kind.MODE and change.new:
            return f"mode {change.new.mode:o}"
        if self.kind is Kind.ENDINGS and change.endings:
            ending = "LF" if change.endings[1] == b"\n" else "CRLF"
            return f"line endings converted to {ending}"
        if self.kind is Kind.FILE:
            return self.file.summary
        lines = [change.new_lines[line].strip() for line in self.added_code or self.added]
        lines += [change.old_lines[line].strip() for line in self.deleted_code or self.deleted]
        # A decorator or an attribute says less than what it stands on.
        telling = [line for line in lines if line and not line.startswith((b"@", b"#["))]
        first = next(iter(telling or filter(None, lines)), b"blank lines")
        return decode(first)[:_LONGEST_SUMMARY]


class Rewrite(NamedTuple):
    """Old lines that gave way to new statements, with no telling which replaced which."""

    deletions: tuple[Piece, ...]
    insertions: tuple[Piece, ...]


@dataclass(eq=False)
class CutFile:
    change: FileChange
    pieces: list[Piece] = field(default_factory=list)
    id: str = ""
    # None unless the file is cut into statements.
    old: Outline | None = None
    new: Outline | None = None
    adders: dict[int, Piece] = field(default_factory=dict)  # By line of the tip.
    deleters: dict[int, Piece] = field(default_factory=dict)  # By line of the base.
    #: For each deleted line, the line of the tip before which it would be put back.
    anchors: dict[int, int] = field(default_factory=dict)
    partners: dict[int, int] = field(default_factory=dict)  # An edited line's line in the base.
    #: Added blank lines between pieces. They belong to none, and stay where they are wanted.
    spacing: set[int] = field(default_factory=set)
    rewrites: list[Rewrite] = field(default_factory=list)
    edits: list[list[Piece]] = field(default_factory=list)  # The pieces of each hunk.

    @property
    def is_new(self) -> bool:
        return self.change.old is None

    @property
    def summary(self) -> str:
        new = self.change.new
        if not new:
            return "deleted file"
        noun = "submodule" if new.mode == SUBMODULE else "file"
        return f"new {noun}" if self.is_new else f"changed {noun}"

    @cached_property
    def text(self) -> list[str]:
        """The tip's lines."""
        return self.new.text if self.new else list(map(decode, self.change.new_lines))

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self.adders.update(dict.fromkeys(piece.added, piece))
        self.deleters.update(dict.fromkeys(piece.deleted, piece))

    def pieces_within(self, statement: Statement) -> list[Piece]:
        pieces = (self.adders[line] for line in statement.lines if line in self.adders)
        return list(dict.fromkeys(pieces))

    def is_inserted(self, lines: range) -> bool:
        """Whether all the code on these lines is added, and none of it replaces other code."""
        at = bisect_left(self._code_not_inserted, lines.start)
        return at == len(self._code_not_inserted) or self._code_not_inserted[at] >= lines.stop

    @cached_property
    def _code_not_inserted(self) -> list[int]:
        assert self.new
        edits = {piece for piece in self.pieces if piece.deleted_code}
        code = filter(self.new.is_code, range(len(self.new.text)))
        return [line for line in code if line not in self.adders or self.adders[line] in edits]

    def opens_a_new_block(self, line: int) -> bool:
        """Whether a statement's first line is added, and no mere edit of a block's first line."""
        if line not in self.adders:
            return False
        if not self.old or line not in self.partners:
            return True
        before = self.old.owners.get(self.partners[line])
        return not (before and before.is_compound)

    def header_over(self, line: int, statement: Statement) -> Piece | None:
        """The piece that inserts `statement`, or the branch of it that `line` is in."""
        assert self.new
        at = bisect_left(statement.bodies, line, key=lambda body: body.header)
        if at > 0 and (self.new.owners[line] is not statement or self.new.is_prose(line)):
            header = self.adders.get(statement.bodies[at - 1].header)
            if header and header.is_an_insertion:
                return header
        if self.opens_a_new_block(statement.lines.start):
            return self.adders[statement.lines.start].whole
        return None


def numbers(pieces: Iterable[Piece]) -> frozenset[int]:
    return frozenset(piece.number for piece in pieces)


def grouped(keyed: Iterable[tuple[Hashable, Piece]]) -> list[list[Piece]]:
    """The pieces that share a key, in the order in which the keys first come."""
    groups: dict[Hashable, list[Piece]] = {}
    for key, piece in keyed:
        groups.setdefault(key, []).append(piece)
    return list(groups.values())
