"""Claude Code: JSON Lines, with sub-agents mirrored in the log or in files beside it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from sys import intern

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit

from .sessions import Timed, agent_home, interleave, is_within, newest_first, unknown_call

FORMAT = "claude-code"
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_MAX_FOLDER_NAME = 200
_NO_STATUS = ("backgroundTaskId", "interrupted", "returnCodeInterpretation")


@dataclass(frozen=True)
class ToolUse:
    id: str
    name: str
    arguments: Record
    directory: str

    def answered(self, is_error: bool, text: str, result: Record) -> EditCall | ShellCall:
        if self.name in EDIT_TOOLS:
            ok = not is_error and not result["staged"]
            return EditCall(self._edits(result), ok, self.directory, self.id)
        command = self.arguments["command"].text
        exited = re.match(r"(?:Error: )?Exit code (\d{1,3})", text)
        if is_error and not exited:  # It was refused or cancelled.
            return ShellCall(command, None, text, self.directory, False, self.id)
        status: int | None = 0
        if is_error and exited:
            status = int(exited[1])
        elif self.arguments["run_in_background"] or any(result[sign] for sign in _NO_STATUS):
            status = None
        return ShellCall(command, status, text, self.directory, True, self.id)

    def _edits(self, result: Record) -> tuple[TextEdit, ...]:
        given = self.arguments
        path = given["file_path"].text or given["notebook_path"].text
        if self.name == "Write":
            return (TextEdit(path, new=(result["content"] or given["content"]).text, whole=True),)
        if self.name == "NotebookEdit":
            return (TextEdit(path, new=given["new_source"].text),)
        if "newString" in result:  # The user may have changed the edit before accepting it.
            return (_replacement(path, result["oldString"], result["newString"], given),)
        return tuple(
            _replacement(path, edit["old_string"], edit["new_string"], edit)
            for edit in given["edits"] or [given]
        )


def _replacement(path: str, old: Record, new: Record, given: Record) -> TextEdit:
    return TextEdit(path, old.text, new.text, whole=not old, everywhere=bool(given["replace_all"]))


def recognises(log: LogFile) -> bool:
    """A resumed session may open with hundreds of summaries; `claude -p` prints no parents."""
    return any(
        ("parentUuid" in record and "sessionId" in record)
        or "leafUuid" in record
        or (record["type"].text == "assistant" and "content" in record["message"])
        for record in log.head
    )


def read(log: LogFile) -> Iterator[Event]:
    return interleave(map(_session, (log, *_sub_agents(log))))


def latest_log(root: Path) -> Path | None:
    """A session that enters a worktree takes its log along, so where it began does not count."""
    for path in newest_first(path for folder in _folders(root) for path in folder.glob("*.jsonl")):
        if not path.name.startswith("agent-"):
            edits = (event for event in read(LogFile(path)) if isinstance(event, EditCall))
            if any(is_within(edit.directory, root) for edit in edits):
                return path
    return None


def _folders(root: Path) -> list[Path]:
    """Those of the directories in the checkout, and of the checkout that it is a worktree in."""
    projects = agent_home("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"
    folders = list(projects.glob(f"{_folder_name(root)}*"))
    folders += [projects / _folder_name(up) for up in root.parents if (up / ".git").exists()]
    if chosen := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        folders.append(projects / chosen)
    return folders


def _folder_name(directory: Path) -> str:
    return re.sub("[^A-Za-z0-9]", "-", str(directory))[:_MAX_FOLDER_NAME]


def _sub_agents(log: LogFile) -> list[LogFile]:
    folder = log.path.parent
    own_folder = folder / log.path.name.partition(".")[0] / "subagents"
    session = next((record["sessionId"].text for record in log.head if record["sessionId"]), "")
    paths = sorted(own_folder.rglob("agent-*.jsonl"))
    for path in sorted(folder.glob("agent-*.jsonl")):  # Older versions keep them beside the log.
        if path != log.path and LogFile(path).first["sessionId"].text == session:
            paths.append(path)
    return [log.part(path) for path in paths]


def _session(log: LogFile) -> Iterator[Timed]:
    waiting: dict[str, ToolUse] = {}
    time = ""
    for outer in log.records():
        record = outer["data"]["message"] if "data" in outer else outer
        for block in record["message"]["content"]:
            name = block["name"].text
            if "tool_use_id" in block:
                if use := waiting.pop(block["tool_use_id"].text, None):
                    time = outer["timestamp"].text or time
                    is_error, text = bool(block["is_error"]), block["content"].text
                    result = record["toolUseResult"] or record["tool_use_result"]
                    yield time, use.answered(is_error, text, result)
            elif name == "Bash" or name in EDIT_TOOLS:
                use = ToolUse(block["id"].text, name, block["input"], intern(outer["cwd"].text))
                waiting[use.id] = use
            elif name and (unknown := unknown_call(name, block["input"])):
                yield time, unknown
    for use in waiting.values():
        if use.name == "Bash":
            yield time, use.answered(True, "", Record())
