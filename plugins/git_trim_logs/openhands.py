"""OpenHands v0 and v1: a list of events, a folder of them, or one run of an evaluation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from git_trim import EditCall, Event, LogFile, Record, ShellCall, Submission, TextEdit, TrimError

from .apply_patch import edits_in_patch
from .editor import editor_edit

FORMAT = "openhands"


def recognises(log: LogFile) -> bool:
    return any(
        event["kind"].text in ("ActionEvent", "MessageEvent", "SystemPromptEvent")
        or ("action" in event and "args" in event and "source" in event)
        for event in islice(_events(log), 20)
    )


def read(log: LogFile) -> Iterator[Event]:
    if sum("history" in record for record in log.head) > 1:
        raise TrimError(
            f"{log.path} holds several runs, one a line.",
            "Save the line of the run to trim as a file of its own.",
        )
    directory = ""
    for action, event in _answered_actions(log):
        if "kind" in action:  # Version 1.
            given, answer = action["action"], event["observation"]
            tool = given["kind"].text
        else:
            given, answer = action["args"], event
            tool = action["action"].text
        text = (answer["content"] or answer["output"]).text
        if tool in ("run", "TerminalAction", "ExecuteBashAction"):
            metadata = answer["metadata"] or answer["extras"]["metadata"] or answer["extras"]
            directory = directory or metadata["working_dir"].text
            status = metadata["exit_code"].number
            if status == -1:  # It is still running.
                status = None
            command = "" if given["is_input"].parsed else given["command"].text
            yield ShellCall(command, status, text, directory, ran=bool(metadata))
            directory = metadata["working_dir"].text or directory
        elif edits := _edits(tool, given, answer):
            failed = answer["is_error"] or answer["error"] or text.startswith("ERROR:")
            refused = not answer or event["observation"].text in ("error", "user_rejected")
            yield EditCall(edits, not (failed or refused), directory)
    for run in log.head[:1]:
        yield Submission(run["test_result"]["git_patch"].text)


def _answered_actions(log: LogFile) -> Iterator[tuple[Record, Record]]:
    actions: dict[str, Record] = {}
    for event in _events(log):
        cause = _key(event["cause"] if "cause" in event else event["action_id"])
        if "action" in event:
            actions[_key(event["id"])] = event
        elif cause in actions:
            yield actions.pop(cause), event


def _key(event_id: Record) -> str:
    return event_id.text or str(event_id.number)


def _edits(tool: str, given: Record, answer: Record) -> tuple[TextEdit, ...]:
    path = given["path"].text
    if tool == "ApplyPatchAction":
        return edits_in_patch(given["patch"].text)
    if tool == "write" or (tool == "edit" and given["content"]):  # A model carried this one out.
        return (TextEdit(path, new=given["content"].text, whole=tool == "write"),)
    edit = editor_edit(given) if tool in ("edit", "FileEditorAction") else None
    if edit and answer["new_content"]:  # Only v1 has it here, and there it is the whole file.
        edit = TextEdit(path, answer["old_content"].text, answer["new_content"].text, whole=True)
    return (edit,) if edit else ()


def _events(log: LogFile) -> Iterable[Record]:
    if not log.path.is_dir():
        run = log.head[0] if log.head else Record()
        return run["history"] or run["events"] or log.records()
    folder = log.path / "events" if (log.path / "events").is_dir() else log.path
    numbered = []
    for path in folder.glob("*.json"):
        if found := re.match(r"(?:event-)?([0-9]+)", path.name):
            numbered.append((int(found[1]), path))
    return (log.part(path).first for _, path in sorted(numbered))
