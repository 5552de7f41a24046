"""The statements and comments of one version of a file, by line.

Changes are cut between lines, so a statement counts only if it has its lines to itself. A file is
decoded and parsed once, and not at all until something is asked of its syntax.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from git_trim.languages.base import WORD, Language
from git_trim.languages.names import Names, Scopes
from git_trim.languages.nodes import decode, find, line_range, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# What stands around the changed lines is needed too, to tell where an insertion really starts.
_MARGIN = 12
_MOST_STATEMENTS_ON_A_LINE = 8
_LAST_WORD = re.compile(r"\b\w+$")
_LONGEST_NAME = 100


@dataclass(eq=False)
class Block:
    node: SgNode
    header: int  # The line that opens it.
    #: The first line of each of its statements, but for docstrings.
    starts: list[int] = field(default_factory=list)

    @cached_property
    def last_line(self) -> int:
        return line_range(self.node)[-1]


@dataclass(eq=False)
class Statement:
    """A statement with its attributes and decorators, and any others that share its line."""

    node: SgNode
    lines: range
    parent: Statement | None
    block: Block | None  # The block that holds it. A clause has none.
    is_test: bool = False  # By an attribute of its own, or of a statement around it.
    bodies: list[Block] = field(default_factory=list)

    @property
    def is_compound(self) -> bool:
        return bool(self.bodies)

    @property
    def kind(self) -> str:
        """Its node's kind, or where an `if` is an expression, that expression's."""
        node = self.node
        if node.kind() == "expression_statement":
            node = node.child(0) or node
        return node.kind()

    def lineage(self) -> Iterator[Statement]:
        """Itself, then the statements around it."""
        statement: Statement | None = self
        while statement:
            yield statement
            statement = statement.parent


class _Statements(NamedTuple):
    owners: dict[int, Statement]
    docstrings: set[int]


class Outline:
    def __init__(self, language: Language, lines: Sequence[bytes], changed: Iterable[range]):
        """Statements are found only near the `changed` lines, which come in order."""
        self.language = language
        self._source = decode(b"".join(lines))
        self.text = [line + "\n" for line in self._source.split("\n")][: len(lines)]
        if lines and not lines[-1].endswith(b"\n"):
            self.text[-1] = self.text[-1].removesuffix("\n")
        self._changed = list(changed)
        self._changed_ends = [lines.stop + _MARGIN for lines in self._changed]

    @cached_property
    def root(self) -> SgNode:
        return parse(self.language.name, self._source)

    @cached_property
    def owners(self) -> dict[int, Statement]:
        """The innermost statement of each line."""
        return self._statements.owners

    @cached_property
    def docstrings(self) -> set[int]:
        return self._statements.docstrings

    @cached_property
    def comments(self) -> set[int]:
        """The lines that hold only a comment."""
        return set(self.comment_lines)

    @cached_property
    def comment_lines(self) -> dict[int, range]:
        """Each of `comments`, with all the lines of that comment."""
        found = {}
        for node in find(self.root, self.language.comments):
            if self.stands_alone(node, node):
                lines = line_range(node)
                found.update(dict.fromkeys(lines, lines))
        return found

    @cached_property
    def string_lines(self) -> dict[int, range]:
        """The lines that start inside a string, each with all the lines of that string."""
        found = {}
        for node in find(self.root, self.language.strings):
            lines = line_range(node)
            found.update(dict.fromkeys(lines[1:], lines))
        return found

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.language, self.root, len(self.text))

    @cached_property
    def names(self) -> Names:
        return Names(self.language, self.root, self.scopes)

    @cached_property
    def words(self) -> set[str]:
        """Every word in the text. It is far quicker to find than `names`."""
        return set(WORD.findall(self._source))

    @cached_property
    def calls(self) -> dict[str, list[SgNode]]:
        """The lists of arguments, by the name that stands before each."""
        found: dict[str, list[SgNode]] = {}
        for arguments in find(self.root, self.language.argument_lists):
            start = arguments.range().start
            callee = _LAST_WORD.search(self.text[start.line][: start.column][-_LONGEST_NAME:])
            if callee:
                found.setdefault(callee[0], []).append(arguments)
        return found

    def is_blank(self, line: int) -> bool:
        return not self.text[line].strip()

    def is_prose(self, line: int) -> bool:
        return line in self.comments or line in self.docstrings

    def is_code(self, line: int) -> bool:
        return not self.is_blank(line) and not self.is_prose(line)

    def is_test(self, line: int) -> bool:
        """Whether the line is marked as a test's, in a file that need not be a test."""
        return line in self.owners and self.owners[line].is_test

    def indent(self, line: int) -> int:
        return len(self.text[line]) - len(self.text[line].lstrip())

    def source(self, lines: Iterable[int]) -> str:
        return "".join(self.text[line] for line in lines)

    def statement_starting(self, line: int) -> Statement | None:
        owner = self.owners.get(line)
        return owner if owner and owner.lines.start == line else None

    def stands_alone(self, first: SgNode, last: SgNode) -> bool:
        """Whether the nodes have their lines to themselves, but for a separator or a comment."""
        if not self.starts_its_line(first):
            return False
        rest = self._rest_of_line(last).lstrip(";, \t")
        return not rest or rest.startswith(self.language.comment_marks)

    def starts_its_line(self, node: SgNode) -> bool:
        start = node.range().start
        return start.line < len(self.text) and not self.text[start.line][: start.column].strip()

    def ends_its_line(self, node: SgNode) -> bool:
        rest = self._rest_of_line(node)
        return not rest or rest.startswith(self.language.comment_marks)

    def _rest_of_line(self, node: SgNode) -> str:
        end = node.range().end
        if end.column == 0 or end.line >= len(self.text):
            return ""
        return self.text[end.line][end.column :].strip()

    @cached_property
    def _statements(self) -> _Statements:
        found: list[Statement] = []  # Outer ones come before those inside them.
        docstrings: set[int] = set()
        # Each node comes with the statement that it is in, and its parent's first line.
        pending: list[tuple[SgNode, Statement | None, int]] = [(self.root, None, 0)]
        while pending:
            node, parent, parents_line = pending.pop()
            first_line = node.range().start.line
            block = None
            if node.kind() in self.language.blocks:
                is_bare = node.kind() in self.language.bare_blocks
                block = Block(node, parents_line if is_bare else first_line)
                if parent:
                    parent.bodies.append(block)
            for child, lines, is_statement in self._children(node, block):
                is_docstring = is_statement and self.language.is_docstring(child)
                if block and is_statement and not is_docstring:
                    block.starts.append(lines.start)
                if not self._is_near_a_change(lines):
                    continue
                if is_docstring:
                    docstrings.update(lines)
                owner = parent
                if is_statement:
                    owner = Statement(child, lines, parent, block)
                    owner.is_test = self._is_marked_as_a_test(owner)
                    found.append(owner)
                if len(lines) > 1 or child.kind() in self.language.blocks:
                    pending.append((child, owner, first_line))
        return _Statements(_innermost_by_line(found), docstrings)

    def _children(self, node: SgNode, block: Block | None) -> Iterator[tuple[SgNode, range, bool]]:
        """Each with its lines, those of its attributes included, and whether it is a statement."""
        language = self.language
        children = node.named_children()
        spans = [line_range(child) for child in children]
        attributes_from = None
        for index, child in enumerate(children):
            kind, lines = child.kind(), spans[index]
            if kind in language.comments or kind in language.heredocs:
                continue
            if kind in language.attributes:
                if attributes_from is None:
                    attributes_from = lines.start
                continue
            if index + 1 < len(children) and children[index + 1].kind() in language.heredocs:
                lines = range(lines.start, spans[index + 1].stop)
            if attributes_from is not None:
                lines, attributes_from = range(attributes_from, lines.stop), None
            if kind in language.bare_blocks or not (block or kind in language.clauses):
                yield child, lines, False
                continue
            last = index
            limit = min(len(children), index + _MOST_STATEMENTS_ON_A_LINE)
            while last + 1 < limit and spans[last + 1] == lines[-1:]:
                last += 1
            yield child, lines, self.stands_alone(child, children[last])

    def _is_marked_as_a_test(self, statement: Statement) -> bool:
        if statement.parent and statement.parent.is_test:
            return True
        attributes = self.text[statement.lines.start : statement.node.range().start.line]
        return any(map(self.language.marks_a_test, attributes))

    def _is_near_a_change(self, lines: range) -> bool:
        at = bisect_left(self._changed_ends, lines.start)
        return at < len(self._changed) and self._changed[at].start - _MARGIN < lines.stop


def _innermost_by_line(statements: list[Statement]) -> dict[int, Statement]:
    """Each line is visited once, however deep the statements nest."""
    owners: dict[int, Statement] = {}
    taken_up_to: dict[int, int] = {}  # From the first line of an inner statement, to its end.
    for statement in reversed(statements):
        statement.bodies.sort(key=lambda body: body.header)
        line, stop = statement.lines.start, statement.lines.stop
        while line < stop:
            owners.setdefault(line, statement)
            line = taken_up_to.get(line, line + 1)
        taken_up_to[statement.lines.start] = max(line, statement.lines.start + 1)
    return owners
