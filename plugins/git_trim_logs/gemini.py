"""Gemini CLI: one JSON object, or JSON Lines in which a later record replaces an earlier one."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit

from .sessions import (
    Timed,
    agent_home,
    has_edits,
    interleave,
    is_within,
    newest_first,
    unknown_call,
)

FORMAT = "gemini-cli"
# Such as "Command was automatically cancelled" and "Command moved to background".
_UNFINISHED = re.compile(
    r"\A(<untrusted_context>\s*)?Command [a-z]|^Signal: (?!0\b)\w", re.MULTILINE
)


def recognises(log: LogFile) -> bool:
    return any("sessionId" in record and "projectHash" in record for record in log.head[:1])


def read(log: LogFile) -> Iterator[Event]:
    session = log.head[0]["sessionId"].text
    folder = log.path.parent / session
    sub_agents = sorted(folder.glob("*.jsonl")) if re.fullmatch(r"[\w-]{1,99}", session) else []
    return interleave(map(_session, (log, *map(log.part, sub_agents))))


def latest_log(root: Path) -> Path | None:
    projects = agent_home("GEMINI_CLI_HOME", "~") / ".gemini/tmp"
    folders = [projects / hashlib.sha256(os.fsencode(root)).hexdigest()]  # In older versions.
    for marker in projects.glob("*/.project_root"):
        if is_within(os.fsdecode(marker.read_bytes()).strip(), root):
            folders.append(marker.parent)
    for path in newest_first(path for folder in folders for path in folder.glob("chats/session-*")):
        log = LogFile(path)
        if recognises(log) and has_edits(read(log)):
            return path
    return None


def _session(log: LogFile) -> list[Timed]:
    # A rewind drops messages but need not restore files, so its edits stay.
    calls: dict[str, Timed] = {}
    for record in log.records():
        for message in record["messages"] or record["$set"]["messages"] or [record]:
            for call in message["toolCalls"]:
                if event := _event(call):
                    calls[call["id"].text or str(len(calls))] = message["timestamp"].text, event
    return list(calls.values())


def _event(call: Record) -> Event | None:
    name, status = call["name"].text, call["status"].text
    if name == "run_shell_command":
        return _shell_call(call)
    if name not in ("replace", "write_file"):
        return unknown_call(name, call["args"])
    if status not in ("success", "error", "cancelled"):
        return None
    return EditCall((_edit(call),), status == "success", id=call["id"].text)


def _shell_call(call: Record) -> ShellCall:
    given = call["args"]
    responses = (part["functionResponse"]["response"] for part in call["result"])
    report = "\n".join(response["output"].text for response in responses)
    status = None if given["is_background"] else _exit_status(report)
    return ShellCall(
        given["command"].text,
        status,
        "" if status is None else re.sub(r"(?m)^Process Group PGID: .*", "", report),
        given["dir_path"].text or given["directory"].text,
        call["status"].text == "success",
        call["id"].text,
    )


def _exit_status(report: str) -> int | None:
    if _UNFINISHED.search(report):
        return None
    stated = re.findall(r"(?m)^Exit Code: (\S+)", report)
    if not stated:
        return 0  # A zero is left out.
    return int(stated[-1]) if re.fullmatch("[0-9]{1,3}", stated[-1]) else None


def _edit(call: Record) -> TextEdit:
    given, shown = call["args"], call["resultDisplay"]
    path = given["file_path"].text
    if "newContent" in shown:  # Matching is fuzzy, so the arguments do not determine the result.
        return TextEdit(path, shown["originalContent"].text, shown["newContent"].text, whole=True)
    if call["name"].text == "write_file":
        return TextEdit(path, new=given["content"].text, whole=True)
    old, new = given["old_string"].text, given["new_string"].text
    everywhere = bool(given["allow_multiple"] or given["expected_replacements"])
    return TextEdit(path, old, new, whole=not old, everywhere=everywhere)
