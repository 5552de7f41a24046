"""Which step wrote each changed line of one file.

The edits are replayed on the base as far as they fit. Lines that the replay leaves open, because
a shell command wrote them or the file drifted, are looked for in the edits' text.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from git_trim.git.changes import FileChange
from git_trim.git.store import MAX_FILE_BYTES, Hunk
from git_trim.trajectory.blame import Blame
from git_trim.trajectory.logs.activity import FromBase
from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.logs.replay import apply_edit
from git_trim.trajectory.logs.shell_edits import ShellEdit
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
    authorship, claims = _replay(change, edits)
    _Matcher(change, authorship, claims).fill()
    if change.old is None:
        filled = [step for step, edit in edits if isinstance(edit, ShellEdit) and edit.fills]
        if filled:
            unquoted = dict.fromkeys(range(len(change.new_lines)), filled[-1])
            authorship.added = unquoted | authorship.added
        certain += [] if change.new_lines else [edits[-1][0]]
    elif change.new is None and certain:
        authorship.deleted = dict.fromkeys(range(len(change.old_lines)), certain[-1])
    steps = (*certain, *authorship.added.values(), *authorship.deleted.values())
    authorship.last_step = max(steps, default=None)
    return authorship


def _is_certain(edit: TextEdit) -> bool:
    return not isinstance(edit, ShellEdit) or edit.whole or edit.appended or edit.fills


class _Claim:
    """The text of one edit, as evidence of what it wrote and took out."""

    def __init__(self, step: int, edit: TextEdit, replayed: bool) -> None:
        self.step = step
        self.edit = edit
        self.replayed = replayed
        self.is_loose = isinstance(edit, ShellEdit) and edit.loose

    @cached_property
    def texts(self) -> tuple[str, str]:
        """The old and the new text, without the lines that they share."""
        if self.is_loose:
            return _bare(self.edit.old), _bare(self.edit.new)
        old, new = (Counter(text.split("\n")) for text in (self.edit.old, self.edit.new))
        return _bare("".join(old - new)), _bare("".join(new - old))

    @cached_property
    def words(self) -> set[str]:
        return _words(f"{self.edit.old} {self.edit.new}")


def _replay(
    change: FileChange, edits: Sequence[tuple[int, TextEdit]]
) -> tuple[Authorship, list[_Claim]]:
    base = text = _text(change.old_lines)
    blame = Blame(_bytes(base))
    earlier: list[str] = []
    claims = [_Claim(step, edit, False) for step, edit in edits[:-_MOST_REPLAYED]]
    for step, edit in edits[-_MOST_REPLAYED:]:
        after: str | None
        if edit.deleted:
            after = ""
        elif edit.undo:
            after = earlier.pop() if earlier else None
        elif isinstance(edit, FromBase):
            after = base
            for part in edit.edits:
                applied = apply_edit(after, part)
                after = after if applied is None else applied
                claims += [_Claim(step, part, True)]
        elif isinstance(edit, ShellEdit) and edit.restored:
            blame, text = Blame(_bytes(base)), base
            continue
        else:
            if edit.whole and edit.old:  # The log shows what others did in between.
                blame.advance(None, _bytes(edit.old.replace("\r\n", "\n")))
            after = apply_edit(text, edit)
            claims.append(_Claim(step, edit, after is not None))
        if after is not None and len(after) <= MAX_FILE_BYTES:
            earlier = earlier if edit.undo else [*earlier[-9:], text]
            blame.advance(step, _bytes(text := after))
    return blame.finish(_bytes(_text(change.new_lines)), change), claims[::-1]


class _Matcher:
    def __init__(self, change: FileChange, authorship: Authorship, claims: list[_Claim]) -> None:
        """`claims` are newest first: of two steps that wrote a line, the later one counts."""
        self.change = change
        self.added, self.deleted = authorship.added, authorship.deleted
        self.claims = claims
        self.unreplayed = [claim for claim in claims if not claim.replayed]

    def fill(self) -> None:
        hunks, lines = self.change.hunks, self.change.new_lines
        bare = {n: _bare(_text([lines[n]])) for hunk in hunks for n in hunk.new}
        repeats = Counter(bare.values())
        for n, text in bare.items():
            is_telling = len(text) >= _TELLING_LENGTH and repeats[text] == 1
            if n not in self.added:
                _note(self.added, n, self._quoting(text, 1, self.claims))
            elif is_telling and (step := self._quoting(text, 1, self.unreplayed)) is not None:
                self.added[n] = max(step, self.added[n])
        for hunk in hunks:
            self._fill_reworded(hunk)
            _fill_wordless(self.added, hunk.new, lines)
            self._fill_deleted(hunk)

    def _quoting(self, bare: str, side: int, claims: Iterable[_Claim]) -> int | None:
        if not re.search(r"\w", bare):
            return None
        return next((claim.step for claim in claims if bare in claim.texts[side]), None)

    def _fill_reworded(self, hunk: Hunk) -> None:
        """Edits within a line quote only the words that change."""
        if not self.unreplayed or not hunk.old:
            return
        old_lines, new_lines = self.change.old_lines, self.change.new_lines
        before = _words(_text(old_lines[hunk.old.start : hunk.old.stop]))
        lost = before - _words(_text(new_lines[hunk.new.start : hunk.new.stop]))
        for n in hunk.new:
            words = set() if n in self.added else _words(_text([new_lines[n]]))
            if words & before:
                counterpart = hunk.old[min(n - hunk.new.start, len(hunk.old) - 1)]
                changed = (words - before) or lost or _moved(old_lines[counterpart], new_lines[n])
                steps = (claim.step for claim in self.unreplayed if changed <= claim.words)
                _note(self.added, n, next(steps, None) if changed else None)

    def _fill_deleted(self, hunk: Hunk) -> None:
        lines = self.change.old_lines
        is_replaced = hunk.new and all(n in self.added for n in hunk.new)
        fallback = self.added[hunk.new[0]] if is_replaced else self._deleting_by_number(hunk)
        for n in hunk.old:
            if n not in self.deleted:
                quoted = self._quoting(_bare(_text([lines[n]])), 0, self.claims)
                _note(self.deleted, n, fallback if quoted is None else quoted)
        _fill_wordless(self.deleted, hunk.old, lines)

    def _deleting_by_number(self, hunk: Hunk) -> int | None:
        low, high = sorted((hunk.old.start, hunk.new.start))
        for claim in self.unreplayed:
            line, count = claim.edit.line, claim.edit.replaced_lines
            if line and count == len(hunk.old) and low - _LINE_SLACK <= line <= high + _LINE_SLACK:
                return claim.step
        return None


def _fill_wordless(steps: dict[int, int], numbers: range, lines: Sequence[bytes]) -> None:
    """Blank lines and lone brackets go with their neighbours."""
    for order, offset in ((numbers, -1), (reversed(numbers), 1)):
        for n in order:
            if n not in steps and not re.search(rb"[\w\x80-\xff]", lines[n]):
                _note(steps, n, steps.get(n + offset))


def _moved(old: bytes, new: bytes) -> set[str]:
    pairs = zip(*(_WORD.findall(_text([line])) for line in (old, new)), strict=False)
    return {word for earlier, word in pairs if word != earlier}


def _note(steps: dict[int, int], line: int, step: int | None) -> None:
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
