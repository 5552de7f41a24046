"""The runs of lines inside one statement that can go while the rest of it stays.

These are the entries of any list, the branches after the first, and the links of a chain of calls
or conditions. They are offered only to someone who picks them: a search never tries them.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from git_trim.languages.nodes import line_range
from git_trim.languages.outline import Outline, Statement

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LINKS = frozenset({".", "?.", "optional_chain", "->", "and", "or", "&&", "||", "??", "+", "|"})


class Part(NamedTuple):
    lines: range
    #: Whether it is an argument without a keyword, so that others would take its place.
    is_positional: bool = False


def parts_by_line(new: Outline, statement: Statement) -> dict[int, list[Part]]:
    """The parts that each line is in, the smallest first."""
    parts = [*_branches(new, statement), *_attributes(statement)]
    # Each node comes with the last line of the chain link that it is the start of.
    pending: list[tuple[SgNode, int | None]] = [(statement.node, None)]
    while pending:
        node, link_end = pending.pop()
        children = [child for child in node.children() if child.kind() not in new.language.comments]
        if new.ends_its_line(node):
            link_end = line_range(node)[-1]
        parts += _entries(new, node, children)
        parts += _links(new, children, link_end)
        for at, child in enumerate(children):
            if len(line_range(child)) > 1 and child.kind() not in new.language.blocks:
                pending.append((child, link_end if at == 0 else None))
    found: dict[int, list[Part]] = {}
    for part in sorted(parts, key=lambda part: len(part.lines)):
        for line in part.lines:
            if new.owners.get(line) is statement:
                found.setdefault(line, []).append(part)
    return found


def _attributes(statement: Statement) -> list[Part]:
    """Where the grammar has them before the statement, not in it."""
    lines = range(statement.lines.start, statement.node.range().start.line)
    return [Part(lines)] if lines else []


def _entries(new: Outline, parent: SgNode, children: list[SgNode]) -> Iterator[Part]:
    """Each takes whole lines, alone or with its neighbours."""
    language = new.language
    has_commas = any(child.kind() == "," for child in children)
    is_a_list = has_commas or parent.kind() in language.lists
    first = None
    for child in children:
        if child.kind() == ",":
            continue
        if not child.is_named() or not (is_a_list or child.kind() in language.entries):
            first = None
            continue
        if new.starts_its_line(child):
            first = child
        if first and new.stands_alone(first, child):
            lines = range(line_range(first).start, line_range(child).stop)
            is_an_argument = parent.kind() in language.argument_lists
            yield Part(lines, is_an_argument and not language.keyword_of(child))
            first = None


def _links(new: Outline, children: list[SgNode], link_end: int | None) -> Iterator[Part]:
    """As in `.filter(x)` or `and y` at the start of a line, or `y &&` at the end of one."""
    if len(children) < 3 or children[1].kind() not in _LINKS:
        return
    left, operator = children[:2]
    if new.starts_its_line(operator):
        if link_end is not None:
            yield Part(range(line_range(operator).start, link_end + 1))
    elif new.ends_its_line(operator):
        inner = left.children()
        if len(inner) == 3 and inner[1].kind() == operator.kind():
            if new.starts_its_line(inner[2]):
                yield Part(line_range(inner[2]))


def _branches(new: Outline, statement: Statement) -> Iterator[Part]:
    """An `else`, a handler or a `finally`, with its body."""
    if statement.kind not in new.language.ifs | new.language.tries:
        return
    blocks = {body.header: body for body in reversed(statement.bodies)}
    for earlier, later in pairwise(sorted(blocks.values(), key=lambda body: body.header)):
        if new.ends_its_line(earlier.node):
            yield Part(range(earlier.last_line + 1, later.last_line + 1))
        else:
            # As in `} else {`. The later block's closing line is left to close the earlier.
            yield Part(range(earlier.last_line, later.last_line))
