"""Reading a patch in git's format into files, hunks and numbered lines."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_NAMED_ESCAPES = dict(zip(b"abtnvfr", b"\a\b\t\n\v\f\r", strict=True))


class Line(NamedTuple):
    sign: str  # " ", "+", "-", or "\" for the remark that the line before has no newline.
    text: str
    # Numbers from 1. On a side that lacks the line, the number of that side's next line.
    old: int
    new: int


@dataclass
class PatchHunk:
    header: str
    lines: list[Line] = field(default_factory=list)


@dataclass
class PatchFile:
    path: str  # The new name, if it was renamed.
    headers: list[str] = field(default_factory=list)
    hunks: list[PatchHunk] = field(default_factory=list)

    def has_header(self, *starts: str) -> bool:
        return any(header.startswith(starts) for header in self.headers)


def patch_lines(patch: bytes) -> list[str]:
    """Split at newlines alone: a carriage return or a form feed is part of its line."""
    return os.fsdecode(patch).removesuffix("\n").split("\n") if patch else []


def read_patch(patch: bytes) -> list[PatchFile]:
    files: list[PatchFile] = []
    old = new = old_end = new_end = 0
    for text in patch_lines(patch):
        if text.startswith("diff --git "):
            # Short of a rename, which has a header of its own, the two names are the same.
            names = text.removeprefix("diff --git ")
            files.append(PatchFile(unquote(names[: len(names) // 2]).removeprefix("a/")))
        elif not files:
            continue
        elif header := _HUNK_HEADER.match(text):
            old, new = max(int(header[1]), 1), max(int(header[3]), 1)
            old_end, new_end = old + int(header[2] or 1), new + int(header[4] or 1)
            files[-1].hunks.append(PatchHunk(text))
        elif files[-1].hunks:
            sign = text[:1] or " "
            if old >= old_end and new >= new_end and sign != "\\":
                continue  # Such as the signature of a patch sent by mail.
            files[-1].hunks[-1].lines.append(Line(sign, text[1:], old, new))
            old += sign in " -"
            new += sign in " +"
        else:
            files[-1].headers.append(text)
            if text.startswith("rename to "):
                files[-1].path = unquote(text.removeprefix("rename to "))
    return files


def unquote(name: str) -> str:
    """A path as git prints it, which is in C's quotes if it has unusual characters."""

    def byte(match: re.Match[bytes]) -> bytes:
        code = match[1]
        return bytes([int(code, 8) if len(code) == 3 else _NAMED_ESCAPES.get(code[0], code[0])])

    if not name.startswith('"'):
        return name
    return os.fsdecode(_ESCAPE.sub(byte, os.fsencode(name[1:-1])))
