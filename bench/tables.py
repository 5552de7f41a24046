"""Printing rows as they are measured, and figures beside their targets."""

from __future__ import annotations

import os
import platform


class Table:
    """Columns of fixed width, so that a row can be printed before the next is known."""

    def __init__(self, title: str, **widths: int) -> None:
        """A negative width aligns the column to the left."""
        self._widths = list(widths.values())
        print(f"\n{title}")
        self.row(*(name.replace("_", " ") for name in widths))

    def row(self, *values: object) -> None:
        cells = (
            f"{_text(value):{'<' if width < 0 else '>'}{abs(width)}}"
            for value, width in zip(values, self._widths, strict=False)
        )
        print("  ".join(cells).rstrip(), flush=True)


class Targets:
    def __init__(self) -> None:
        self._rows: list[tuple[str, str, str, str]] = []

    def add(self, figure: str, measured: object, target: str, met: bool) -> None:
        self._rows.append((figure, _text(measured), target, "met" if met else "MISSED"))

    def at_most(self, figure: str, measured: float, limit: float) -> None:
        self.add(figure, measured, f"at most {limit}" if limit else "0", measured <= limit)

    def share(self, figure: str, part: float, whole: float, least: float) -> None:
        if whole:
            measured = f"{part} of {whole}, {part / whole:.1%}"
            self.add(figure, measured, f"at least {least:.0%}", part >= least * whole)

    def ratio(self, figure: str, ours: float, theirs: float, most: float) -> None:
        if theirs:
            measured = f"{_text(ours)} / {_text(theirs)} = {ours / theirs:.2f}"
            self.add(figure, measured, f"at most {most}", ours <= most * theirs)

    def print(self) -> int:
        """Returns the exit status: 1 if a target was missed."""
        if self._rows:
            width = max(len(row[0]) for row in self._rows)
            machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
            title = f"Targets ({machine}, Python {platform.python_version()})"
            table = Table(title, figure=-width, measured=26, target=-14, result=-6)
            for row in self._rows:
                table.row(*row)
        return int(any(row[-1] != "met" for row in self._rows))


def _text(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)
