"""Lining up a file's two versions as a reader would, where the diff alone does not.

A diff says which lines changed. It does not say which new line is an edit of which old one, and
it is free to start an insertion in the middle of a statement.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from git_trim.change.picked import is_telling
from git_trim.git.changes import FileChange
from git_trim.git.store import Hunk, hunks
from git_trim.languages.outline import Outline

#: A line's text, and the name of the function or class that starts on it, if any.
Line = tuple[str, str]

TOKEN = re.compile(r"\w+|[^\w\s]")
_TARGET = re.compile(r"\s*(?:(?:let|mut|const|var) )*([\w.]+)\s*(?::[^=]*)?=(?!=)")
_TRAILING_COMMENT = re.compile(r"""(?<=\S)\s+(?:# |//|/\*)[^"'\n]*$""")
_TARGET_WEIGHT = 4
_SIMILAR, _VERY_SIMILAR = 0.5, 0.7
_SAME_DEFINITION = 2.0  # More than any likeness of text.
_MOST_PAIRS_COMPARED = 40_000
_MOST_LINES_BORROWED = 8


def similarity(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 for nothing in common, to 1 for the same."""
    if not one and not other:
        return 0.0
    return 2 * len(one & other) / (len(one) + len(other))


def _tokens(line: str) -> frozenset[str]:
    """Words count twice, or any two calls would look alike; what is assigned to counts most."""
    found = TOKEN.findall(_TRAILING_COMMENT.sub("", line))
    found += [f"{token} again" for token in found if token[0].isalnum() or "_" in token]
    target = _TARGET.match(line)
    if target:
        found += [f"{target[1]} {copy}" for copy in range(_TARGET_WEIGHT)]
    return frozenset(found)


def pair_lines(
    old: Sequence[Line], new: Sequence[Line], beside: Collection[int] = ()
) -> list[tuple[int, int]]:
    """The positions of lines that were edited rather than replaced, in order.

    New lines at the positions in `beside` were written next to the old, so are less likely edits.
    """
    if not old or not new:
        return []
    if len(old) * len(new) > _MOST_PAIRS_COMPARED and min(len(old), len(new)) > 1:
        i, j = len(old) // 2, len(new) // 2
        first_half = pair_lines(old[:i], new[:j], {at for at in beside if at < j})
        second_half = pair_lines(old[i:], new[j:], {at - j for at in beside if at >= j})
        return first_half + [(i + before, j + after) for before, after in second_half]
    totals = _best_totals(old, new, beside)
    pairs = []
    i, j = len(old), len(new)
    while totals[i][j]:
        if totals[i][j] == totals[i][j - 1]:
            j -= 1
        elif totals[i][j] == totals[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def _best_totals(
    old: Sequence[Line], new: Sequence[Line], beside: Collection[int]
) -> list[list[float]]:
    """At [i][j], the best sum of similarities among the first i old and j new lines."""
    afters = [
        (_tokens(text), name, _VERY_SIMILAR if j in beside else _SIMILAR)
        for j, (text, name) in enumerate(new)
    ]
    totals = [[0.0] * (len(new) + 1)]
    for text, old_name in old:
        before, above, row = _tokens(text), totals[-1], [0.0]
        for j, (after, new_name, least) in enumerate(afters):
            score = similarity(before, after)
            if old_name and old_name == new_name:
                score += _SAME_DEFINITION
            best = max(row[j], above[j + 1])
            if score >= least:
                best = max(best, above[j] + score)
            row.append(best)
        totals.append(row)
    return totals


def statement_hunks(change: FileChange, old: Outline, new: Outline) -> list[Hunk]:
    """The change's hunks, moved so that a new statement owns all its lines.

    A diff is as short when a new function borrows the closing brace of the one before it, but
    then neither can be removed alone.
    """
    result: list[Hunk] = []
    starts = [hunk.new.start for hunk in change.hunks] + [len(new.text) + 1]
    for hunk, ceiling in zip(change.hunks, starts[1:], strict=True):
        floor = result[-1].new.stop if result else -1
        if not hunk.old:
            hunk = _slide(hunk, new, range(floor + 1, ceiling))
        result += _return_borrowed_lines(hunk, change, old, new, ceiling)
    return result


def _overhang(lines: range, new: Outline) -> int:
    """How many lines past `lines` the statements that start in them reach."""
    end = lines.stop
    for line in lines:
        statement = new.statement_starting(line)
        if statement:
            end = max(end, statement.lines.stop)
    return end - lines.stop


def _holds_whole_statements(lines: range, new: Outline) -> bool:
    first = next(filter(new.is_code, lines), None)
    if first is None:
        return True
    return new.statement_starting(first) is not None and not _overhang(lines, new)


def _slide(hunk: Hunk, new: Outline, room: range) -> Hunk:
    """An insertion can move by a line whenever it gains the same text as it loses."""
    if _holds_whole_statements(hunk.new, new):
        return hunk
    for direction in (-1, 1):
        lines = hunk.new
        for distance in range(1, _MOST_LINES_BORROWED + 1):
            moved = _shifted(lines, direction)
            if moved.start not in room or moved.stop not in room:
                break
            first, last = min(lines.start, moved.start), max(lines.stop, moved.stop) - 1
            if new.text[first] != new.text[last]:
                break
            if _holds_whole_statements(moved, new):
                return Hunk(_shifted(hunk.old, direction * distance), moved)
            lines = moved
    return hunk


def _return_borrowed_lines(
    hunk: Hunk, change: FileChange, old: Outline, new: Outline, ceiling: int
) -> list[Hunk]:
    """Diff the hunk again with the lines after it, forbidding new statements to match old text."""
    borrowed = _overhang(hunk.new, new)
    if not 0 < borrowed <= _MOST_LINES_BORROWED or hunk.new.stop + borrowed >= ceiling:
        return [hunk]
    fresh = _lines_of_new_statements(hunk, old, new)
    before = change.old_lines[hunk.old.start : hunk.old.stop + borrowed]
    after = []
    for line in range(hunk.new.start, hunk.new.stop + borrowed):
        mark = b"\0" if line in fresh else b""
        after.append(mark + change.new_lines[line])
    redone = hunks(b"".join(before), b"".join(after))
    if sum(len(part.old) for part in redone) > len(hunk.old):
        # That shows unchanged lines as changed, which is worth it only for closing brackets.
        if any(map(is_telling, new.text[hunk.new.stop : hunk.new.stop + borrowed])):
            return [hunk]
    return [
        Hunk(_shifted(part.old, hunk.old.start), _shifted(part.new, hunk.new.start))
        for part in redone
    ]


def _lines_of_new_statements(hunk: Hunk, old: Outline, new: Outline) -> set[int]:
    pairs = pair_lines(headed(old, hunk.old), headed(new, hunk.new))
    edited = {hunk.new[after] for _, after in pairs}
    found: set[int] = set()
    for line in hunk.new:
        statement = new.statement_starting(line)
        if not statement or line in edited or line in found:
            continue
        if statement.is_compound or statement.lines.stop > hunk.new.stop:
            found.update(statement.lines)
    return found


def headed(outline: Outline, lines: Iterable[int]) -> list[Line]:
    return [(outline.text[line], outline.scopes.defined.get(line, "")) for line in lines]


def _shifted(lines: range, by: int) -> range:
    return range(lines.start + by, lines.stop + by)
