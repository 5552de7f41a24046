"""A repository as original files plus labelled changes, any set of which can be written out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

SLOP = ("abandoned", "debug", "dead", "cosmetic", "note", "scratch")
# Only the default must keep these: --aggressive may remove what is merely untested.
UNTESTED = ("refactor", "guard", "twin", "feature", "output")


@dataclass(frozen=True)
class Line:
    text: str
    label: str  # One of SLOP or UNTESTED, or fix, test or docs.


@dataclass(frozen=True, eq=False)
class Change:
    """Writes `lines` in place of the original lines from `start` up to `end`."""

    path: str
    start: int
    end: int
    label: str
    lines: tuple[Line, ...]

    def without_slop(self) -> Change:
        return replace(self, lines=tuple(line for line in self.lines if line.label not in SLOP))


def labelled(text: str, label: str, indent: str = "") -> tuple[Line, ...]:
    rows = text.split("\n") if text else []
    return tuple(Line(indent + row if row else "", label) for row in rows)


def render(originals: dict[str, list[str]], changes: Iterable[Change]) -> dict[str, str]:
    """Changes at the same place appear in the order given, insertions first."""
    by_path = defaultdict(list)
    for change in changes:
        by_path[change.path].append(change)
    files = {}
    for path in {*originals, *by_path}:
        original, rows, position = originals.get(path, []), [], 0
        for change in sorted(by_path[path], key=lambda change: (change.start, change.end)):
            rows += original[position : change.start] + [line.text for line in change.lines]
            position = change.end
        files[path] = "".join(f"{row}\n" for row in rows + original[position:])
    return files
