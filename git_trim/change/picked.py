"""Reading the lines that someone picked as they were meant."""

from __future__ import annotations

import re
from collections.abc import Iterable

from git_trim.change.model import CutFile, LineRange

_WORD_OR_NUMBER = re.compile(r"\w")
_CLOSING_WORDS = frozenset({"end", "fi", "done", "esac"})


def is_telling(line: str) -> bool:
    """Whether a line says anything, unlike a blank line or one that only opens or closes."""
    return bool(_WORD_OR_NUMBER.search(line)) and line.strip() not in _CLOSING_WORDS


def picked_runs(file: CutFile, ranges: Iterable[LineRange]) -> list[range]:
    """The ranges counted from 0, with those that follow on from each other made one.

    Picks may come a line at a time, and leave out blank lines. Ranges that overlap stay apart, as
    each may be taken without the other.
    """
    runs: list[range] = []
    for _, first, last in sorted(set(ranges)):
        run = range(max(first - 1, 0), min(last, len(file.change.new_lines)))
        if not run:
            continue
        if runs and _follows_on(file, runs[-1], run):
            run = range(runs.pop().start, run.stop)
        runs.append(run)
    return runs


def _follows_on(file: CutFile, earlier: range, later: range) -> bool:
    between = range(earlier.stop, later.start)
    return earlier.stop <= later.start and not any(file.text[line].strip() for line in between)
