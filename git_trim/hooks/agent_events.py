"""Turning an agent's hook event into a checkpoint. It must never block or fail the agent."""

from __future__ import annotations

import json
import os
import re
import sys

from git_trim.trajectory.checkpoints.storage import (
    BEFORE_TEST,
    START,
    TEST,
    TURN_END,
    Checkpoint,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVENTS = {
    "UserPromptSubmit": START,
    "BeforeAgent": START,
    "PreToolUse": BEFORE_TEST,
    "BeforeTool": BEFORE_TEST,
    "PostToolUse": TEST,
    "PostToolUseFailure": TEST,
    "AfterTool": TEST,
    "Stop": TURN_END,
    "AfterAgent": TURN_END,
}
_STATUS = r"(?im)^(?:exit code:?|process exited with code) (\d{1,3})\b"
_UNFINISHED = (
    "interrupted",
    "backgroundTaskId",
    "is_interrupt",
    "is_background",
    "run_in_background",
)


def record_agent_event() -> None:
    try:
        _record(json.loads(sys.stdin.buffer.read()))
    except Exception as error:  # Exit status 2 would block the agent's tool, and stdout steer it.
        print(f"git trim: no checkpoint was recorded: {error!r}", file=sys.stderr)


def _record(payload: dict[str, Any]) -> None:
    event = _EVENTS.get(payload["hook_event_name"])
    arguments = payload.get("tool_input") or {}
    line = arguments.get("command") or arguments.get("cmd") or ""
    if event is None or (event in (BEFORE_TEST, TEST) and not _may_check(line)):
        return
    from git_trim.trajectory.checkpoints.recorder import Recorder

    directory = os.path.join(
        payload.get("cwd") or ".", arguments.get("dir_path") or arguments.get("workdir") or ""
    )
    recorder = Recorder(directory)
    checkpoint = Checkpoint(event=event, session=str(payload.get("session_id") or ""))
    if event in (BEFORE_TEST, TEST):
        from git_trim.trajectory.checks import test_part

        part = test_part(line, recorder.root, os.path.realpath(directory))
        if part is None:
            return
        if event == TEST:
            from git_trim.trajectory.outcomes import read_outcome

            checkpoint.command = part
            checkpoint.passed, checkpoint.failure = read_outcome(line, *_ending(payload))
    recorder.record(checkpoint)


def _may_check(line: str) -> bool:
    from git_trim.trajectory.runners import may_check

    return may_check(line)


def _ending(payload: dict[str, Any]) -> tuple[int | None, str]:
    """The exit status, where the agent tells it, and the output."""
    response = payload.get("tool_response")
    if not isinstance(response, dict):
        response = {"output": response}
    if any(
        part.get(key) for part in (payload, payload["tool_input"], response) for key in _UNFINISHED
    ):
        return None, ""
    parts = (*map(response.get, ("stdout", "stderr", "output", "llmContent")), payload.get("error"))
    output = "\n".join(part for part in parts if isinstance(part, str))
    if "stdout" in response:  # Claude Code sends a failure as another event.
        return response.get("exit_code", 0), output
    statuses = re.findall(_STATUS, output)
    if "llmContent" in response:  # Gemini CLI ends with the status, and leaves out a zero.
        return int(statuses[-1]) if statuses else None if response.get("error") else 0, output
    return int(statuses[0]) if statuses else response.get("exit_code"), output
