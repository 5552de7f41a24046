"""Small phrases that many messages share. All of it is plain text: each report escapes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from git_trim.result import PieceResult, Reason, Result, Status, Strength

_RANGES_IN_A_LOCATION = 3
# Controls other than tab, line separators, marks that reorder text, and surrogates.
_UNSEEN = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_CUT_SHORT = {
    Status.PARTIAL: "The budget ran out",
    Status.INTERRUPTED: "The search was interrupted",
}


def headline(result: Result) -> str:
    """What goes, and what is still open. It says "No slop found" only if nothing is."""
    kept = [finding for finding in result.findings if not finding.removed]
    suggestions = [finding for finding in kept if finding.strength is Strength.SUGGESTED]
    size = count(result.lines_before, "changed line")
    cut_short = _CUT_SHORT.get(result.status)
    if result.removed:
        sentences = [_gain(result)]
        if cut_short:
            sentences.append(f"{cut_short}, so there may be more.")
    elif cut_short:
        sentences = [f"{cut_short} before any of {size} could be removed."]
    elif len(kept) > len(suggestions):
        sentences = [f"Nothing comes out of {size}."]
    elif suggestions:
        sentences = [f"No sure slop in {size}."]
    else:
        sentences = [f"No slop found in {size}."]
    for strength, noun in (Strength.CHOSEN, "choice"), (Strength.SURE, "sure finding"):
        own = [finding for finding in kept if finding.strength is strength]
        refused = [finding for finding in own if finding.evidence]
        if refused:
            sentences.append(f"{count(len(refused), noun)} could not be taken.")
        if len(own) > len(refused):
            sentences.append(f"{count(len(own) - len(refused), noun)} not tried.")
    if suggestions:
        sentences.append(f"{count(len(suggestions), 'suggestion')} to decide on.")
    return " ".join(sentences)


def _gain(result: Result) -> str:
    before, after = result.lines_before, result.lines_after
    verb = "Removed" if result.applied_to else "Can remove"
    if after >= before:
        return f"{verb} {count(len(result.removed), 'piece')}; the line count stays the same."
    share = f"{(before - after) / before:.0%}"
    if after:  # Rounding must not claim that nothing goes, or that nothing stays.
        share = {"0%": "under 1%", "100%": "over 99%"}.get(share, share)
    return f"{verb} {before - after:,} of {count(before, 'changed line')} ({share})."


def effort(result: Result) -> str:
    """Such as "7 test runs in 2.1 s; 3 pieces not checked for a test"."""
    minutes, seconds = divmod(round(result.seconds), 60)
    duration = f"{minutes} min {seconds} s" if minutes else f"{result.seconds:.1f} s"
    text = f"{count(result.runs, 'test run')} in {duration}"
    untried = [piece for piece in result.untested if piece.reason is Reason.NOT_TRIED]
    if untried:
        text += f"; {count(len(untried), 'piece')} not checked for a test"
    return text


def location(pieces: Sequence[PieceResult]) -> str:
    """Such as "calc.py:2-4,9", by the tip's lines, or the base's if the pieces only delete."""
    path = visible(pieces[0].path)
    added = line_ranges(line for piece in pieces for line in piece.added)
    names = added or line_ranges(line for piece in pieces for line in piece.deleted)
    if not names:
        return path
    if len(names) > _RANGES_IN_A_LOCATION:
        names[_RANGES_IN_A_LOCATION - 1 : -1] = ["…"]
    if added:
        return f"{path}:{','.join(names)}"
    return f"{path} (was {','.join(names)})"


def line_runs(lines: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last line of each unbroken run."""
    runs: list[tuple[int, int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][1] == line - 1:
            runs[-1] = (runs[-1][0], line)
        else:
            runs.append((line, line))
    return runs


def line_ranges(lines: Iterable[int]) -> list[str]:
    """Each unbroken run, such as "2-4" or "9"."""
    return [str(first) if first == last else f"{first}-{last}" for first, last in line_runs(lines)]


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def first_few(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b, c and 2 more"."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown


def shorten(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return text[: width - 1] + "…"


def visible(text: str) -> str:
    """One line, with an escape for each character that would act on a display, or is no text."""
    return _UNSEEN.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # A byte that is not UTF-8.
        return f"\\x{code - 0xDC00:02x}"
    return match[0].encode("unicode_escape").decode()
