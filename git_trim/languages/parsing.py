"""Parsing a file, and comparing versions of it by syntax."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from git_trim.languages.languages import PYTHON, Language

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//.*|/\*[\s\S]*?\*/')


def parse(language: Language, data: bytes) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(data.decode("utf-8-sig", "replace"), language.name).root()


def find(node: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    """The nodes of these kinds at or below `node`, in source order."""
    wanted = list(kinds)
    return node.find_all(any=[{"kind": kind} for kind in wanted]) if wanted else []


def line_range(node: SgNode) -> range:
    span = node.range()
    start, end = span.start, span.end
    takes_the_newline = end.column == 0 and end.line > start.line
    return range(start.line, end.line + (not takes_the_newline))


def without_strings_and_comments(code: str) -> str:
    return _STRING_OR_COMMENT.sub('""', code)


def syntax_errors(language: Language, data: bytes) -> int:
    """A count to compare with another version's: macros and new syntax confuse any parser."""
    if language is PYTHON and _python_tree(data):
        return 0
    errors = len(find(parse(language, data), ["ERROR"]))
    if language is PYTHON:
        return errors + 1
    # Tree-sitter supplies a missing brace without calling it an error.
    code = without_strings_and_comments(data.decode("latin-1"))
    return errors + abs(code.count("{") - code.count("}"))


def shape(language: Language, data: bytes) -> object:
    """Equal for two versions that differ only in layout, comments, quotes and trailing commas."""
    if language is PYTHON:
        tree = _python_tree(data)
        return ast.dump(tree) if tree else data
    tokens, pending = [], [parse(language, data)]
    while pending:
        node = pending.pop()
        kind = node.kind()
        if kind in language.comments or (kind == ";" and language.name.endswith("script")):
            continue
        children = node.children()
        # Some grammars give a literal's text no node of its own.
        whole = not children or kind.endswith("literal")
        tokens.append((kind, node.text() if whole else ""))
        pending.extend(node.named_children() if kind == "string" else _less_comma(kind, children))
    return tokens


def _less_comma(kind: str, children: list[SgNode]) -> list[SgNode]:
    """Without the comma that formatters put after the last item of a wrapped list."""
    if kind == "match_arm" and children[-1].kind() == ",":
        return children[:-1]
    if len(children) < 4 or children[-2].kind() != "," or children[-1].is_named():
        return children
    # It may make a tuple of one, leave a hole in an array, or matter to a macro.
    is_a_single = len(children) == 4 and kind in ("tuple_type", "tuple_pattern")
    if is_a_single or not children[-3].is_named() or kind.startswith(("token_", "ERROR")):
        return children
    return [*children[:-2], children[-1]]


def _python_tree(data: bytes) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(data)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
