"""Copilot's CLI: JSON Lines, with a record for the start of each call and one for its end."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit

from .apply_patch import edits_in_patch
from .editor import editor_edit
from .sessions import agent_home, has_edits, is_within, newest_first, unknown_call

FORMAT = "copilot"
_EXITED = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (\d{1,3})>\s*\Z")
_RUNNING = re.compile(r"<command (?:started in background )?with (?:shell|session)Id: ([^\s>]+)")
_EDITOR_COMMANDS = {"edit": "str_replace", "str_replace": "str_replace", "create": "create"}


def recognises(log: LogFile) -> bool:
    kinds = ("session.start", "tool.execution_start")
    return any(record["type"].text in kinds and "data" in record for record in log.head)


def read(log: LogFile) -> Iterator[Event]:
    events: list[Event] = []
    started: dict[str, Record] = {}
    running: dict[str, int] = {}  # Where a shell's command is in `events`.
    directory = ""
    for record in log.records():
        kind, data = record["type"].text, record["data"]
        if kind.startswith("session."):
            directory = (data["context"]["cwd"] or data["cwd"]).text or directory
        elif kind == "tool.execution_start":
            started[data["toolCallId"].text] = data
        elif kind == "tool.execution_complete" and data["toolCallId"].text in started:
            call = started.pop(data["toolCallId"].text)
            result = data["result"]["content"].text
            shell = (call["arguments"]["shellId"] or call["arguments"]["sessionId"]).text
            if call["toolName"].text == "read_bash" and shell in running:
                events[running[shell]] = _continued(events[running[shell]], result)
            elif event := _event(call, data, directory):
                if still_running := _RUNNING.search(result[-500:]):
                    running[still_running[1]] = len(events)
                events.append(event)
    return iter(events)


def latest_log(root: Path) -> Path | None:
    sessions = agent_home("COPILOT_HOME", "~/.copilot") / "session-state"
    for path in newest_first(sessions.glob("*/events.jsonl")):
        log = LogFile(path)
        if is_within(log.first["data"]["context"]["cwd"].text, root) and has_edits(read(log)):
            return path
    return None


def _event(call: Record, end: Record, directory: str) -> Event | None:
    tool, given, call_id = call["toolName"].text, call["arguments"], call["toolCallId"].text
    succeeded = bool(end["success"])  # Also for a command that failed.
    if tool == "bash":
        shell_call = ShellCall(given["command"].text, None, "", directory, succeeded, call_id)
        return _continued(shell_call, end["result"]["content"].text)
    if tool == "apply_patch":
        patch = given.text or (given["input"] or given["patch"]).text
        return EditCall(edits_in_patch(patch), succeeded, directory, call_id)
    if tool not in (*_EDITOR_COMMANDS, "str_replace_editor"):
        return unknown_call(tool, given)
    edit: TextEdit | None = editor_edit(given, _EDITOR_COMMANDS.get(tool, ""))
    return EditCall((edit,), succeeded, directory, call_id) if edit else None


def _continued(call: Event, result: str) -> Event:
    """The call with more of its output, and its status if that has come."""
    if not isinstance(call, ShellCall) or call.status is not None:
        return call
    exited = _EXITED.search(result)
    if not exited:
        return call  # What it has printed so far says nothing of how it will end.
    return replace(call, status=int(exited[1]), output=result[: exited.start()])
