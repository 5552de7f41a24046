"""`str_replace_editor`, the edit tool that SWE-agent, OpenHands and Copilot share."""

from __future__ import annotations

import re

from git_trim import Record, TextEdit

_DONE = re.compile(r"\s*(?:File created successfully|The file .* has been edited|Last edit to )")


def editor_edit(given: Record, command: str = "") -> TextEdit | None:
    """None for `view`. `command` is for an agent that has a tool for each."""
    path, new = given["path"].text, given["new_str"].text
    command = command or given["command"].text
    if command == "create":
        return TextEdit(path, new=given["file_text"].text, whole=True)
    if command == "str_replace":
        return TextEdit(path, given["old_str"].text, new)
    if command == "insert":
        line = (given["insert_line"].number or 0) + 1
        return TextEdit(path, new=new.removesuffix("\n") + "\n", line=line)
    return TextEdit(path, undo=True) if command == "undo_edit" else None


def editor_succeeded(answer: str) -> bool:
    return bool(_DONE.match(answer))
