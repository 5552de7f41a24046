"""Reading a unified diff into files, hunks and numbered lines.

It reads loosely, because diffs in agents' logs are often not fit for `git apply`. libgit2's reader
will not do even for git's own: it refuses an empty new file, and some names with a space.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

_GIT_HEADER = re.compile(r"^diff --git ", re.MULTILINE)
_PLAIN_HEADER = re.compile(r"^--- .*\n\+\+\+ .*\n@@", re.MULTILINE)
_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,\d+)? @@")
_NAME = r'("(?:[^"\\\n]|\\.)*"|[^\t\r\n]*)'
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_NAMED_ESCAPES = dict(zip(b"abtnvfr", b"\a\b\t\n\v\f\r", strict=True))


class Line(NamedTuple):
    sign: str  # " ", "+", "-", or "\" for the remark that the line before has no newline.
    text: str
    # Numbers from 1. On a side that lacks the line, the number of that side's next line.
    old: int
    new: int


class Hunk(NamedTuple):
    header: str
    start: int  # On the new side, as the header has it.
    lines: list[Line]


@dataclass(frozen=True)
class FileDiff:
    """The part of a diff that is about one file."""

    path: str
    old_path: str
    created: bool
    deleted: bool
    text: str

    @property
    def header(self) -> str:
        return self.text.partition("\n@@")[0]

    @cached_property
    def hunks(self) -> list[Hunk]:
        return read_hunks(self.text)


def read_diff(diff: str | bytes) -> list[FileDiff]:
    text = os.fsdecode(diff)
    header = _GIT_HEADER if _GIT_HEADER.search(text) else _PLAIN_HEADER
    starts = [found.start() for found in header.finditer(text)]
    return [_read_file(text[start:end]) for start, end in pairwise([*starts, len(text)])]


def read_hunks(text: str) -> list[Hunk]:
    """The hunks of one file. Only the count of old lines in a hunk's header is trusted."""
    hunks: list[Hunk] = []
    is_inside = False
    old = new = old_end = 0
    for line in diff_lines(text):
        if header := _HUNK_HEADER.match(line):
            old, new = max(int(header[1]), 1), max(int(header[3]), 1)
            old_end = old + int(header[2] or 1)
            hunks.append(Hunk(line, int(header[3]), []))
            is_inside = True
            continue
        sign = line[:1].strip("\r") or " "  # Editors strip the space from an empty line.
        if sign not in " +-\\":
            is_inside = False
        if not is_inside or (sign in " -" and old >= old_end):
            continue  # Such as the signature of a patch sent by mail.
        hunks[-1].lines.append(Line(sign, line[1:], old, new))
        if sign in " -":
            old += 1
        if sign in " +":
            new += 1
    return hunks


def diff_lines(diff: str | bytes) -> list[str]:
    """Split at newlines alone: a carriage return or a form feed is part of its line."""
    if not diff:
        return []
    return os.fsdecode(diff).removesuffix("\n").split("\n")


def _read_file(text: str) -> FileDiff:
    header = text.partition("\n@@")[0]

    def name_after(prefix: str) -> str:
        found = re.search(f"^{re.escape(prefix)} {_NAME}", header, re.MULTILINE)
        return _unquote(found[1]) if found else ""

    old, new = name_after("---"), name_after("+++")
    created = old == "/dev/null" or "\nnew file mode" in header
    deleted = new == "/dev/null" or "\ndeleted file mode" in header
    name = old if deleted else new
    if not name:
        # Short of a rename, which has headers of its own, the first line has one name twice.
        both = header.partition("\n")[0].removeprefix("diff --git ").rstrip("\r")
        name = _unquote(both[len(both) // 2 + 1 :])
    path = name_after("rename to") or re.sub("^[ab]/", "", name)
    return FileDiff(path, name_after("rename from") or path, created, deleted, text)


def _unquote(name: str) -> str:
    """A path as git prints it, which is in C's quotes if it has unusual characters."""
    if not name.startswith('"'):
        return name
    try:
        quoted = os.fsencode(name[1:-1])
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair, which no path holds.
        quoted = name[1:-1].encode(errors="replace")
    return os.fsdecode(_ESCAPE.sub(_escaped_byte, quoted))


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    if len(code) == 3:
        return bytes([int(code, 8)])
    return bytes([_NAMED_ESCAPES.get(code[0], code[0])])
