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
from .sessions import Timed, agent_home, interleave, is_within, newest_first

FORMAT = "codex"
SHELL_TOOLS = ("exec_command", "shell_command", "shell", "local_shell_call")
_STATUS = re.compile(r'(?:exited with code |Exit code: |"exit_code": ?)(-?\d{1,4})')
_RUNNING = re.compile(r"Process running with session ID (\d{1,12})")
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
        if is_ours and any(isinstance(event, EditCall) for event in read(log)):
            return path
    return None


def _sub_agents(log: LogFile) -> list[LogFile]:
    """Rollouts are filed by day, and their names sort by time."""
    path, threads, found = log.path, {log.first["payload"]["id"].text}, []
    by_day = re.search(r"/\d{4}/\d\d/\d\d$", str(path.parent))
    others = path.parents[3].glob("*/*/*/rollout-*") if by_day else path.parent.glob("rollout-*")
    for other in map(LogFile, sorted(p for p in others if p > path and p.suffix == ".jsonl")):
        meta = other.first["payload"]
        parent = meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"].text
        if parent and parent in threads:
            threads.add(meta["id"].text)
            found.append(other)
    return found


class Calls:
    """Calls in the order made. An outcome may come much later, and more than once."""

    def __init__(self) -> None:
        self.directory = ""
        self.by_id: dict[str, EditCall | ShellCall] = {}
        self._unanswered: set[str] = set()
        self._exact: set[str] = set()
        self._by_process: dict[int | None, str] = {}
        self._polls: dict[str, str] = {}

    def finished(self) -> Iterator[EditCall | ShellCall]:
        for call in self.by_id.values():
            if call.id not in self._unanswered:
                yield call

    def start(self, call_id: str, name: str, arguments: Record) -> None:
        directory = self._directory(arguments["workdir"].text)
        argv = arguments["cmd"] or arguments["command"]
        command = shlex.join(word.text for word in argv) or argv.text
        if name == "apply_patch" or (name in SHELL_TOOLS and _SHELL_PATCH.search(command)):
            patch = arguments["input"].text or "\n".join(word.text for word in argv) or command
            self.by_id[call_id] = EditCall(edits_in_patch(patch), False, directory, call_id)
            self._unanswered.add(call_id)
        elif name in SHELL_TOOLS:
            self.by_id[call_id] = ShellCall(command, directory=directory, id=call_id)
        elif name == "write_stdin":
            self._polls[call_id] = self._by_process.get(arguments["session_id"].number, "")
        elif name == "exec":
            self._start_script(call_id, arguments["input"].text)

    def answer(self, call_id: str, text: str) -> None:
        call_id = self._polls.pop(call_id, call_id)
        call = self.by_id.get(call_id)
        if call is None or call_id in self._exact:
            return
        if isinstance(call, EditCall):
            self._unanswered.discard(call_id)
            self.by_id[call_id] = replace(call, ok="Success. Updated" in text[:300])
            return
        header, found, output = text.partition("Output:\n")
        wrapped = Record(output.strip() if header.startswith("Script") else text).parsed
        if "output" in wrapped:
            status = (
                wrapped["exit_code"] if "exit_code" in wrapped else wrapped["metadata"]["exit_code"]
            )
            code, output = status.number, wrapped["output"].text
        else:
            code = int(exited[1]) if found and (exited := _STATUS.search(header)) else None
        if running := _RUNNING.search(header):
            self._by_process[int(running[1])] = call_id
        self.by_id[call_id] = replace(call, status=code, output=call.output + output)

    def end_patch(self, call_id: str, ok: bool, changes: Record) -> None:
        edits = tuple(edit for path, change in changes.items() for edit in _edits(path, change))
        self._end(EditCall(edits, ok, self.directory, call_id))

    def end_command(self, call_id: str, end: Record) -> None:
        call = self.by_id.get(call_id)
        if call is None and "item" not in end:
            return  # The user's own, or one of a script's.
        end = end["item"] or end
        if call is None:
            directory = unquote(end["cwd"].text.removeprefix("file://"))
            command = shlex.join(word.text for word in end["command"])
            call = ShellCall(command, directory=directory, id=call_id)
        if isinstance(call, ShellCall):
            output = end["aggregated_output"].text
            self._end(replace(call, status=end["exit_code"].number, output=output))

    def _end(self, call: EditCall | ShellCall) -> None:
        self.by_id[call.id] = call
        self._unanswered.discard(call.id)
        self._exact.add(call.id)

    def _start_script(self, call_id: str, script: str) -> None:
        """Code mode: the commands are literals in JavaScript. Only a lone one gets the outcome."""
        pieces = script.split("tools.exec_command(")[1:]
        for number, piece in enumerate(pieces):
            key = call_id if len(pieces) == 1 else f"{call_id}/{number}"
            directory = self._directory(_literal("workdir", piece))
            self.by_id[key] = ShellCall(_literal("cmd", piece), directory=directory, id=key)

    def _directory(self, given: str) -> str:
        is_relative = given and not re.match(r"/|\w:", given)
        return f"{self.directory}/{given}" if is_relative else given or self.directory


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
    for call in calls.finished():
        yield times.get(call.id) or times.get(call.id.rpartition("/")[0], ""), call
