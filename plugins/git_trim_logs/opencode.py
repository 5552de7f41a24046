"""OpenCode: an export, the output of `run --format json`, or a session in its database."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit

from .apply_patch import edits_in_patch
from .sessions import agent_home, has_edits, is_within, joined, unknown_call

FORMAT = "opencode"
_SESSIONS = """
    SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL
    ORDER BY time_updated DESC
"""
_PARTS_WITH_SUB_AGENTS = """
    WITH RECURSIVE family(id) AS (
        SELECT ? UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id
    )
    SELECT data FROM part WHERE session_id IN family ORDER BY time_created, id
"""


class _StoredSession(LogFile):
    """All sessions share one database. This gives one of them the form of an export."""

    def __init__(self, path: Path, directory: str, updated: float, parts: list[str]) -> None:
        super().__init__(path)
        self._updated = updated
        message = {"parts": [Record(part).parsed.value for part in parts]}
        self.head = [Record({"info": {"directory": directory}, "messages": [message]})]

    @property
    def modified(self) -> float:
        return self._updated

    def records(self) -> Iterator[Record]:
        return iter(self.head)


def recognises(log: LogFile) -> bool:
    return any(
        ("sessionID" in record and "part" in record)
        or ("info" in record and any("parts" in message for message in record["messages"]))
        for record in log.head
    )


def read(log: LogFile) -> Iterator[Event]:
    for record in log.records():
        directory = record["info"]["directory"].text
        exported = [part for message in record["messages"] for part in message["parts"]]
        for part in exported or [record["part"]]:
            if event := _event(part, directory):
                yield event


def latest_log(root: Path) -> LogFile | None:
    path = agent_home("XDG_DATA_HOME", "~/.local/share") / "opencode/opencode.db"
    if not path.is_file():
        return None
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            for session, directory, milliseconds in database.execute(_SESSIONS).fetchall():
                if is_within(directory, root):
                    parts = [row[0] for row in database.execute(_PARTS_WITH_SUB_AGENTS, [session])]
                    log = _StoredSession(path, directory, milliseconds / 1000, parts)
                    if has_edits(read(log)):
                        return log
    except sqlite3.Error:
        pass  # Its layout is not documented, and must not hide another agent's log.
    return None


def _event(part: Record, directory: str) -> Event | None:
    tool, state, call_id = part["tool"].text, part["state"], part["id"].text
    given, completed = state["input"], state["status"].text == "completed"
    path = given["filePath"].text
    if tool == "bash":
        status = state["metadata"]["exit"].number
        output = "" if status is None else state["output"].text  # It timed out, or was stopped.
        directory = joined(directory, given["workdir"].text)
        return ShellCall(given["command"].text, status, output, directory, completed, call_id)
    edits: tuple[TextEdit, ...]
    if tool == "write":
        edits = (TextEdit(path, new=given["content"].text, whole=True),)
    elif tool in ("edit", "multiedit"):
        edits = tuple(_replacement(path, edit) for edit in given["edits"] or [given])
    elif tool in ("apply_patch", "patch"):
        edits = edits_in_patch(given["patchText"].text)
    else:
        return unknown_call(tool, given)
    return EditCall(edits, completed, directory, call_id)


def _replacement(path: str, given: Record) -> TextEdit:
    old, new = given["oldString"].text, given["newString"].text
    return TextEdit(path, old, new, whole=not old, everywhere=bool(given["replaceAll"]))
