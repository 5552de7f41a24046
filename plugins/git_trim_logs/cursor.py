"""Cursor: a transcript, which has calls but no results, or its CLI's output, which has both."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit, edits_in_hunks

from .apply_patch import edits_in_patch
from .sessions import has_edits, joined, newest_first, unknown_call

FORMAT = "cursor"


def recognises(log: LogFile) -> bool:
    return any(
        ("role" in record and "content" in record["message"] and "type" not in record)
        or (record["type"].text == "tool_call" and "tool_call" in record)
        for record in log.head
    )


def read(log: LogFile) -> Iterator[Event]:
    directory = ""
    started: dict[str, Record] = {}
    for record in log.records():
        directory = record["cwd"].text or directory
        for block in record["message"]["content"]:
            if block["type"].text == "tool_use":
                yield from _transcript_call(block["name"].text, block["input"])
        for tool, call in record["tool_call"].items():
            call_id = record["call_id"].text
            if "result" in call:
                given = call["args"] or started.pop(call_id, Record())
                yield from _streamed_call(tool, given, call["result"], directory)
            elif "args" in call:
                started[call_id] = call["args"]


def latest_log(root: Path) -> Path | None:
    project = re.sub("[^A-Za-z0-9]+", "-", str(root)).strip("-")
    for folder in Path.home().glob(".cursor/projects/*/agent-transcripts"):
        if re.sub("-+", "-", folder.parent.name).strip("-") == project:
            paths = newest_first([*folder.glob("*.jsonl"), *folder.glob("*/*.jsonl")])
            return next((path for path in paths if has_edits(read(LogFile(path)))), None)
    return None


def _transcript_call(tool: str, given: Record) -> Iterator[Event]:
    """Every edit is taken to have worked. One that did not matches no line of the diff."""
    path = given["path"].text
    if tool == "Shell":
        yield ShellCall(given["command"].text, directory=given["working_directory"].text)
    elif tool == "Write":
        yield EditCall((TextEdit(path, new=given["contents"].text, whole=True),))
    elif tool == "StrReplace":
        old, new = given["old_string"].text, given["new_string"].text
        yield EditCall((TextEdit(path, old, new, everywhere=bool(given["replace_all"])),))
    elif tool == "Delete":
        yield EditCall((TextEdit(path, deleted=True),))
    elif tool == "ApplyPatch":
        yield EditCall(edits_in_patch(given.text or given["patch"].text))
    elif unknown := unknown_call(tool, given):
        yield unknown


def _streamed_call(tool: str, given: Record, result: Record, directory: str) -> Iterator[Event]:
    path, done = given["path"].text, result["success"]
    if tool == "shellToolCall":
        end = done or result["failure"]
        status = None if result["isBackground"] else end["exitCode"].number
        output = f"{end['stdout'].text}\n{end['stderr'].text}"
        directory = joined(directory, given["workingDirectory"].text)
        yield ShellCall(given["command"].text, status, output, directory, bool(end))
        return
    if tool == "deleteToolCall":
        edits = [TextEdit(path, deleted=True)]
    elif tool == "writeToolCall":
        edits = [TextEdit(path, new=given["fileText"].text, whole=True)]
    elif tool == "editToolCall" and done["diffString"].text.startswith("--- /dev/null"):
        edits = [TextEdit(path, new=done["afterFullFileContent"].text, whole=True)]
    elif tool == "editToolCall":
        edits = edits_in_hunks(path, done["diffString"].text) or [TextEdit(path)]
    else:
        return
    yield EditCall(tuple(edits), "success" in result, directory)
