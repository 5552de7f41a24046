"""Following lines through the versions of a file, as `git blame` does.

Commits, checkpoints and the edits in a log all come down to a series of texts, so all use this.
"""

from __future__ import annotations

from dataclasses import dataclass

from git_trim.git.changes import FileChange
from git_trim.git.store import count_lines, hunks
from git_trim.trajectory.model import Authorship


@dataclass(eq=False, slots=True)
class Line:
    """One object stands for a line in all the versions that have it."""

    step: int | None  # None if it is not known who wrote it.
    first_number: int | None = None  # In the first version, from 0.
    replaces_first: bool = True  # It is in the first version, or took the place of a line that was.


@dataclass(frozen=True, eq=False)
class Version:
    text: bytes
    lines: list[Line]
    deleted_by: dict[Line, int]  # Earlier lines that a known step took out.

    @classmethod
    def first(cls, text: bytes) -> Version:
        return cls(text, [Line(None, number) for number in range(count_lines(text))], {})

    def edited(self, text: bytes, step: int | None = None) -> Version:
        if text == self.text:
            return self
        lines: list[Line] = []
        deleted_by = dict(self.deleted_by)
        position = 0
        for hunk in hunks(self.text, text):
            replaced = self.lines[hunk.old.start : hunk.old.stop]
            replaces_first = any(line.replaces_first for line in replaced)
            lines += self.lines[position : hunk.old.start]
            lines += [Line(step, None, replaces_first) for _ in hunk.new]
            if step is not None:
                deleted_by.update(dict.fromkeys(replaced, step))
            position = hunk.old.stop
        return Version(text, lines + self.lines[position:], deleted_by)


def authorship_of(change: FileChange, tip: Version) -> Authorship:
    """`tip` has the change's new text, and its first version had the old."""
    deleted_by = {line.first_number: step for line, step in tip.deleted_by.items()}
    authorship = Authorship()
    for hunk in change.hunks:
        for number in hunk.new:
            line = tip.lines[number]
            if line.step is not None:
                authorship.added[number] = line.step
            if line.replaces_first:
                authorship.replacements.add(number)
        for number in hunk.old:
            if number in deleted_by:
                authorship.deleted[number] = deleted_by[number]
    return authorship


def numbers_in(other: bytes, text: bytes) -> list[int | None]:
    """For each line of `text`, its number in the other version, if it is there."""
    return [line.first_number for line in Version.first(other).edited(text).lines]
