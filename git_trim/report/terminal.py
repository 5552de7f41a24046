"""The report for a terminal or a pipe."""

from __future__ import annotations

import os
import shutil
import textwrap
from collections.abc import Iterator
from typing import TextIO

from git_trim.report.wording import (
    Row,
    count,
    effort,
    headline,
    removed_rows,
    shorten,
    untested_rows,
    visible,
)
from git_trim.result import Reason, Result

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
_MOST_UNTESTED_ROWS = 15
_MOST_DIFF_LINES = 120
_LEADING_NOTES = ("blind", "no-tests", "undecided")
_SAID_BY_THE_HEADING = (Reason.TESTS_PASS, Reason.BLIND)


class Painter:
    def __init__(self, stream: TextIO) -> None:
        self.is_terminal = stream.isatty()
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colours = (self.is_terminal or bool(os.environ.get("FORCE_COLOR"))) and not is_plain
        self.width = min(shutil.get_terminal_size().columns, 120) if self.is_terminal else 100

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._colours and style and text else text


def print_report(result: Result, stream: TextIO) -> None:
    stream.write("".join(f"{line}\n" for line in _report(result, Painter(stream))))


def _report(result: Result, paint: Painter) -> Iterator[str]:
    for note in result.notes:
        if note.kind in _LEADING_NOTES:
            yield from _note(note.text, paint)
            yield ""
    yield paint(headline(result), BOLD)
    sizes = f"{result.lines_before:,} -> {count(result.lines_after, 'line')}"
    yield paint(f"{result.base[:8]}..{result.head[:8]}: {sizes}; {effort(result)}", DIM)
    if removed := removed_rows(result):
        yield from ("", paint("Removed" if result.applied_to else "To remove", BOLD))
        yield from _table(removed, RED, paint)
    untested = [row for row in untested_rows(result) if row.first.reason is not Reason.NOT_TRIED]
    if untested:
        yield from ("", paint("Kept, but untested", BOLD))
        yield from _table(untested[:_MOST_UNTESTED_ROWS], YELLOW, paint)
        if len(untested) > _MOST_UNTESTED_ROWS:
            yield paint(f"  and {len(untested) - _MOST_UNTESTED_ROWS} more (--json lists all)", DIM)
    for note in result.notes:
        if note.kind not in _LEADING_NOTES:
            yield from ("", *_note(note.text, paint))
    if removed and result.patch:
        yield from ("", paint("What remains", BOLD))
        lines = list(diff_lines(result.patch, paint))
        is_long = paint.is_terminal and len(lines) > _MOST_DIFF_LINES
        yield from lines[:_MOST_DIFF_LINES] if is_long else lines
        if is_long:
            yield paint(
                f"and {len(lines) - _MOST_DIFF_LINES} more: git show {result.commit[:8]}", DIM
            )
    if result.applied_to:
        yield from ("", f"Written to {visible(result.applied_to)} ({result.commit[:8]}).")
    elif removed:
        yield from ("", f"Nothing was changed. The result is commit {result.commit[:8]}.")
    if result.next_command:
        label = "To undo" if "trim undo" in result.next_command else "Next"
        yield f"{label}: {paint(result.next_command, BOLD)}"


def _note(text: str, paint: Painter) -> list[str]:
    lines = textwrap.wrap(
        visible(text), paint.width if paint.is_terminal else 10_000, initial_indent="! ",
        subsequent_indent="  ", break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip
    return [paint(line, YELLOW) for line in lines]


def _table(rows: list[Row], style: str, paint: Painter) -> Iterator[str]:
    labels = [
        "untested" if r.first.reason in _SAID_BY_THE_HEADING else r.first.reason for r in rows
    ]
    label_width, size_width = max(map(len, labels)), max(len(row.size) for row in rows)
    place_width = min(max(len(row.location) for row in rows), paint.width // 2)
    for row, label in zip(rows, labels, strict=True):
        place = f"{row.location:{place_width}}  {row.size:{size_width}}"
        is_telling = label in ("untested", Reason.DEBUG) or "stray" in row.first.evidence
        summaries = shorten(" | ".join(piece.summary for piece in row.pieces[:9]), 160)
        detail = summaries if is_telling else row.first.evidence
        if paint.is_terminal:
            detail = shorten(detail, max(paint.width - label_width - len(place) - 6, 20))
        yield f"  {paint(f'{label:{label_width}}', style)}  {place}  {paint(visible(detail), DIM)}"


def diff_lines(patch: bytes, paint: Painter) -> Iterator[str]:
    in_header = in_binary = False
    for raw in os.fsdecode(patch).removesuffix("\n").split("\n"):
        line = visible(raw.removesuffix("\r"))
        if line.startswith("diff --git "):
            in_header, in_binary = True, False
        elif line.startswith("@@"):
            in_header = False
        if in_header:
            if not in_binary and not line.startswith("index "):
                yield paint(line, DIM)
            in_binary |= line == "GIT binary patch"
        else:
            yield paint(line, {"+": GREEN, "-": RED, "@": CYAN}.get(line[:1], ""))
