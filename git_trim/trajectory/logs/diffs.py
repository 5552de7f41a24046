"""Unified diffs, read loosely: those in logs are often not fit for `git apply`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from git_trim.report.patch import unquote
from git_trim.trajectory.logs.events import TextEdit

_GIT_HEADER = re.compile(r"^diff --git ", re.MULTILINE)
_PLAIN_HEADER = re.compile(r"^--- .*\n\+\+\+ .*\n@@", re.MULTILINE)
_NAME = r'("(?:[^"\\\n]|\\.)*"|[^\t\r\n]*)'


@dataclass(frozen=True)
class FilePatch:
    """The part of a diff that is about one file."""

    path: str
    old_path: str
    created: bool
    deleted: bool
    text: str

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
    header = _GIT_HEADER if _GIT_HEADER.search(diff) else _PLAIN_HEADER
    starts = [found.start() for found in header.finditer(diff)]
    ends = [*starts[1:], len(diff)]
    return [_file_patch(diff[start:end]) for start, end in zip(starts, ends, strict=False)]


def edits_in_hunks(path: str, text: str) -> list[TextEdit]:
    """An edit for each hunk, with its context."""
    edits = []
    parts = re.split(r"^@@ -\d+(?:,(\d{1,9}))? \+(\d{1,9})(?:,\d+)? @@.*\n?", text, flags=re.M)
    for old_count, start, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        old: list[str] = []
        new: list[str] = []
        for line in body.removesuffix("\n").split("\n"):
            sign = line[:1].strip("\r") or " "
            if sign not in " +-\\":
                break
            if sign in " -" and len(old) < int(old_count or 1):
                old.append(line[1:] + "\n")
            elif sign != "+":
                continue
            if sign != "-":
                new.append(line[1:] + "\n")
        edits.append(TextEdit(path, "".join(old), "".join(new), line=int(start)))
    return edits


def _file_patch(text: str) -> FilePatch:
    header = text.partition("\n@@")[0]

    def name(prefix: str) -> str:
        found = re.search(f"^{prefix} {_NAME}", header, re.MULTILINE)
        return _unquoted(found[1]) if found else ""

    old, new = name("---"), name(r"\+\+\+")
    created = old == "/dev/null" or "\nnew file mode" in header
    deleted = new == "/dev/null" or "\ndeleted file mode" in header
    both = header.partition("\n")[0].removeprefix("diff --git ").rstrip("\r")
    named = (old if deleted else new) or _unquoted(both[len(both) // 2 + 1 :])
    path = name("rename to") or re.sub("^[ab]/", "", named)
    return FilePatch(path, name("rename from") or path, created, deleted, text)


def _unquoted(name: str) -> str:
    # JSON can spell half of a surrogate pair, which no path holds.
    return unquote(name.encode(errors="replace").decode()) if name.startswith('"') else name
