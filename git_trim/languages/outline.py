"""The statements and comments of one version of a file, by line."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from git_trim.languages.languages import BLOCKS, PYTHON, Language
from git_trim.languages.names import Names
from git_trim.languages.parsing import find, line_range, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CLAUSES = ("elif_clause", "else_clause")
_AFTER_A_STATEMENT = re.compile(r"[\s;,]*(?:(?:#|//|/\*).*)?", re.DOTALL)
_MODULE_SYNTAX = re.compile(r"^(import|export)\b|\brequire\(|\bexports\b")
_LONE_MACRO = re.compile(r"\s+[A-Z]\w*_[A-Z_]+\s*$")
_CPP_IN_C = re.compile(r"\s*(class|namespace) \w")
# What stands around the changed lines is needed too, to tell where an insertion really starts.
_MARGIN = 12


@dataclass(eq=False)
class Statement:
    """A statement with its attributes and decorators, and any others that share its line."""

    node: SgNode
    lines: range
    parent: Statement | None
    is_compound: bool = False
    #: The first line of the block that holds it, and of each statement in that block.
    block: tuple[int, Sequence[int]] = field(default=(0, ()))

    def lineage(self) -> Iterator[Statement]:
        """Itself, then the statements around it."""
        statement: Statement | None = self
        while statement:
            yield statement
            statement = statement.parent


class Outline:
    def __init__(self, language: Language, lines: Sequence[bytes], changed: Iterable[range]):
        """Statements are found only near the `changed` lines, which come in order."""
        self.language = language
        self.text = [line.decode("utf-8-sig", "replace") for line in lines]
        self.root = parse(language, b"".join(lines))
        self.owners: dict[int, Statement] = {}  # The innermost statement of each line.
        self.docstrings: set[int] = set()
        self.comments = {
            line
            for node in find(self.root, language.comments)
            if self._stands_alone(node, node)
            for line in line_range(node)
        }
        self._changed = list(changed)
        self._changed_ends = [lines.stop + _MARGIN for lines in self._changed]
        self._find_statements()

    @cached_property
    def names(self) -> Names:
        return Names(self.language, self.root, len(self.text))

    @cached_property
    def is_module(self) -> bool:
        """For JavaScript: whether its top-level names are its own rather than global."""
        return any(map(_MODULE_SYNTAX.search, self.text))

    @cached_property
    def unclear_lines(self) -> set[int]:
        """For C and C++: those that the parser may have taken for something else."""
        if self.language.name == "c" and any(map(_CPP_IN_C.match, self.text)):
            return set(range(len(self.text)))
        errors = {node.range().start.line for node in find(self.root, ["ERROR"])}
        return errors | {line for line, text in enumerate(self.text) if _LONE_MACRO.match(text)}

    def is_blank(self, line: int) -> bool:
        return not self.text[line].strip()

    def is_prose(self, line: int) -> bool:
        return line in self.comments or line in self.docstrings

    def is_code(self, line: int) -> bool:
        return not self.is_blank(line) and not self.is_prose(line)

    def indent(self, line: int) -> int:
        return len(self.text[line]) - len(self.text[line].lstrip())

    def source(self, lines: Iterable[int]) -> str:
        return "".join(self.text[line] for line in lines)

    def statement_starting(self, line: int) -> Statement | None:
        owner = self.owners.get(line)
        return owner if owner and owner.lines.start == line else None

    def _find_statements(self) -> None:
        pending: list[tuple[SgNode, Statement | None]] = [(self.root, None)]
        while pending:
            node, parent = pending.pop()
            is_block = node.kind() in BLOCKS
            if is_block and parent:
                parent.is_compound = True
            starts: list[int] = []
            block = (self._header_line(node), starts) if is_block else (0, starts)
            attributes_from = None
            children = node.named_children()
            for index, child in enumerate(children):
                kind, lines = child.kind(), line_range(child)
                if kind in self.language.comments:
                    continue
                if kind == "attribute_item":
                    attributes_from = lines.start if attributes_from is None else attributes_from
                    continue
                if attributes_from is not None:
                    lines, attributes_from = range(attributes_from, lines.stop), None
                last = child
                for later in children[index + 1 : index + 8]:
                    if line_range(later) != lines[-1:]:
                        break
                    last = later
                is_statement = (
                    (is_block or (kind in _CLAUSES and self.language is PYTHON))
                    and kind != "statement_list"
                    and self._stands_alone(child, last)
                )
                if is_statement and is_block:
                    starts.append(lines.start)
                if not self._is_near_a_change(lines):
                    continue
                owner = parent
                if is_statement:
                    owner = Statement(child, lines, parent, block=block if is_block else (0, ()))
                    self.owners.update(dict.fromkeys(lines, owner))
                    if self._is_docstring(child):
                        self.docstrings.update(lines)
                        starts.pop()
                if len(lines) > 1 or kind in BLOCKS:
                    pending.append((child, owner))

    def _header_line(self, block: SgNode) -> int:
        """The line that opens a block. Some grammars start the block at its first statement."""
        if self.language is PYTHON or block.kind() == "statement_list":
            block = block.parent() or block
        return block.range().start.line

    def _is_docstring(self, node: SgNode) -> bool:
        return (
            self.language is PYTHON
            and node.kind() == "expression_statement"
            and [child.kind() for child in node.named_children()] == ["string"]
        )

    def _is_near_a_change(self, lines: range) -> bool:
        at = bisect_left(self._changed_ends, lines.start)
        return at < len(self._changed) and self._changed[at].start - _MARGIN < lines.stop

    def _stands_alone(self, first: SgNode, last: SgNode) -> bool:
        start, end = first.range().start, last.range().end
        if start.line >= len(self.text) or self.text[start.line][: start.column].strip():
            return False
        if end.column == 0 or end.line >= len(self.text):
            return True
        return bool(_AFTER_A_STATEMENT.fullmatch(self.text[end.line], end.column))
