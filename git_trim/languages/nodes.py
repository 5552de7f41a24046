"""The few calls to ast-grep that every language shares."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def parse(grammar: str, source: bytes | str) -> SgNode:
    from ast_grep_py import SgRoot  # Late, as many calls parse nothing.

    text = decode(source) if isinstance(source, bytes) else source
    return SgRoot(text, grammar).root()


def find(node: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    """The nodes of these kinds at or below `node`, in source order."""
    wanted = sorted(kinds)
    if not wanted:
        return []
    return node.find_all(any=[{"kind": kind} for kind in wanted])


def line_range(node: SgNode) -> range:
    span = node.range()
    start, end = span.start, span.end
    if end.column == 0 and end.line > start.line:  # It ends with its line's ending.
        return range(start.line, end.line)
    return range(start.line, end.line + 1)
