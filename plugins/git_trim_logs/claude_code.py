"""Claude Code: JSON Lines, with sub-agents mirrored in the log or in files beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from sys import intern

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit

from .sessions import Timed, agent_home, interleave, is_within, newest_first

FORMAT = "claude-code"
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_MAX_FOLDER_NAME = 200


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
        failed = re.match(r"(?:Error: )?Exit code (\d{1,3})", text) if is_error else None
        unknown = ("backgroundTaskId", "interrupted", "returnCodeInterpretation")
        is_unknown = (
            is_error or self.arguments["run_in_background"] or any(result[k] for k in unknown)
        )
        status = int(failed[1]) if failed else None if is_unknown else 0
        ran = bool(failed) or not is_error
        return ShellCall(self.arguments["command"].text, status, text, self.directory, ran, self.id)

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
    projects = agent_home("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"
    name = re.sub("[^A-Za-z0-9]", "-", str(root))[:_MAX_FOLDER_NAME]
    for path in newest_first(projects.glob(f"{name}*/*.jsonl")):
        log = LogFile(path)
        directory = next((r["cwd"].text for r in log.records() if r["cwd"]), "")
        if not path.name.startswith("agent-") and is_within(directory, root) and _edits(log):
            return path
    return None


def _edits(log: LogFile) -> bool:
    """The newest session is often one that only asked a question, or only ran git trim."""
    return any(isinstance(event, EditCall) for event in read(log))


def _sub_agents(log: LogFile) -> list[LogFile]:
    folder = log.path.parent
    own_folder = folder / log.path.name.partition(".")[0] / "subagents"
    session = next((record["sessionId"].text for record in log.head if record["sessionId"]), "")
    beside = (LogFile(path) for path in sorted(folder.glob("agent-*.jsonl")) if path != log.path)
    return [
        *map(LogFile, sorted(own_folder.rglob("agent-*.jsonl"))),
        *(other for other in beside if other.first["sessionId"].text == session),
    ]


def _session(log: LogFile) -> Iterator[Timed]:
    waiting: dict[str, ToolUse] = {}
    time = ""
    for outer in log.records():
        record = outer["data"]["message"] if "data" in outer else outer
        for block in record["message"]["content"]:
            if "tool_use_id" in block:
                if use := waiting.pop(block["tool_use_id"].text, None):
                    time = outer["timestamp"].text or time
                    is_error, text = bool(block["is_error"]), block["content"].text
                    result = record["toolUseResult"] or record["tool_use_result"]
                    yield time, use.answered(is_error, text, result)
            elif (name := block["name"].text) == "Bash" or name in EDIT_TOOLS:
                use = ToolUse(block["id"].text, name, block["input"], intern(outer["cwd"].text))
                waiting[use.id] = use
    for use in waiting.values():
        if use.name == "Bash":
            yield time, use.answered(True, "", Record())
