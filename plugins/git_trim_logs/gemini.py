"""Gemini CLI: one JSON object, or JSON Lines in which a later record replaces an earlier one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit

from .sessions import Timed, interleave

FORMAT = "gemini-cli"


def recognises(log: LogFile) -> bool:
    return any("sessionId" in record and "projectHash" in record for record in log.head[:1])


def read(log: LogFile) -> Iterator[Event]:
    session = log.head[0]["sessionId"].text
    folder = log.path.parent / session
    sub_agents = sorted(folder.glob("*.jsonl")) if re.fullmatch(r"[\w-]{1,99}", session) else []
    return interleave(map(_session, (log, *map(LogFile, sub_agents))))


def _session(log: LogFile) -> list[Timed]:
    # A rewind drops messages but need not restore files, so its edits stay.
    calls: dict[str, Timed] = {}
    for record in log.records():
        for message in record["messages"] or record["$set"]["messages"] or [record]:
            for call in message["toolCalls"]:
                if event := _event(call):
                    calls[event.id or str(len(calls))] = message["timestamp"].text, event
    return list(calls.values())


def _event(call: Record) -> EditCall | ShellCall | None:
    name, given, status = call["name"].text, call["args"], call["status"].text
    if name == "run_shell_command":
        responses = (part["functionResponse"]["response"] for part in call["result"])
        output = "\n".join(response["output"].text for response in responses)
        codes = re.findall(r"^Exit Code: (\S+)", output, re.MULTILINE) or ["0"]
        is_known = re.fullmatch("[0-9]{1,3}", codes[-1]) and not given["is_background"]
        return ShellCall(
            given["command"].text,
            int(codes[-1]) if is_known else None,
            re.sub(r"(?m)^Process Group PGID: .*", "", output),
            given["dir_path"].text or given["directory"].text,
            status == "success",
            call["id"].text,
        )
    if name not in ("replace", "write_file") or status not in ("success", "error", "cancelled"):
        return None
    path, shown = given["file_path"].text, call["resultDisplay"]
    if "newContent" in shown:  # Matching is fuzzy, so the arguments do not determine the result.
        edit = TextEdit(path, shown["originalContent"].text, shown["newContent"].text, whole=True)
    elif name == "write_file":
        edit = TextEdit(path, new=given["content"].text, whole=True)
    else:
        old, many = (
            given["old_string"].text,
            given["allow_multiple"] or given["expected_replacements"],
        )
        edit = TextEdit(path, old, given["new_string"].text, whole=not old, everywhere=bool(many))
    return EditCall((edit,), status == "success", id=call["id"].text)
