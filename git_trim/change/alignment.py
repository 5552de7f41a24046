"""Lining up a file's two versions as a reader would, where the diff alone does not."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from git_trim.git.changes import FileChange
from git_trim.git.store import Hunk, hunks
from git_trim.languages.outline import Outline

TOKEN = re.compile(r"\w+|[^\w\s]")
_TARGET = re.compile(r"\s*(?:(?:let|mut|const|var) )*([\w.]+)\s*(?::[^=]*)?=(?!=)")
_TRAILING_COMMENT = re.compile(r"""\s(?:# |//|/\*)[^"'\n]*$""")
_TARGET_WEIGHT = 4
_SIMILAR, _VERY_SIMILAR = 0.5, 0.7
_MOST_PAIRS_COMPARED = 40_000
_MOST_LINES_BORROWED = 8


def similarity(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def tokens(line: str) -> frozenset[str]:
    """Words count twice, or any two calls would look alike; what is assigned to counts most."""
    found = TOKEN.findall(_TRAILING_COMMENT.sub("", line))
    words = (word + " " for word in found if word[0].isalnum() or "_" in word)
    target = _TARGET.match(line)
    weights = (f"{target[1]} {copy}" for copy in range(_TARGET_WEIGHT)) if target else ()
    return frozenset((*found, *words, *weights))


def pair_lines(
    old: Sequence[str], new: Sequence[str], beside: Collection[int] = ()
) -> list[tuple[int, int]]:
    """The positions of lines that were edited rather than replaced, in order.

    New lines at the positions in `beside` were written next to the old, so are less likely edits.
    """
    if len(old) * len(new) > _MOST_PAIRS_COMPARED and min(len(old), len(new)) > 1:
        i, j = len(old) // 2, len(new) // 2
        second_half = pair_lines(old[i:], new[j:], {at - j for at in beside})
        return pair_lines(old[:i], new[:j], beside) + [(i + a, j + b) for a, b in second_half]
    after = list(map(tokens, new)) if old else []
    # totals[i][j]: the best sum of similarities among the first i old and j new lines.
    totals = [[0.0] * (len(new) + 1)]
    for before in map(tokens, old):
        above, row = totals[-1], [0.0]
        for j, line in enumerate(after):
            least = _VERY_SIMILAR if j in beside else _SIMILAR
            score = similarity(before, line)
            row.append(max(row[j], above[j + 1], above[j] + score if score >= least else 0))
        totals.append(row)
    pairs, i, j = [], len(old), len(new)
    while totals[i][j]:
        if totals[i][j] == totals[i][j - 1]:
            j -= 1
        elif totals[i][j] == totals[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def statement_hunks(change: FileChange, old: Outline, new: Outline) -> list[Hunk]:
    """The change's hunks, moved so that a new statement owns all its lines.

    A diff is as short when a new function borrows the closing brace of the one before it, but
    then neither can be removed alone.
    """
    result: list[Hunk] = []
    pending = change.hunks[::-1]
    while pending:
        hunk = pending.pop()
        floor = result[-1].new.stop if result else -1
        ceiling = pending[-1].new.start if pending else len(new.text) + 1
        if not hunk.old:
            hunk = _slide(hunk, new, range(floor + 1, ceiling))
        result += _return_borrowed_lines(hunk, change, old, new, ceiling)
    return result


def _overhang(lines: range, new: Outline) -> int:
    """How many lines past `lines` the statements that start in them reach."""
    ends = (s.lines.stop for line in lines if (s := new.statement_starting(line)))
    return max(max(ends, default=0) - lines.stop, 0)


def _slide(hunk: Hunk, new: Outline, room: range) -> Hunk:
    def holds_whole_statements(lines: range) -> bool:
        first = next(filter(new.is_code, lines), None)
        return first is None or bool(new.statement_starting(first) and not _overhang(lines, new))

    if holds_whole_statements(hunk.new):
        return hunk
    for direction in (-1, 1):
        start, stop = hunk.new.start, hunk.new.stop
        for distance in range(1, _MOST_LINES_BORROWED + 1):
            gained, lost = (start - 1, stop - 1) if direction < 0 else (stop, start)
            start, stop = start + direction, stop + direction
            if start not in room or stop not in room or new.text[gained] != new.text[lost]:
                break
            if holds_whole_statements(range(start, stop)):
                at = hunk.old.start + direction * distance
                return Hunk(range(at, at), range(start, stop))
    return hunk


def _return_borrowed_lines(
    hunk: Hunk, change: FileChange, old: Outline, new: Outline, ceiling: int
) -> list[Hunk]:
    borrowed = _overhang(hunk.new, new)
    if not 0 < borrowed <= _MOST_LINES_BORROWED or hunk.new.stop + borrowed >= ceiling:
        return [hunk]
    pairs = pair_lines([old.text[n] for n in hunk.old], [new.text[n] for n in hunk.new])
    edited = {hunk.new[j] for _, j in pairs}
    fresh = {
        line
        for start in hunk.new
        if start not in edited and (statement := new.statement_starting(start))
        if statement.is_compound or statement.lines.stop > hunk.new.stop
        for line in statement.lines
    }
    before = change.old_lines[hunk.old.start : hunk.old.stop + borrowed]
    after = [
        b"\0" * (line in fresh) + change.new_lines[line]
        for line in range(hunk.new.start, hunk.new.stop + borrowed)
    ]
    redone = hunks(b"".join(before), b"".join(after))
    if sum(len(part.old) for part in redone) > len(hunk.old):
        return [hunk]
    return [
        Hunk(_shifted(part.old, hunk.old.start), _shifted(part.new, hunk.new.start))
        for part in redone
    ]


def _shifted(lines: range, by: int) -> range:
    return range(lines.start + by, lines.stop + by)
