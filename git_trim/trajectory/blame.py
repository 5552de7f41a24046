"""Following a file's lines through its versions."""

from __future__ import annotations

from git_trim.git.changes import FileChange
from git_trim.git.store import hunks
from git_trim.trajectory.model import Authorship


class Blame:
    def __init__(self, base: bytes) -> None:
        self._text = base
        count = base.count(b"\n") + (not base.endswith(b"\n") and bool(base))
        # Per line of the current version: the step that wrote it, and its line in the base.
        self._origins: list[tuple[int | None, int | None]] = [(None, n) for n in range(count)]
        self._deleted_by: dict[int, int | None] = {}

    def advance(self, step: int | None, text: bytes) -> None:
        for hunk in reversed(hunks(self._text, text)):
            replaced = slice(hunk.old.start, hunk.old.stop)
            lines = (line for _, line in self._origins[replaced] if line is not None)
            self._deleted_by.update(dict.fromkeys(lines, step))
            self._origins[replaced] = [(step, None)] * len(hunk.new)
        self._text = text

    def finish(self, tip: bytes, change: FileChange) -> Authorship:
        self.advance(None, tip)  # Work that no version holds has no step.
        origins, deleted_by, authorship = self._origins, self._deleted_by, Authorship()
        for hunk in change.hunks:
            authorship.added |= {n: by for n in hunk.new if (by := origins[n][0]) is not None}
            authorship.deleted |= {n: by for n in hunk.old if (by := deleted_by.get(n)) is not None}
        return authorship
