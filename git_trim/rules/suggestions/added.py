"""What a branch adds to each parsed file, in the terms that suggestions speak of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

from git_trim.change.model import CutFile, Piece
from git_trim.languages.base import WORD, Role
from git_trim.languages.nodes import line_range
from git_trim.languages.outline import Outline, Statement
from git_trim.roles import is_test
from git_trim.rules.facts import Facts
from git_trim.rules.protection import GENERATED


@dataclass(eq=False)
class Definition:
    """A new function, class, type, constant or member. Locals are none."""

    file: AddedCode
    name: str
    statement: Statement
    is_member: bool

    @property
    def lines(self) -> range:
        return self.statement.lines

    @property
    def body(self) -> range:
        return body_of(self.statement)

    @property
    def pieces(self) -> list[Piece]:
        return self.file.pieces_of(self.statement)

    @property
    def is_private(self) -> bool:
        return any(self._matches(f"{reach}-definition") for reach in ("file", "folder", "private"))

    @property
    def may_override(self) -> bool:
        """Whether code that knows nothing of it may call it, by way of a type's method."""
        return self._matches("method")

    @property
    def is_called_from_outside(self) -> bool:
        """By a framework, a runner or the language itself, or through a foreign superclass."""
        if self._matches("called-from-outside"):
            return True
        around = self.statement.parent
        if around is None or not self.file.is_new(header_of(around)):
            return False
        return not self.file.first_lines("subclass").isdisjoint(header_of(around))

    def _matches(self, pattern_id: str) -> bool:
        return not self.file.first_lines(pattern_id).isdisjoint(header_of(self.statement))


def body_of(statement: Statement) -> range:
    """The lines after those that open its first block. Empty if it has none."""
    if not statement.bodies:
        return range(statement.lines.stop, statement.lines.stop)
    block = statement.bodies[0]
    start = max(block.node.range().start.line, block.header + 1)
    return range(min(start, statement.lines.stop), statement.lines.stop)


def header_of(statement: Statement) -> range:
    return range(statement.lines.start, body_of(statement).start)


@dataclass(eq=False)
class Comment:
    """A new comment or docstring."""

    lines: range
    text: str  # On one line, without the comment marks.
    #: The statement below a comment, or the definition around a docstring.
    subject: Statement | None
    is_docstring: bool


class AddedCode:
    def __init__(self, facts: Facts, cut: CutFile, outline: Outline) -> None:
        self._facts = proxy(facts)  # Or `added_code` would keep every plan in memory.
        self.cut = cut
        self.path = cut.change.path
        self.outline = outline
        self._is_a_test_file = is_test(self.path)
        self._matched_lines: dict[str, set[int]] = {}
        self._first_lines: dict[str, set[int]] = {}

    def is_test(self, line: int) -> bool:
        return self._is_a_test_file or self.outline.is_test(line)

    def is_new(self, lines: Iterable[int]) -> bool:
        """Whether all the code on these lines is added, and none of it is an edit of old code."""
        for line in filter(self.outline.is_code, lines):
            if line not in self.cut.adders or self.cut.adders[line].deleted_code:
                return False
        return True

    def pieces_of(self, statement: Statement) -> list[Piece]:
        """With the added comment right above it."""
        start = statement.lines.start
        while start - 1 in self.outline.comments and start - 1 in self.cut.adders:
            start -= 1
        return self.pieces_at(range(start, statement.lines.stop))

    def pieces_at(self, lines: Iterable[int]) -> list[Piece]:
        adders = self.cut.adders
        return list(dict.fromkeys(adders[line] for line in lines if line in adders))

    def can_go_alone(self, lines: Collection[int]) -> bool:
        """Whether the lines are new, and their pieces hold no other code."""
        code = {line for piece in self.pieces_at(lines) for line in piece.added_code}
        return self.is_new(lines) and code.issubset(lines)

    def statements(self, pattern_id: str) -> Iterator[Statement]:
        """The statements near the change that match the pattern."""
        for node in self._facts.matches(self.cut, pattern_id):
            lines = line_range(node)
            statement = self.outline.owners.get(lines.start)
            if statement and statement.lines.stop == lines.stop:
                yield statement

    def new_statements(self, pattern_id: str) -> list[Statement]:
        return [one for one in self.statements(pattern_id) if self.is_new(one.lines)]

    def lines_matching(self, pattern_id: str) -> set[int]:
        """Every line of every match, old or new."""
        if pattern_id not in self._matched_lines:
            nodes = self._facts.matches(self.cut, pattern_id)
            self._matched_lines[pattern_id] = {line for node in nodes for line in line_range(node)}
        return self._matched_lines[pattern_id]

    def first_lines(self, pattern_id: str) -> set[int]:
        if pattern_id not in self._first_lines:
            nodes = self._facts.matches(self.cut, pattern_id)
            self._first_lines[pattern_id] = {node.range().start.line for node in nodes}
        return self._first_lines[pattern_id]

    def definition_at(self, statement: Statement) -> Definition | None:
        return self._definitions_by_statement.get(statement)

    @cached_property
    def _definitions_by_statement(self) -> dict[Statement, Definition]:
        return {definition.statement: definition for definition in self.definitions}

    def words(self, lines: Iterable[int]) -> list[str]:
        """Those of the code, strings included."""
        return WORD.findall(self.outline.source(filter(self.outline.is_code, lines)))

    @cached_property
    def new_tests(self) -> set[Statement]:
        return set(self.new_statements("test-case"))

    @cached_property
    def program_lines(self) -> int:
        """How many lines it adds that are no test's."""
        return sum(1 for line in self.cut.adders if not self.is_test(line))

    @cached_property
    def definitions(self) -> list[Definition]:
        """Outer ones come before those inside them."""
        outline = self.outline
        bound = []
        for binding in outline.names.bindings:
            statement = outline.owners.get(binding.line)
            is_local = binding.scope or binding.role not in (Role.DEFINITION, Role.VARIABLE)
            if statement and not is_local and binding.line in self.cut.adders:
                bound.append((binding, statement))
        # A statement that binds several names cannot go for the sake of one.
        names_bound = Counter(statement for _, statement in bound)
        definitions = []
        for binding, statement in bound:
            if binding.name and names_bound[statement] == 1 and self.is_new(statement.lines):
                is_member = binding.owner is not None
                definitions.append(Definition(self, binding.name, statement, is_member))
        return definitions

    @cached_property
    def comments(self) -> list[Comment]:
        """Those that are new from end to end."""
        comments = []
        for piece in self.cut.pieces:
            if piece.is_prose and not piece.deleted:
                prose = list(filter(self.outline.is_prose, piece.added))
                lines = range(prose[0], prose[-1] + 1)
                if not any(map(self.outline.is_prose, (lines.start - 1, lines.stop))):
                    comments.append(self._comment(lines))
        return comments

    def _comment(self, lines: range) -> Comment:
        outline = self.outline
        text = " ".join(outline.text[line].strip().strip("#/*!\"' ") for line in lines).strip()
        if lines.start in outline.docstrings:
            return Comment(lines, text, outline.owners[lines.start].parent, is_docstring=True)
        return Comment(lines, text, outline.statement_starting(lines.stop), is_docstring=False)


def is_written_here(file: CutFile, facts: Facts) -> bool:
    return bool(file.pieces) and facts.protected.get(file.pieces[0]) is not GENERATED


_BY_FACTS: WeakKeyDictionary[Facts, list[AddedCode]] = WeakKeyDictionary()


def added_code(facts: Facts) -> list[AddedCode]:
    """One for each parsed file that gains lines. All the rules share them."""
    if facts not in _BY_FACTS:
        _BY_FACTS[facts] = [
            AddedCode(facts, file, file.new)
            for file in facts.files
            if file.new and file.adders and is_written_here(file, facts)
        ]
    return _BY_FACTS[facts]
