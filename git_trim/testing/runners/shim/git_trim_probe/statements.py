"""Which watched lines have run once a statement starts.

Python reports only lines that have code of their own. The rest of a statement has run just as
much, so all its lines count together. `else:`, `except:`, a docstring and `global` count with the
statement after them, and a function's header also with the first statement of its body.
"""

from __future__ import annotations

import _ast as ast  # Importing `ast` would load modules that the tests may expect to be absent.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Statement:
    def __init__(self, node: Any, block: list[Any], own: range, credits: list[int]) -> None:
        self.node = node
        self.block = block  # The list that holds the node.
        self.own = own  # Its lines, less those of the blocks within it.
        self.credits = credits


def watched_statements(module: Any, source: bytes, watched: list[int]) -> list[Statement]:
    lines = source.splitlines()
    code = {n for n in watched if n <= len(lines) and lines[n - 1].strip()[:1] not in (b"", b"#")}
    found: list[Statement] = []
    _walk(module.body, [], found)
    for statement in found:
        statement.credits = [line for line in statement.credits if line in code]
    return [statement for statement in found if statement.credits]


def _walk(block: list[Any], waiting: list[int], found: list[Statement]) -> list[int]:
    """`waiting` are lines for the next statement to take. Returns those that none took."""
    for node in block:
        if _has_no_code(node):
            waiting = [*waiting, *range(node.lineno, node.end_lineno + 1)]
            continue
        blocks = _blocks(node)
        first = _first_line(node)
        last = max(_first_line(blocks[0][0]) - 1, node.lineno) if blocks else node.end_lineno
        own = range(first, last + 1)
        statement = Statement(node, block, own, [*waiting, *own])
        found.append(statement)
        waiting = []
        opening = list(own) if isinstance(node, _FUNCTIONS) else []
        for inner in blocks:
            opening += range(last + 1, _first_line(inner[0]))
            statement.credits += _walk(inner, opening, found)
            opening, last = [], inner[-1].end_lineno
    return waiting


_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECLARATIONS = (ast.Global, ast.Nonlocal)


def _has_no_code(node: Any) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, ast.AnnAssign):
        return node.value is None
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__"
    return isinstance(node, _DECLARATIONS)


def _first_line(node: Any) -> int:
    decorators = getattr(node, "decorator_list", None)
    first: int = decorators[0].lineno if decorators else node.lineno
    return first


def _blocks(node: Any) -> list[list[Any]]:
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = [
        getattr(node, "body", None),
        *(clause.body for clause in clauses),
        getattr(node, "orelse", None),
        getattr(node, "finalbody", None),
    ]
    return [block for block in blocks if block]
