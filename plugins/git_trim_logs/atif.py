"""The Agent Trajectory Interchange Format: an envelope around other agents' own tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from git_trim import EditCall, Event, LogFile, Record, ShellCall

from . import claude_code, codex
from .editor import editor_edit, editor_succeeded

FORMAT = "atif"
_MAX_NESTING = 50
_SHELL_ARGUMENTS = {
    "bash_command": "keystrokes",
    **dict.fromkeys(("bash", "execute_bash", "terminal", "run_shell_command"), "command"),
}


def recognises(log: LogFile) -> bool:
    return any(record["schema_version"].text.startswith("ATIF-") for record in log.head[:1])


def read(log: LogFile) -> Iterator[Event]:
    return _trajectory(log.head[0], log.path.parent, {log.path.name}, 0)


def _trajectory(document: Record, folder: Path, seen: set[str], depth: int) -> Iterator[Event]:
    def follow(name: str, embedded: Record) -> Iterator[Event]:
        if name in seen or depth == _MAX_NESTING:
            return
        seen.add(name)
        # Only a file beside the log: a log must not choose what is read on this machine.
        if not embedded and re.fullmatch(r"[\w.-]{1,60}\.json", name) and (folder / name).is_file():
            embedded = LogFile(folder / name).first
        yield from _trajectory(embedded, folder, seen, depth + 1)

    children = {child["trajectory_id"].text: child for child in document["subagent_trajectories"]}
    calls = codex.Calls()
    calls.directory = document["agent"]["extra"]["cwd"].text
    for step in document["steps"]:
        if step["is_copied_context"]:
            continue
        results = list(step["observation"]["results"])
        for call in step["tool_calls"]:
            ids = (call["tool_call_id"].text, "")
            result = next((r for r in results if r["source_call_id"].text in ids), Record())
            _read_call(calls, call, result, step["extra"]["cwd"].text or calls.directory)
        for reference in (ref for result in results for ref in result["subagent_trajectory_ref"]):
            yield from (event for _, event in calls.finished())
            calls.by_id.clear()
            name = reference["trajectory_id"].text
            path = reference["trajectory_path"].text.rpartition("/")[2]
            yield from follow(name if name in children else path, children.get(name, Record()))
    yield from (event for _, event in calls.finished())
    if name := document["continued_trajectory_ref"].text:
        yield from follow(name.rpartition("/")[2], Record())


def _read_call(calls: codex.Calls, call: Record, result: Record, directory: str) -> None:
    name, given, text = call["function_name"].text, call["arguments"].parsed, result["content"].text
    # Ids need only be unique within one trajectory, so they order the calls and go no further.
    key = str(len(calls.by_id)) + call["tool_call_id"].text
    if name == "Bash" or (name in claude_code.EDIT_TOOLS and result):
        metadata = result["extra"]["tool_result_metadata"]
        failed = not result or metadata["is_error"] or text.endswith("tool reported failure")
        use = claude_code.ToolUse("", name, given, directory)
        calls.by_id[key] = use.answered(bool(failed), text, metadata["tool_use_result"])
    elif name in ("str_replace_editor", "file_editor"):
        if edit := editor_edit(given):
            calls.by_id[key] = EditCall((edit,), editor_succeeded(text), directory)
    elif name in _SHELL_ARGUMENTS:
        calls.by_id[key] = ShellCall(given[_SHELL_ARGUMENTS[name]].text, None, text, directory)
    else:
        calls.start(key, name, given)
        if result:
            calls.answer(key, text)
