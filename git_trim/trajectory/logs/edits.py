"""The kinds of edit beyond those of an edit tool, and carrying any edit out on a text."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from git_trim.shell import locate
from git_trim.trajectory.logs.events import TextEdit


@dataclass(frozen=True, slots=True)
class ShellEdit(TextEdit):
    """An edit that is inferred from the text of a command."""

    loose: bool = False  # `new` is only text in which the written lines may be found.
    fills: bool = False  # Whatever the file then held came from this command.
    appended: bool = False
    restored: bool = False  # Put back as last committed.


@dataclass(frozen=True, slots=True)
class FromBase(TextEdit):
    """The file is now the base's version with these edits."""

    edits: tuple[TextEdit, ...] = ()


def is_restore(edit: TextEdit) -> bool:
    return isinstance(edit, ShellEdit) and edit.restored


def is_loose(edit: TextEdit) -> bool:
    return isinstance(edit, ShellEdit) and edit.loose


def fills(edit: TextEdit) -> bool:
    return isinstance(edit, ShellEdit) and edit.fills


def located(edit: TextEdit, directory: str) -> TextEdit:
    """The edit with absolute paths."""
    path = locate(directory, edit.path)
    moved_to = edit.moved_to and locate(directory, edit.moved_to)
    if (path, moved_to) == (edit.path, edit.moved_to):
        return edit
    return replace(edit, path=path, moved_to=moved_to)


def apply_edit(text: str, edit: TextEdit) -> str | None:
    """The text after the edit, with Unix line ends; None if the edit does not fit it."""
    old, new = edit.old.replace("\r\n", "\n"), edit.new.replace("\r\n", "\n")
    if edit.whole:
        return new
    if isinstance(edit, ShellEdit):
        return text + new if edit.appended else None
    if old:
        return _replace_text(text, old, new, edit)
    if edit.line is None:
        return None
    lines = re.findall(r".*\n|.+", text)
    start = max(edit.line - 1, 0)
    before = "".join(lines[:start])
    if before and not before.endswith("\n"):
        before += "\n"
    return before + new + "".join(lines[start + edit.replaced_lines :])


def _replace_text(text: str, old: str, new: str, edit: TextEdit) -> str | None:
    if old not in text:  # Several tools try again without the space around it.
        old, new = old.strip(), new.strip()
    if not old or old not in text:
        return None
    if edit.everywhere:
        return text.replace(old, new)
    at = _nearest(text, old, edit.line)
    return text[:at] + new + text[at + len(old) :]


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
