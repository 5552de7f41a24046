"""A unified diff as edits, the form in which all other changes come from a log."""

from __future__ import annotations

from dataclasses import astuple

from git_trim.diffs import FileDiff, read_diff, read_hunks
from git_trim.trajectory.logs.events import TextEdit


class FilePatch(FileDiff):
    @property
    def edits(self) -> list[TextEdit]:
        if self.deleted:
            return [TextEdit(self.path, deleted=True)]
        edits = edits_in_hunks(self.path, self.text)
        if self.created:
            return [TextEdit(self.path, new="".join(edit.new for edit in edits), whole=True)]
        if self.old_path != self.path:
            return [TextEdit(self.old_path, moved_to=self.path), *edits]
        return edits or [TextEdit(self.path)]


def file_patches(diff: str) -> list[FilePatch]:
    return [FilePatch(*astuple(file)) for file in read_diff(diff)]


def edits_in_hunks(path: str, text: str) -> list[TextEdit]:
    """An edit for each hunk, with its context."""
    edits = []
    for hunk in read_hunks(text):
        old = "".join(f"{line.text}\n" for line in hunk.lines if line.sign in " -")
        new = "".join(f"{line.text}\n" for line in hunk.lines if line.sign in " +")
        edits.append(TextEdit(path, old, new, line=hunk.start))
    return edits
