"""Where in a source file a statement, a definition or an import can be added."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_STATEMENT = re.compile(r" +(return|if|let|var|const|for|while|switch)\b")


@dataclass(frozen=True)
class Site:
    """Before line `row`, from 0, in a function that has the parameter `var`."""

    row: int
    indent: str
    function: str
    var: str


@dataclass(frozen=True)
class Places:
    sites: list[Site]
    definitions: list[int]
    imports: int
    code: list[int]  # Lines in functions, outside docstrings.


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def find_places(lines: list[str], language: dict[str, Any]) -> Places:
    return _braced(lines, language) if "function" in language else _python(lines)


def _python(lines: list[str]) -> Places:
    module = ast.parse("\n".join(lines))
    sites = []
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef):
            names = [arg.arg for arg in function.args.args if arg.arg not in ("self", "cls")]
            for statement in _statements(function) if names else ():
                line = lines[statement.lineno - 1]
                if not line.lstrip().startswith("elif"):
                    sites.append(
                        Site(statement.lineno - 1, indent_of(line), function.name, names[0])
                    )
    definitions = [
        min(part.lineno for part in (node, *node.decorator_list)) - 1
        for node in module.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    imports = max(n.lineno for n in module.body if isinstance(n, ast.Import | ast.ImportFrom))
    return Places(sites, definitions, imports, [site.row for site in sites])


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Those of this scope, less docstrings and other bare expressions."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and not isinstance(child, ast.FunctionDef | ast.Expr):
            yield child
            yield from _statements(child)


def _braced(lines: list[str], language: dict[str, Any]) -> Places:
    text = "\n".join(lines)
    if "tests_begin" in language:
        text = re.split(language["tests_begin"], text, flags=re.MULTILINE)[0]
    lines = text.split("\n")
    sites, code = [], []
    for header in re.finditer(language["function"], text, re.MULTILINE):
        first = text.count("\n", 0, header.end()) + 1
        for row in range(first, lines.index(header["indent"] + "}", first)):
            code.append(row)
            follows_statement = lines[row - 1][-1:] in ("", ";", "{", "}")
            if lines[row] and (
                row == first or (follows_statement and _STATEMENT.match(lines[row]))
            ):
                sites.append(Site(row, indent_of(lines[row]), header["function"], header["var"]))
    definitions = [row + 2 for row in range(len(lines) - 2) if lines[row : row + 2] == ["}", ""]]
    imports = [row + 1 for row in range(code[0]) if re.match(language["imports"], lines[row])]
    return Places(sites, definitions, max(imports, default=0), code)
