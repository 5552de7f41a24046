"""Finding the `try` and `if` statements that can go without their body.

Such a statement is unwrapped: its own lines go, with its handlers and other branches, and the
body moves out to take its place. A `try` always can be. An `if` is mostly there for the sake of
its body, so it is unwrapped only where someone has picked it and left the body out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from git_trim.change.model import LineRange
from git_trim.change.picked import is_telling
from git_trim.git.store import Hunk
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


def find_wrappers(
    new: Outline, hunks: Sequence[Hunk], ranges: Sequence[LineRange]
) -> list[Wrapper]:
    spans = [range(max(first - 1, 0), min(last, len(new.text))) for _, first, last in ranges]
    picked = {line for span in spans for line in span}
    candidates: dict[Statement, None] = {}
    for span in spans:
        candidates.update(dict.fromkeys(_wrappers_cut_by(new, span)))
    for line in (line for hunk in hunks for line in hunk.new):
        statement = new.statement_starting(line)
        if statement and statement.is_compound and statement.kind in new.language.tries:
            candidates[statement] = None
    found = [_unwrap(new, statement, picked) for statement in candidates]
    return [wrapper for wrapper in found if wrapper]


def _wrappers_cut_by(new: Outline, span: range) -> Iterator[Statement]:
    """Each `if` that starts in `span` and ends after it."""
    for line in span:
        statement = new.statement_starting(line)
        if statement and statement.lines[-1] not in span and statement.kind in new.language.ifs:
            yield statement


def _unwrap(new: Outline, statement: Statement, picked: Set[int]) -> Wrapper | None:
    own_lines, branches = _branches(new, statement)
    staying = [branch for branch in branches if not branch.is_handler]
    if statement.kind in new.language.ifs:
        unpicked = [branch for branch in staying if not _is_picked(new, branch, picked)]
        staying = (unpicked or staying)[:1]
        if statement.lines.start in new.names.by_line:
            return None  # What its header binds, the body may need.
        if staying and _leaves_code_unreachable(new, statement, staying[0], picked):
            return None
    body: dict[int, int] = {}
    for branch in staying:
        code = [line for line in branch.contents if new.is_code(line)] or branch.contents
        depth = max(new.indent(code[0]) - new.indent(statement.lines.start), 0)
        for line in branch.contents:
            is_text = line in new.string_lines and line not in new.docstrings
            body[line] = 0 if is_text else depth
    return Wrapper(own_lines, body) if body else None


def _is_picked(new: Outline, branch: _Branch, picked: Set[int]) -> bool:
    code = filter(new.is_code, branch.contents)
    return all(line in picked for line in code if is_telling(new.text[line]))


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
    new: Outline, statement: Statement, branch: _Branch, picked: Set[int]
) -> bool:
    """As for a guard: without its `if`, a `return` would skip all that follows."""
    code = [line for line in branch.contents if new.is_code(line)]
    last = [line for line in code if new.indent(line) == new.indent(code[0])]
    jumps = [line for line in last if line not in picked and new.language.is_jump(new.text[line])]
    if not jumps or not statement.block:
        return False
    later = [start for start in statement.block.starts if start >= statement.lines.stop]
    return any(start not in picked for start in later)
