"""Finding the `try` and `if` statements that are picked without their body.

Such a statement is unwrapped: its own lines go, with its handlers and other branches, and the
body moves out to take its place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from git_trim.change.model import LineRange
from git_trim.change.picked import is_telling
from git_trim.languages.nodes import line_range
from git_trim.languages.outline import Outline, Statement


class Wrapper(NamedTuple):
    own_lines: list[int]  # With the headers of all its branches.
    #: The lines that stay, each with the indentation that it loses.
    body: dict[int, int]


class _Branch(NamedTuple):
    header: int
    contents: list[int]  # The lines inside it.
    is_handler: bool


def find_wrappers(new: Outline, ranges: Sequence[LineRange]) -> list[Wrapper]:
    spans = [range(first - 1, min(last, len(new.text))) for _, first, last in ranges]
    picked = {line for span in spans for line in span}
    candidates: dict[Statement, None] = {}
    for span in spans:
        for statement in _wrappers_cut_by(new, span):
            candidates[statement] = None
    found = [_unwrap(new, statement, picked) for statement in candidates]
    return [wrapper for wrapper in found if wrapper]


def _wrappers_cut_by(new: Outline, span: range) -> Iterator[Statement]:
    """Those that have a line or a statement of their own in `span`, but not all their lines."""
    owners = dict.fromkeys(new.owners[line] for line in span if line in new.owners)
    for owner in owners:
        for statement in (owner, owner.parent):
            if statement and statement.kind in new.language.wrappers:
                if statement.lines[0] not in span or statement.lines[-1] not in span:
                    yield statement


def _unwrap(new: Outline, statement: Statement, picked: Set[int]) -> Wrapper | None:
    own_lines, branches = _branches(new, statement)

    def is_picked(branch: _Branch) -> bool:
        return all(line in picked for line in branch.contents if _is_telling_code(new, line))

    handlers = [branch for branch in branches if branch.is_handler]
    others = [branch for branch in branches if not branch.is_handler]
    # A `try` has no use without a handler or a `finally`.
    loses_its_handlers = all(branch.header in picked or is_picked(branch) for branch in handlers)
    if statement.lines.start not in picked:
        if not handlers or len(others) != 1 or not loses_its_handlers:
            return None
    if handlers or "try" in statement.kind:
        staying = others
    else:
        staying = [branch for branch in others if not is_picked(branch)][:1] or others[:1]
    # What its header binds, the body may need.
    if not staying or statement.lines.start in new.names.by_line:
        return None
    body: dict[int, int] = {}
    for branch in staying:
        code = [line for line in branch.contents if new.is_code(line)]
        if not code or _leaves_code_unreachable(new, statement, code, picked):
            return None
        depth = max(new.indent(code[0]) - new.indent(statement.lines.start), 0)
        for line in branch.contents:
            is_text = line in new.string_lines and line not in new.docstrings
            body[line] = 0 if is_text else depth
    return Wrapper(own_lines, body)


def _is_telling_code(new: Outline, line: int) -> bool:
    return new.is_code(line) and is_telling(new.text[line])


def _branches(new: Outline, statement: Statement) -> tuple[list[int], list[_Branch]]:
    """The statement's own lines, and its branches in order."""
    language = new.language
    holders = {statement}
    headers = {body.header for body in statement.bodies}
    in_a_handler: set[int] = set()
    for child in statement.node.named_children():
        lines = line_range(child)
        if child.kind() in language.clauses | language.handlers:
            headers.add(lines.start)
            holders.add(new.statement_starting(lines.start) or statement)
        if child.kind() in language.handlers:
            in_a_handler.update(lines[:-1] or lines)  # Its last line may open the next branch.
    own_lines: list[int] = []
    branches: list[_Branch] = []
    for line in statement.lines:
        if line in headers:
            branches.append(_Branch(line, [], line in in_a_handler))
        if new.is_code(line) and new.owners.get(line) in holders:
            own_lines.append(line)
        elif branches:
            branches[-1].contents.append(line)
    return own_lines, [branch for branch in branches if branch.contents or branch.is_handler]


def _leaves_code_unreachable(
    new: Outline, statement: Statement, code: list[int], picked: Set[int]
) -> bool:
    """As for a guard: without its `if`, a `return` would skip all that follows."""
    last = [line for line in code if new.indent(line) == new.indent(code[0])]
    jumps = [line for line in last if line not in picked and new.language.is_jump(new.text[line])]
    if not jumps or not statement.block:
        return False
    later = [start for start in statement.block.starts if start >= statement.lines.stop]
    return any(start not in picked for start in later)
