"""Text that is not cut into statements: data, documents, and code in other languages.

Two things are still known of it: which lines belong to a line, and whether it is well formed.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence, Set

from git_trim.languages.nodes import decode


class Format:
    """Any text. Nothing is known of it, except that braces come in pairs."""

    def extent(self, lines: Sequence[str], first: int) -> range:
        """The lines that cannot stay without line `first`."""
        return range(first, first + 1)

    def is_emptied(self, lines: Sequence[str], key: int, gone: Set[int]) -> bool:
        """Whether line `key` would mean something else without the lines in `gone`."""
        return False

    def syntax_errors(self, data: bytes) -> int:
        return abs(data.count(b"{") - data.count(b"}"))


class Document(Format):
    def syntax_errors(self, data: bytes) -> int:
        """One, if a block of code is left open."""
        fences = [line for line in data.splitlines() if line.lstrip().startswith(b"```")]
        return len(fences) % 2


class Json(Format):
    def extent(self, lines: Sequence[str], first: int) -> range:
        return _indented_under(lines, first)

    def syntax_errors(self, data: bytes) -> int:
        """Settings files often have comments, so whole lines of them are passed over."""
        import json

        lines = [line for line in decode(data).split("\n") if not line.lstrip().startswith("//")]
        try:
            json.loads("\n".join(lines))
        except (ValueError, RecursionError):
            return 1 + super().syntax_errors(data)
        return 0


class Toml(Format):
    def extent(self, lines: Sequence[str], first: int) -> range:
        """A table takes its keys, which would otherwise join the table above."""
        if not lines[first].startswith("["):
            return _indented_under(lines, first)
        stop = first + 1
        while stop < len(lines) and not lines[stop].startswith("["):
            stop += 1
        while lines[stop - 1].startswith("#") or not lines[stop - 1].strip():
            stop -= 1
        return range(first, stop)

    def syntax_errors(self, data: bytes) -> int:
        import tomllib

        try:
            tomllib.loads(decode(data))
        except (ValueError, RecursionError):
            return 1
        return 0


class Yaml(Format):
    def is_emptied(self, lines: Sequence[str], key: int, gone: Set[int]) -> bool:
        """A key with nothing under it is null."""
        below = [line for line in self.extent(lines, key)[1:] if lines[line].strip()]
        return lines[key].rstrip().endswith(":") and bool(below) and set(below) <= gone

    def extent(self, lines: Sequence[str], first: int) -> range:
        if lines[first].lstrip().startswith("#"):
            return range(first, first + 1)
        extent = _indented_under(lines, first)
        text = lines[first].strip()
        if text.endswith(":") and not text.startswith("-"):
            # The items of a list need not be indented under their key.
            item = " " * _indent(lines[first]) + "- "
            while extent.stop < len(lines) and lines[extent.stop].startswith(item):
                extent = range(first, _indented_under(lines, extent.stop).stop)
        return extent

    def syntax_errors(self, data: bytes) -> int:
        import yaml

        # The loader in C is ten times as fast, but deep nesting overflows its stack.
        try:
            for _ in yaml.compose_all(decode(data), yaml.SafeLoader):
                pass
        except (yaml.YAMLError, RecursionError):
            return 1 + super().syntax_errors(data)
        return 0


_BY_EXTENSION: dict[str, Format] = {
    **dict.fromkeys([".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt"], Document()),
    **dict.fromkeys([".json", ".jsonc", ".ipynb"], Json()),
    **dict.fromkeys([".yml", ".yaml"], Yaml()),
    ".toml": Toml(),
}


def format_of(path: str) -> Format:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1]) or Format()


def is_a_document(path: str) -> bool:
    return isinstance(format_of(path), Document)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _indented_under(lines: Sequence[str], first: int) -> range:
    """A line, those indented under it, and the bracket that closes it."""
    depth, stop = _indent(lines[first]), first + 1
    for line in range(first + 1, len(lines)):
        text = lines[line].strip()
        if not text:
            continue
        if _indent(lines[line]) <= depth:
            if lines[first].rstrip().endswith(("{", "[")) and text.startswith(("}", "]")):
                stop = line + 1
            break
        stop = line + 1
    return range(first, stop)
