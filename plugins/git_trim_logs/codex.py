"""Codex CLI rollouts: JSON Lines, with a file for each sub-agent."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from git_trim import EditCall, Event, LogFile, Record, ShellCall, TextEdit, edits_in_hunks

from .apply_patch import edits_in_patch
from .sessions import (
    Timed,
    agent_home,
    has_edits,
    interleave,
    is_within,
    joined,
    newest_first,
    unknown_call,
)

FORMAT = "codex"
SHELL_TOOLS = ("exec_command", "shell_command", "shell", "local_shell_call")
_STATUS = re.compile(r'(?:exited with code |Exit code: |"exit_code": ?)(-?\d{1,4})')
_RUNNING = re.compile(r"Process running with session ID (\d{1,12})")
_SCRIPT_RUNNING = re.compile(r"Script running with cell ID (\w{1,40})")
_SCRIPT_POLL = re.compile(r'tools\.write_stdin\(\s*\{[^}]*?\bsession_id"?: ?(\d{1,12})')
_SHELL_PATCH = re.compile(r"\bapply_?patch\b.{0,40}?\*\*\* Begin Patch", re.DOTALL)
_STRING = r'("(?:[^"\\]++|\\.)*+")'


def recognises(log: LogFile) -> bool:
    kinds = ("session_meta", "response_item")
    return any(record["type"].text in kinds and "payload" in record for record in log.head)


def read(log: LogFile) -> Iterator[Event]:
    return interleave(map(_session, (log, *_sub_agents(log))))


def latest_log(root: Path) -> Path | None:
    sessions = agent_home("CODEX_HOME", "~/.codex") / "sessions"
    for path in newest_first(sessions.glob("*/*/*/rollout-*.jsonl")):
        log = LogFile(path)
        meta = log.first["payload"]
        is_ours = is_within(meta["cwd"].text, root) and not meta["source"]["subagent"]
        if is_ours and has_edits(read(log)):
            return path
    return None


def _sub_agents(log: LogFile) -> list[LogFile]:
    """Rollouts are filed by day, and their names sort by time."""
    if re.search(r"/\d{4}/\d\d/\d\d$", str(log.path.parent)):
        rollouts = log.path.parents[3].glob("*/*/*/rollout-*.jsonl")
    else:
        rollouts = log.path.parent.glob("rollout-*.jsonl")
    threads = {log.first["payload"]["id"].text}
    found = []
    for path in sorted(path for path in rollouts if path > log.path):
        meta = LogFile(path).first["payload"]
        parent = meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"].text
        if parent and parent in threads:
            threads.add(meta["id"].text)
            found.append(log.part(path))
    return found


class Calls:
    """Calls in the order made. An outcome may come much later, and more than once."""

    def __init__(self) -> None:
        self.directory = ""
        self.by_id: dict[str, Event] = {}
        self._unanswered: set[str] = set()  # Patches, which may never have been applied.
        self._ended: set[str] = set()  # An end record is more exact than the model's answer.
        self._running: dict[str, str] = {}  # The call that started a process, or a script's cell.
        self._polls: dict[str, str] = {}  # The call whose answer a later call brings.
        self._scripted: dict[str, list[str]] = {}  # By command: scripts' calls with no end record.

    def finished(self) -> Iterator[tuple[str, Event]]:
        return (item for item in self.by_id.items() if item[0] not in self._unanswered)

    def start(self, call_id: str, name: str, arguments: Record) -> None:
        directory = joined(self.directory, arguments["workdir"].text)
        argv = arguments["cmd"] or arguments["command"]
        command = shlex.join(word.text for word in argv) or argv.text
        if name == "apply_patch" or (name in SHELL_TOOLS and _SHELL_PATCH.search(command)):
            patch = arguments["input"].text or "\n".join(word.text for word in argv) or command
            self.by_id[call_id] = EditCall(edits_in_patch(patch), False, directory, call_id)
            self._unanswered.add(call_id)
        elif name in SHELL_TOOLS:
            self.by_id[call_id] = ShellCall(command, directory=directory, id=call_id)
        elif name == "write_stdin":
            self._poll(call_id, f"process {arguments['session_id'].number}")
        elif name == "wait":
            self._poll(call_id, f"cell {arguments['cell_id'].text}")
        elif name == "exec":
            self._start_script(call_id, arguments["input"].text)
        elif unknown := unknown_call(name, arguments):
            self.by_id[call_id] = unknown

    def answer(self, call_id: str, text: str) -> None:
        call_id = self._polls.pop(call_id, call_id)
        call = self.by_id.get(call_id)
        if call_id in self._ended:
            return
        if isinstance(call, EditCall):
            self._unanswered.discard(call_id)
            self.by_id[call_id] = replace(call, ok="Success. Updated" in text[:300])
        elif isinstance(call, ShellCall):
            status, output, running = _read_answer(text)
            if running:
                self._running[running] = call_id
            self.by_id[call_id] = replace(call, status=status, output=call.output + output)

    def end_patch(self, call_id: str, ok: bool, changes: Record) -> None:
        edits = tuple(edit for path, change in changes.items() for edit in _edits(path, change))
        self._end(EditCall(edits, ok, self.directory, call_id))

    def end_command(self, call_id: str, record: Record) -> None:
        end = record["item"] or record
        argv = [word.text for word in end["command"]]
        call = self.by_id.get(call_id)
        if call is None and argv and self._scripted.get(argv[-1]):
            call = self.by_id[self._scripted[argv[-1]].pop(0)]  # Its end has an id of its own.
        elif call is None and "item" in record:
            if self._scripted.get(""):  # This is the command that the script computed.
                del self.by_id[self._scripted[""].pop(0)]
            directory = unquote(end["cwd"].text.removeprefix("file://"))
            call = ShellCall(shlex.join(argv), directory=directory, id=call_id)
        if isinstance(call, ShellCall):  # Otherwise it was the user's own command.
            output = end["aggregated_output"].text
            self._end(replace(call, status=end["exit_code"].number, output=output))

    def _end(self, call: EditCall | ShellCall) -> None:
        self.by_id[call.id] = call
        self._unanswered.discard(call.id)
        self._ended.add(call.id)

    def _poll(self, call_id: str, running: str) -> None:
        self._polls[call_id] = self._running.get(running, "")

    def _start_script(self, call_id: str, script: str) -> None:
        """Code mode: the commands are literals in JavaScript. Only a lone one gets the answer."""
        pieces = script.split("tools.exec_command(")[1:]
        polled = _SCRIPT_POLL.findall(script)
        if len(polled) == 1 and not pieces:
            self._poll(call_id, f"process {polled[0]}")
        ids: dict[str, list[str]] = {}
        for number, piece in enumerate(pieces):
            key = call_id if len(pieces) == 1 and not polled else f"{call_id}/{number}"
            command = _literal("cmd", piece)
            directory = joined(self.directory, _literal("workdir", piece))
            self.by_id[key] = ShellCall(command, directory=directory, id=key)
            ids.setdefault(command, []).append(key)
        self._scripted.update(ids)


def _read_answer(text: str) -> tuple[int | None, str, str]:
    """The exit status, the output, and the process or cell to poll if it is still running."""
    header, divider, output = text.partition("Output:\n")
    if cell := _SCRIPT_RUNNING.match(header):
        return None, "", f"cell {cell[1]}"
    result = Record(output.strip() if header.startswith("Script") else text).parsed
    if "output" in result:
        status = result["exit_code"] if "exit_code" in result else result["metadata"]["exit_code"]
        running = f"process {result['session_id'].number}" if result["session_id"] else ""
        return status.number, result["output"].text, running
    if process := _RUNNING.search(header):
        return None, output, f"process {process[1]}"
    exited = _STATUS.search(header) if divider else None
    return int(exited[1]) if exited else None, output, ""


def _literal(key: str, script: str) -> str:
    found = re.search(rf'\b{key}"?: ?{_STRING}', script)
    return Record(found[1]).parsed.text if found else ""


def _edits(path: str, change: Record) -> Iterator[TextEdit]:
    if change["type"].text == "add":
        yield TextEdit(path, new=change["content"].text, whole=True)
    elif change["type"].text == "delete":
        yield TextEdit(path, deleted=True)
    else:
        yield from edits_in_hunks(path, change["unified_diff"].text)
        if change["move_path"]:
            yield TextEdit(path, moved_to=change["move_path"].text)


def _session(log: LogFile) -> Iterator[Timed]:
    calls = Calls()
    times: dict[str, str] = {}
    for record in log.records():
        payload = record["payload"]
        kind, item = payload["type"].text, payload["item"]
        call_id = payload["call_id"].text or item["id"].text
        if record["type"].text in ("session_meta", "turn_context"):
            calls.directory = payload["cwd"].text or calls.directory
        if not call_id:
            continue
        times.setdefault(call_id, record["timestamp"].text)
        if kind in ("function_call", "custom_tool_call"):
            calls.start(call_id, payload["name"].text, payload["arguments"].parsed or payload)
        elif kind == "local_shell_call":
            calls.start(call_id, kind, payload["action"])
        elif kind.endswith("_call_output"):
            calls.answer(call_id, payload["output"].text)
        elif kind == "patch_apply_end":
            calls.end_patch(call_id, bool(payload["success"]), payload["changes"])
        elif kind == "item_completed" and item["type"].text == "FileChange":
            calls.end_patch(call_id, item["status"].text == "completed", item["changes"])
        elif kind == "exec_command_end" or item["type"].text == "CommandExecution":
            calls.end_command(call_id, payload)
    for key, event in calls.finished():
        yield times.get(key) or times.get(key.rpartition("/")[0], ""), event
