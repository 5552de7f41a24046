"""SWE-agent's .traj files, with the windowed tools or `str_replace_editor`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from git_trim import EditCall, Event, LogFile, Record, ShellCall, Snapshot, Submission, TextEdit

from .editor import editor_edit, editor_succeeded

FORMAT = "swe-agent"
_OWN_COMMANDS = re.compile(
    r"open|goto|scroll_\w+|find_file|search_\w+|set_cursors|submit|filemap|exit_\w+|$"
)
_EDITED = re.compile(r"\s*(?:\[File:|File updated|Text replaced|Replaced \d|Edit successful)")
_LINES = r"(\d{1,9})[: ](\d{1,9})"
_END = 1 << 30


def recognises(log: LogFile) -> bool:
    return any(
        "action" in step and "observation" in step
        for document in log.head[:1]
        for step in _final_attempt(document)["trajectory"]
    )


def read(log: LogFile) -> Iterator[Event]:
    document = log.head[0]
    cursors, directory, diff = "", "", ""
    for step in _final_attempt(document)["trajectory"]:
        action, answer = step["action"].text.strip(), step["observation"].text
        state = step["state"].parsed
        # A string is the state before the step, and an object the state after it.
        if type(step["state"].value) is str or not directory:
            directory = state["working_dir"].text
        name = next(iter(action.split(maxsplit=1)), "")
        if name == "set_cursors":
            cursors = action
        if name == "str_replace_editor":
            if edit := editor_edit(_editor_arguments(action)):
                yield EditCall((edit,), editor_succeeded(answer), directory)
        elif name in ("create", "edit", "insert"):
            edit = _windowed_edit(name, action, state["open_file"].text, cursors)
            yield EditCall((edit,), bool(_EDITED.match(answer)), directory)
        elif not _OWN_COMMANDS.fullmatch(name):
            yield ShellCall(action, None, answer, directory)
        if "diff" in state and state["diff"].text != diff:
            diff = state["diff"].text
            yield Snapshot(diff)
        directory = state["working_dir"].text or directory
    yield Submission((document["info"] or _final_attempt(document)["info"])["submission"].text)


def _final_attempt(document: Record) -> Record:
    attempts = list(document["attempts"])
    return attempts[-1] if attempts and not document["trajectory"] else document


def _editor_arguments(action: str) -> Record:
    words = [*_split(action), "", ""]
    options = {name[2:]: value for name, value in zip(words[3::2], words[4::2], strict=False)}
    return Record(options | {"command": words[1], "path": words[2]})


def _windowed_edit(name: str, action: str, path: str, cursors: str) -> TextEdit:
    first_line, _, rest = action.partition("\n")
    if name == "edit" and re.fullmatch(rf"edit\s*(?:{_LINES})?\s*", first_line):
        lines = re.search(_LINES, first_line) or re.search(_LINES, cursors)
        start, end = map(int, lines.groups()) if lines else (1, 1)
        text = rest.removesuffix("end_of_edit")
        return TextEdit(path, new=text, line=start, replaced_lines=max(end - start + 1, 0))
    first, second, *others = [*_split(action)[1:], None, None]
    if name == "create":
        return TextEdit(first or path, whole=True)
    if name == "insert":
        after = Record(second).number
        return TextEdit(path, new=f"{first or ''}\n", line=_END if after is None else after + 1)
    if second is None:
        return TextEdit(path, new=first or "")
    replaces_all = bool(others) and others[0] not in (None, "False")
    return TextEdit(path, first or "", second, everywhere=replaces_all)


def _split(action: str) -> list[str]:
    try:
        return shlex.split(action)
    except ValueError:
        return action.split()
