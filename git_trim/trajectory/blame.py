"""Following a file's lines through its versions."""

from __future__ import annotations

from typing import NamedTuple

from git_trim.git.changes import FileChange
from git_trim.git.store import count_lines, hunks
from git_trim.trajectory.model import Authorship


class _Origin(NamedTuple):
    step: int | None
    base_line: int | None = None
    replaces_base: bool = True  # It is a line of the base, or took the place of one that was.


class Blame:
    def __init__(self, base: bytes) -> None:
        self._text = base
        self._origins = [_Origin(None, line) for line in range(count_lines(base))]
        self._deleted_by: dict[int, int | None] = {}

    def advance(self, step: int | None, text: bytes) -> None:
        for hunk in reversed(hunks(self._text, text)):
            place = slice(hunk.old.start, hunk.old.stop)
            replaced = self._origins[place]
            lines = (origin.base_line for origin in replaced if origin.base_line is not None)
            self._deleted_by.update(dict.fromkeys(lines, step))
            origin = _Origin(step, None, any(origin.replaces_base for origin in replaced))
            self._origins[place] = [origin] * len(hunk.new)
        self._text = text

    def finish(self, tip: bytes, change: FileChange) -> Authorship:
        self.advance(None, tip)  # Work that no version holds has no step.
        origins, deleted_by, authorship = self._origins, self._deleted_by, Authorship()
        for hunk in change.hunks:
            authorship.added |= {n: by for n in hunk.new if (by := origins[n].step) is not None}
            authorship.deleted |= {n: by for n in hunk.old if (by := deleted_by.get(n)) is not None}
            authorship.replacements.update(n for n in hunk.new if origins[n].replaces_base)
        return authorship
