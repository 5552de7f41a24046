"""What several reports say in the same words. All of it is plain text: each report escapes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from git_trim.result import PieceResult, Reason, Result, Status, Verdict

_RANGES_IN_A_LOCATION = 3
# Controls other than tab, line separators, marks that reorder text, and surrogates.
_UNSEEN = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_INERT = (Reason.SCRATCH, Reason.DEBUG, Reason.DEAD, Reason.COSMETIC)
_CUT_SHORT = {
    Status.PARTIAL: " The budget ran out, so there may be more.",
    Status.INTERRUPTED: " The search was interrupted, so there may be more.",
}


@dataclass(frozen=True)
class Row:
    """Neighbouring pieces of one file, about which there is the same thing to say."""

    pieces: tuple[PieceResult, ...]

    @property
    def first(self) -> PieceResult:
        """Has the path, verdict, reason and evidence of them all."""
        return self.pieces[0]

    @property
    def lines(self) -> int:
        return total_lines(self.pieces)

    @property
    def location(self) -> str:
        return location(self.pieces)

    @property
    def size(self) -> str:
        """Such as "+3 -1"; empty for a change of mode, name or binary content."""
        added = sum(len(piece.added) for piece in self.pieces)
        signed = (("+", added), ("-", self.lines - added))
        return " ".join(f"{sign}{lines}" for sign, lines in signed if lines)


def rows(pieces: Iterable[PieceResult]) -> list[Row]:
    grouped = groupby(pieces, lambda p: (p.path, p.verdict, p.reason, p.evidence, p.removed))
    return [Row(tuple(neighbours)) for _, neighbours in grouped]


def removed_rows(result: Result) -> list[Row]:
    """Removals that change behaviour come first, so that a shortened list never hides one."""
    removed = (row for row in rows(result.pieces) if row.first.removed)
    return sorted(removed, key=lambda row: row.first.reason in _INERT)


def untested_rows(result: Result) -> list[Row]:
    """Deleted files come first, so that a shortened list never hides one."""
    kept = (row for row in rows(result.pieces) if not row.first.removed)
    untested = (row for row in kept if row.first.verdict is Verdict.UNTESTED)
    return sorted(untested, key=lambda row: row.first.reason is not Reason.DELETED_FILE)


def location(pieces: Sequence[PieceResult]) -> str:
    """Such as "calc.py:2-4,9", by the tip's lines, or the base's if the pieces only delete."""
    path = visible(pieces[0].path)
    added = line_ranges(line for piece in pieces for line in piece.added)
    names = added or line_ranges(line for piece in pieces for line in piece.deleted)
    if not names:
        return path
    if len(names) > _RANGES_IN_A_LOCATION:
        names[_RANGES_IN_A_LOCATION - 1 : -1] = ["…"]
    return f"{path}:{','.join(names)}" if added else f"{path} (was {','.join(names)})"


def line_ranges(lines: Iterable[int]) -> list[str]:
    """Each unbroken run, such as "2-4" or "9"."""
    ranges: list[tuple[int, int]] = []
    for line in sorted(set(lines)):
        first = ranges.pop()[0] if ranges and ranges[-1][1] == line - 1 else line
        ranges.append((first, line))
    return [str(first) if first == last else f"{first}-{last}" for first, last in ranges]


def headline(result: Result) -> str:
    before, after = result.lines_before, result.lines_after
    verb = "Removed" if result.applied_to else "Can remove"
    if not result.removed:
        sentence = f"No slop found in {count(before, 'changed line')}."
    elif after >= before:
        sentence = f"{verb} {count(len(result.removed), 'piece')}; the line count stays the same."
    else:
        share = f"{(before - after) / before:.0%}"
        if after:  # Rounding must not claim that nothing goes, or that nothing stays.
            share = {"0%": "under 1%", "100%": "over 99%"}.get(share, share)
        sentence = f"{verb} {before - after:,} of {count(before, 'changed line')} ({share})."
    return sentence + _CUT_SHORT.get(result.status, "")


def lines_by_verdict(result: Result) -> dict[Verdict, int]:
    """Only the verdicts that some piece has."""
    pieces = {v: [piece for piece in result.pieces if piece.verdict is v] for v in Verdict}
    return {verdict: total_lines(having) for verdict, having in pieces.items() if having}


def effort(result: Result) -> str:
    """Such as "7 test runs in 2.1 s"."""
    minutes, seconds = divmod(round(result.seconds), 60)
    duration = f"{minutes} min {seconds} s" if minutes else f"{result.seconds:.1f} s"
    return f"{count(result.runs, 'test run')} in {duration}"


def total_lines(pieces: Iterable[PieceResult]) -> int:
    return sum(piece.lines for piece in pieces)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b, c and 2 more"."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def visible(text: str) -> str:
    """One line, with an escape for each character that would act on a display, or is no text."""
    return _UNSEEN.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # A byte that is not UTF-8.
        return f"\\x{code - 0xDC00:02x}"
    return match[0].encode("unicode_escape").decode()
