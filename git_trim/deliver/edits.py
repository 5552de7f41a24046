"""Carrying the edits of one file back through the commits that wrote it.

A trim turns the tip's lines into the result's. That difference is split into edits of three kinds.
Each kind knows how to restate itself for the version before a commit, and so travels back until
it meets the commit that wrote its lines. Nothing here knows of git objects.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import groupby

from git_trim.git.store import Hunk, hunks

Lines = Sequence[bytes]

_MOST_LINES_COMPARED = 60  # Looking for rewordings takes quadratic time.


class Step:
    """What one commit did to the file."""

    def __init__(self, old: Lines, new: Lines, find_own: Callable[[], Collection[int]]) -> None:
        self.old = old
        self.new = new
        self.hunks = diff(old, new)
        self._find_own = find_own
        #: For each new line, its number in the old version; None if the commit wrote it.
        self.sources: list[int | None] = []
        unchanged_from = 0
        for hunk in self.hunks:
            self.sources += range(unchanged_from, hunk.old.start)
            self.sources += [None] * len(hunk.new)
            unchanged_from = hunk.old.stop
        self.sources += range(unchanged_from, len(old))

    @cached_property
    def own(self) -> Collection[int]:
        """The old lines that the branch wrote. The base's lines are never taken out."""
        return self._find_own()

    @cached_property
    def deleted(self) -> set[bytes]:
        return {self.old[line] for hunk in self.hunks for line in hunk.old}

    def sources_of(self, lines: Iterable[int]) -> set[int]:
        sources = (self.sources[line] for line in lines)
        return {source for source in sources if source is not None}

    def hunks_beside(self, start: int, stop: int) -> list[Hunk]:
        """Those that overlap or border on the new lines from `start` to `stop`."""
        return [h for h in self.hunks if h.new.start <= stop and start <= h.new.stop]

    def old_position(self, position: int) -> int:
        """Where the place before a new line was in the old version."""
        shift = 0
        for hunk in self.hunks:
            if position < hunk.new.stop:
                return min(position + shift, hunk.old.start)
            shift = hunk.old.stop - hunk.new.stop
        return position + shift

    def earlier_wording(self, hunk: Hunk, lines: Collection[int]) -> range:
        """The old lines of the hunk that the commit reworded into `lines`, if it seems to have."""
        if max(len(hunk.old), len(hunk.new)) > _MOST_LINES_COMPARED:
            return range(0)
        old = {self.old[line].strip(): line for line in hunk.old}
        new = [self.new[line].strip() for line in hunk.new]
        wanted = [self.new[line].strip() for line in lines if has_words(self.new[line])]
        found = []
        for text in wanted:
            for match in get_close_matches(text, old, n=1):
                if get_close_matches(match, new, n=1) == [text]:
                    found.append(old[match])
        if 2 * len(found) <= len(wanted):
            return range(0)
        return range(min(found), max(found) + 1)

    def rest_of_body(self, hunk: Hunk, block: Collection[int]) -> list[int]:
        """The old lines of the hunk that carry on an indented body which the block has begun."""
        depths = [len(_indent(self.old[line])) for line in block if has_words(self.old[line])]
        depth = min(depths, default=0)
        body: list[int] = []
        is_open = hunk.old.start - 1 in block and len(_indent(self.old[hunk.old.start - 1])) > depth
        for line in hunk.old:
            is_inside = len(_indent(self.old[line])) > depth
            if line in block:
                is_open = is_inside
            elif is_open and depths and (is_inside or not self.old[line].strip()):
                body.append(line)
            else:
                is_open = False
        return body


@dataclass(frozen=True)
class Deletion:
    lines: frozenset[int]

    def is_touched_by(self, step: Step) -> bool:
        return any(step.sources[line] is None for line in self.lines)

    def before(self, step: Step) -> Deletion | None:
        """The same block as it was before the commit, with the lines that it had then."""
        sources = step.sources_of(self.lines)
        beside = step.hunks_beside(min(self.lines), max(self.lines) + 1)
        if not beside:
            return Deletion(frozenset(sources))
        # A diff pairs blank lines and brackets of unrelated code, so those alone prove nothing.
        block_existed = any(has_words(step.old[line]) for line in sources)
        earlier: set[int] = set()
        for hunk in beside:
            overlap = self.lines.intersection(hunk.new)
            if block_existed and self._holds(hunk) and self._encloses(step.new):
                earlier.update(hunk.old)
            elif overlap:
                earlier.update(step.earlier_wording(hunk, overlap))
        if block_existed or earlier or not self.is_touched_by(step):
            earlier |= sources
        for hunk in beside:
            earlier.update(step.rest_of_body(hunk, earlier))
        own = frozenset(line for line in earlier if line in step.own)
        return Deletion(own) if own else None

    def _holds(self, hunk: Hunk) -> bool:
        if hunk.new:
            return self.lines.issuperset(hunk.new)
        return self.lines.issuperset((hunk.new.start - 1, hunk.new.start))

    def _encloses(self, text: Lines) -> bool:
        """A body or brackets make one thing of all that was inside. Mere neighbours do not."""
        lines = [text[line] for line in self.lines if text[line].strip()]
        return len(set(map(_indent, lines))) > 1 or not all(map(has_words, lines))

    def make(self, places: list[bytes]) -> None:
        for line in self.lines:
            places[line] = b""


@dataclass(frozen=True)
class Indentation:
    """Lines that begin with `new` in place of `old`, as when a `try` around them went."""

    lines: frozenset[int]
    old: bytes
    new: bytes

    def is_touched_by(self, step: Step) -> bool:
        return any(step.sources[line] is None for line in self.lines)

    def before(self, step: Step) -> Indentation | None:
        depth = min(len(_indent(step.new[line])) for line in self.lines)
        sources = step.sources_of(self.lines)
        if self.is_touched_by(step) and not any(has_words(step.old[line]) for line in sources):
            sources = set()
        for hunk in step.hunks_beside(min(self.lines), max(self.lines) + 1):
            earlier = [line for line in hunk.old if step.old[line].strip()]
            # Otherwise this is the commit that wrapped them, or the hunk is outside the block.
            if all(len(_indent(step.old[line])) >= depth for line in earlier):
                sources.update(line for line in earlier if line in step.own)
        return replace(self, lines=frozenset(sources)) if sources else None

    def make(self, places: list[bytes]) -> None:
        for line in self.lines:
            if places[line] and places[line].startswith(self.old):
                places[line] = self.new + places[line].removeprefix(self.old)


@dataclass(frozen=True)
class Replacement:
    """Lines that give way to `text`: the base's own again, or else a formatter's."""

    lines: range
    text: tuple[bytes, ...]
    restores: bool

    def is_touched_by(self, step: Step) -> bool:
        if any(step.sources[line] is None for line in self.lines):
            return True
        for hunk in step.hunks_beside(self.lines.start, self.lines.stop):
            is_inside = self.lines.start < hunk.new.start < self.lines.stop
            if is_inside or self._restores_some_of(step, hunk):
                return True
        return self._was_deleted_by(step)

    def before(self, step: Step) -> Edit | None:
        if not self.is_touched_by(step):
            start = step.old_position(self.lines.start)
            return replace(self, lines=range(start, start + len(self.lines)))
        if not self.restores:
            return None
        if not self._was_deleted_by(step):
            lines = self._lines_before(step)
            if lines is not None:
                is_there = tuple(step.old[lines.start : lines.stop]) == self.text
                return None if is_there else replace(self, lines=lines)
        # The base's lines come back in this commit. What took their place may be older.
        rest = {line for line in step.sources_of(self.lines) if line in step.own}
        return Deletion(frozenset(rest)) if rest else None

    def _restores_some_of(self, step: Step, hunk: Hunk) -> bool:
        lines = (line for line in hunk.old if step.old[line] in self.text)
        return self.restores and any(line not in step.own for line in lines)

    def _was_deleted_by(self, step: Step) -> bool:
        present = step.new[self.lines.start : self.lines.stop]
        missing = set(filter(has_words, self.text)).difference(present)
        return self.restores and bool(missing) and missing <= step.deleted

    def _lines_before(self, step: Step) -> range | None:
        """The same place in the old version, unless the commit mixed it up with other work."""
        earlier = step.sources_of(self.lines)
        for hunk in step.hunks_beside(self.lines.start, self.lines.stop):
            overlap = [line for line in hunk.new if line in self.lines]
            if len(overlap) == len(hunk.new):
                earlier.update(hunk.old)
            elif overlap and hunk.old:
                reworded = step.earlier_wording(hunk, overlap)
                if not reworded:
                    return None
                earlier.update(reworded)
            elif self._restores_some_of(step, hunk):
                return None
        if not earlier:
            start = step.old_position(self.lines.start)
            return range(start, start)
        lines = range(min(earlier), max(earlier) + 1)
        if all(line in step.own or step.old[line] in self.text for line in lines):
            return lines
        return None

    def make(self, places: list[bytes]) -> None:
        for line in self.lines:
            places[line] = b""


Edit = Deletion | Indentation | Replacement


def split_into_edits(tip: Lines, result: Lines, base: Collection[bytes]) -> list[Edit]:
    """`base` holds the lines that the file had before the branch."""
    edits: list[Edit] = []
    for hunk in diff(tip, result):
        old = tip[hunk.old.start : hunk.old.stop]
        new = result[hunk.new.start : hunk.new.stop]
        inner = diff(_unindented(old), _unindented(new))
        for part in inner:
            lines = hunk.old[part.old.start : part.old.stop]
            text = tuple(new[part.new.start : part.new.stop])
            if text:
                edits.append(Replacement(lines, text, all(line in base for line in text)))
            else:
                edits.append(Deletion(frozenset(lines)))
        old_pairs = _outside([part.old for part in inner], hunk.old)
        new_pairs = _outside([part.new for part in inner], hunk.new)
        edits += _indentations(tip, result, zip(old_pairs, new_pairs, strict=True))
    return edits


def _unindented(lines: Lines) -> list[bytes]:
    return [line.lstrip(b" \t") or line for line in lines]


def _outside(parts: list[range], lines: range) -> list[int]:
    """The lines whose offsets are in none of the parts."""
    inside = {offset for part in parts for offset in part}
    return [line for offset, line in enumerate(lines) if offset not in inside]


def _indentations(tip: Lines, result: Lines, pairs: Iterable[tuple[int, int]]) -> list[Edit]:
    def change(pair: tuple[int, int]) -> tuple[bytes, bytes]:
        old, new = _indent(tip[pair[0]]), _indent(result[pair[1]])
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        return old, new

    return [
        Indentation(frozenset(line for line, _ in run), old, new)
        for (old, new), run in groupby(pairs, change)
        if old != new
    ]


def deleted_texts(tip: Lines, edits: Iterable[Edit]) -> set[bytes]:
    """The lines that the edits take out and do not reword, without their indentation."""
    texts = set()
    for edit in edits:
        lines = {tip[line].strip() for line in edit.lines if has_words(tip[line])}
        if isinstance(edit, Deletion):
            texts |= lines
        elif isinstance(edit, Replacement) and len(edit.text) <= _MOST_LINES_COMPARED:
            joined, new = b"".join(edit.text), [line.strip() for line in edit.text]
            for line in lines:
                if line.rstrip(b",") not in joined and not get_close_matches(line, new):
                    texts.add(line)
    return texts


def surroundings(lines: Lines, edit: Edit) -> tuple[bytes, ...]:
    """The edit's lines, and two more on each side."""
    if isinstance(edit, Replacement):
        start, stop = edit.lines.start, edit.lines.stop
    else:
        start, stop = min(edit.lines), max(edit.lines) + 1
    return tuple(lines[max(start - 2, 0) : stop + 2])


def without_blocks(lines: Lines, blocks: Iterable[list[bytes]]) -> list[bytes]:
    """Each block is a run of lines without their indentation, and may stand anywhere."""
    texts = [line.strip() for line in lines]
    starts = {text: line for line, text in enumerate(texts)}
    gone: set[int] = set()
    for block in blocks:
        start = starts.get(block[0])
        if start is not None and texts[start : start + len(block)] == block:
            gone.update(range(start, start + len(block)))
    return [text for line, text in enumerate(lines) if line not in gone]


def edited(lines: Lines, edits: Iterable[Edit]) -> list[bytes]:
    places = list(lines)
    inserted: dict[int, list[bytes]] = {}
    for edit in edits:
        edit.make(places)
        if isinstance(edit, Replacement):
            inserted.setdefault(edit.lines.start, []).extend(edit.text)
    for position in sorted(inserted, reverse=True):
        places[position:position] = inserted[position]
    kept = [line for line in places if line]
    # A line that was the file's last may lack its ending.
    return [line if line.endswith(b"\n") else line + b"\n" for line in kept[:-1]] + kept[-1:]


def merged(base: Lines, ours: Lines, theirs: Lines) -> list[bytes] | None:
    """With both sides' changes, or None if they clash. Unlike git's, they may be neighbours."""
    changes = set()
    for side in (ours, theirs):
        for hunk in diff(base, side):
            text = tuple(side[hunk.new.start : hunk.new.stop])
            changes.add((hunk.old.start, hunk.old.stop, text))
    edits: list[Replacement] = []
    for start, stop, text in sorted(changes):
        if edits and (start < edits[-1].lines.stop or stop == edits[-1].lines.start):
            return None
        edits.append(Replacement(range(start, stop), text, restores=False))
    return edited(base, edits)


def diff(old: Lines, new: Lines) -> list[Hunk]:
    return hunks(b"".join(old), b"".join(new))


def has_words(line: bytes) -> bool:
    return bool(line.strip(b" \t\r\n()[]{}<>,;:'\"`#/*-="))


def _indent(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]
