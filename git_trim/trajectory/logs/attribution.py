"""Which step wrote each changed line of one file.

The edits are replayed on the base as far as they fit. Lines that the replay leaves open, because
a shell command wrote them or the file drifted, are looked for in the edits' text.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from git_trim.git.changes import FileChange
from git_trim.git.store import MAX_FILE_BYTES, Hunk
from git_trim.trajectory.lines import Version, authorship_of
from git_trim.trajectory.logs.activity import MOST_UNDONE
from git_trim.trajectory.logs.edits import (
    FromBase,
    ShellEdit,
    apply_edit,
    fills,
    is_loose,
    is_restore,
)
from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.model import Authorship

# What quoting, escaping and formatters add or take away.
_NOISE = re.compile(r"""\\+[nt]|[\s\\'"]+""")
_WORD = re.compile(r"\w+|[-+*%<>=!&|^~]+")
_TELLING_LENGTH = 8
_LINE_SLACK = 3
_MOST_REPLAYED = 1000  # Per file. Each costs a diff; older edits are only matched by text.


def attribute(change: FileChange, edits: Sequence[tuple[int, TextEdit]]) -> Authorship:
    """`edits` pairs each edit of the file with its step, oldest first."""
    certain = [step for step, edit in edits if _is_certain(edit)]
    if not change.is_text or not edits:
        return Authorship(last_step=max(certain, default=None))
    authorship, quotes = _replay(change, edits)
    _Matcher(change, authorship, quotes).fill()
    if change.old is None:
        filling = [step for step, edit in edits if fills(edit)]
        if filling:
            for number in range(len(change.new_lines)):
                authorship.added.setdefault(number, filling[-1])
        if not change.new_lines:
            certain.append(edits[-1][0])
    elif change.new is None and certain:
        authorship.deleted = dict.fromkeys(range(len(change.old_lines)), certain[-1])
    steps = (*certain, *authorship.added.values(), *authorship.deleted.values())
    authorship.last_step = max(steps, default=None)
    return authorship


def _is_certain(edit: TextEdit) -> bool:
    """Whether the file was surely touched, and not just named."""
    return not isinstance(edit, ShellEdit) or edit.whole or edit.appended or edit.fills


@dataclass
class _Quote:
    """The text of one edit, as evidence of what it wrote and took out."""

    step: int
    edit: TextEdit
    was_replayed: bool

    @cached_property
    def old(self) -> str:
        return self._only_in(self.edit.old, self.edit.new)

    @cached_property
    def new(self) -> str:
        return self._only_in(self.edit.new, self.edit.old)

    @cached_property
    def words(self) -> set[str]:
        return _words(f"{self.edit.old} {self.edit.new}")

    def _only_in(self, text: str, other: str) -> str:
        """Lines that both sides have are context, which the edit did not write."""
        if is_loose(self.edit):
            return _bare(text)
        return _bare("".join(Counter(text.split("\n")) - Counter(other.split("\n"))))


def _replay(
    change: FileChange, edits: Sequence[tuple[int, TextEdit]]
) -> tuple[Authorship, list[_Quote]]:
    base = text = _text(change.old_lines)
    first = version = Version.first(_bytes(base))
    earlier: list[str] = []
    quotes = [_Quote(step, edit, False) for step, edit in edits[:-_MOST_REPLAYED]]
    for step, edit in edits[-_MOST_REPLAYED:]:
        after: str | None
        if is_restore(edit):
            version, text = first, base
            continue
        if edit.deleted:
            after = ""
        elif edit.undo:
            after = earlier.pop() if earlier else None
        elif isinstance(edit, FromBase):
            after = _apply_those_that_fit(base, edit.edits)
            quotes += [_Quote(step, part, True) for part in edit.edits]
        else:
            if edit.whole and edit.old:  # The log shows what others did in between.
                version = version.edited(_bytes(edit.old.replace("\r\n", "\n")))
            after = apply_edit(text, edit)
            quotes.append(_Quote(step, edit, after is not None))
        if after is None or len(after) > MAX_FILE_BYTES:
            continue
        if not edit.undo:
            earlier = [*earlier, text][-MOST_UNDONE:]
        text = after
        version = version.edited(_bytes(text), step)
    tip = version.edited(_bytes(_text(change.new_lines)))
    return authorship_of(change, tip), quotes[::-1]


def _apply_those_that_fit(text: str, edits: Iterable[TextEdit]) -> str:
    for edit in edits:
        after = apply_edit(text, edit)
        if after is not None:
            text = after
    return text


class _Matcher:
    """Finds steps for the lines that the replay left open."""

    def __init__(self, change: FileChange, authorship: Authorship, quotes: list[_Quote]) -> None:
        """`quotes` are newest first: of two steps that wrote a line, the later one counts."""
        self.change = change
        self.added, self.deleted = authorship.added, authorship.deleted
        self.quotes = quotes
        self.unreplayed = [quote for quote in quotes if not quote.was_replayed]

    def fill(self) -> None:
        self._fill_quoted()
        for hunk in self.change.hunks:
            self._fill_reworded(hunk)
            _fill_wordless(self.added, hunk.new, self.change.new_lines)
            self._fill_deleted(hunk)

    def _fill_quoted(self) -> None:
        lines = self.change.new_lines
        texts = {n: _bare(_text([lines[n]])) for hunk in self.change.hunks for n in hunk.new}
        repeats = Counter(texts.values())
        for number, text in texts.items():
            if number not in self.added:
                _set_step(self.added, number, _step_that_wrote(text, self.quotes))
            elif len(text) >= _TELLING_LENGTH and repeats[text] == 1:
                rewritten_in = _step_that_wrote(text, self.unreplayed)
                self.added[number] = max(self.added[number], rewritten_in or 0)

    def _fill_reworded(self, hunk: Hunk) -> None:
        """Edits within a line quote only the words that change."""
        if not self.unreplayed or not hunk.old:
            return
        old_lines, new_lines = self.change.old_lines, self.change.new_lines
        before = _words(_text(old_lines[hunk.old.start : hunk.old.stop]))
        lost = before - _words(_text(new_lines[hunk.new.start : hunk.new.stop]))
        for offset, number in enumerate(hunk.new):
            words = _words(_text([new_lines[number]]))
            if number in self.added or not words & before:
                continue
            counterpart = old_lines[hunk.old[min(offset, len(hunk.old) - 1)]]
            changed = (words - before) or lost or _reordered(counterpart, new_lines[number])
            if changed:
                steps = (quote.step for quote in self.unreplayed if changed <= quote.words)
                _set_step(self.added, number, next(steps, None))

    def _fill_deleted(self, hunk: Hunk) -> None:
        lines = self.change.old_lines
        if hunk.new and all(number in self.added for number in hunk.new):
            likely: int | None = self.added[hunk.new[0]]
        else:
            likely = self._step_that_deleted_by_number(hunk)
        for number in hunk.old:
            if number not in self.deleted:
                quoted = _step_that_deleted(_bare(_text([lines[number]])), self.quotes)
                _set_step(self.deleted, number, likely if quoted is None else quoted)
        _fill_wordless(self.deleted, hunk.old, lines)

    def _step_that_deleted_by_number(self, hunk: Hunk) -> int | None:
        low, high = sorted((hunk.old.start, hunk.new.start))
        for quote in self.unreplayed:
            line, count = quote.edit.line, quote.edit.replaced_lines
            if line and count == len(hunk.old) and low - _LINE_SLACK <= line <= high + _LINE_SLACK:
                return quote.step
        return None


def _step_that_wrote(text: str, quotes: Iterable[_Quote]) -> int | None:
    if not re.search(r"\w", text):
        return None
    return next((quote.step for quote in quotes if text in quote.new), None)


def _step_that_deleted(text: str, quotes: Iterable[_Quote]) -> int | None:
    if not re.search(r"\w", text):
        return None
    return next((quote.step for quote in quotes if text in quote.old), None)


def _fill_wordless(steps: dict[int, int], numbers: range, lines: Sequence[bytes]) -> None:
    """Blank lines and lone brackets go with the line before, or else with the line after."""
    for order, offset in ((numbers, -1), (reversed(numbers), 1)):
        for number in order:
            if number not in steps and not re.search(rb"[\w\x80-\xff]", lines[number]):
                _set_step(steps, number, steps.get(number + offset))


def _reordered(old: bytes, new: bytes) -> set[str]:
    pairs = zip(_WORD.findall(_text([old])), _WORD.findall(_text([new])), strict=False)
    return {word for earlier, word in pairs if word != earlier}


def _set_step(steps: dict[int, int], line: int, step: int | None) -> None:
    if step is not None:
        steps[line] = step


def _bare(text: str) -> str:
    return _NOISE.sub("", text)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(re.sub(r"\\[nt]", " ", text)))


def _text(lines: Sequence[bytes]) -> str:
    return b"".join(lines).decode(errors="replace").replace("\r\n", "\n")


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
