"""Carrying out a logged edit on text."""

from __future__ import annotations

import re

from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.logs.shell_edits import ShellEdit


def apply_edit(text: str, edit: TextEdit) -> str | None:
    """The text after the edit, with Unix line ends; None if the edit does not fit it."""
    old, new = edit.old.replace("\r\n", "\n"), edit.new.replace("\r\n", "\n")
    if isinstance(edit, ShellEdit) and not edit.whole:
        return text + new if edit.appended else None
    if edit.whole:
        return new
    if old:
        if old not in text:  # Several tools try again without the space around it.
            old, new = old.strip(), new.strip()
        if not old or old not in text:
            return None
        if edit.everywhere:
            return text.replace(old, new)
        at = _nearest(text, old, edit.line)
        return text[:at] + new + text[at + len(old) :]
    if edit.line is None:
        return None
    lines = re.findall(r".*\n|.+", text)
    start = max(edit.line - 1, 0)
    before = "".join(lines[:start])
    before += "\n" if before and not before.endswith("\n") else ""
    return before + new + "".join(lines[start + edit.replaced_lines :])


def _nearest(text: str, old: str, line: int | None) -> int:
    best = text.index(old)
    if line is None:
        return best
    best_line = text.count("\n", 0, best) + 1
    while (at := text.find(old, best + 1)) >= 0:
        at_line = best_line + text.count("\n", best, at)
        if abs(at_line - line) >= abs(best_line - line):
            break
        best, best_line = at, at_line
    return best
