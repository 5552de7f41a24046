"""Cursor's hooks."""

import json
import os

from git_trim.hooks.agents.agent import (
    COMMON_EVENTS,
    TIMEOUT_SECONDS,
    HookEvent,
    Payload,
    table,
    text,
)
from git_trim.trajectory.checkpoints.storage import BEFORE_TEST, START, TEST, TURN_END

FILE = ".cursor/hooks.json"
ADVICE = ""
_EVENTS = {
    "beforeSubmitPrompt": START,
    "preToolUse": BEFORE_TEST,
    "postToolUse": TEST,
    "postToolUseFailure": TEST,
    "stop": TURN_END,
}


def user_file() -> str:
    return os.path.expanduser(f"~/{FILE}")


def settings(record: str, end_turn: str) -> Payload:
    on_shell = [{"command": record, "matcher": "Shell", "timeout": TIMEOUT_SECONDS}]
    hooks = {
        "preToolUse": on_shell,
        "postToolUse": on_shell,
        "postToolUseFailure": on_shell,
        "beforeSubmitPrompt": [{"command": record, "timeout": TIMEOUT_SECONDS}],
        "stop": [{"command": end_turn, "timeout": TIMEOUT_SECONDS}],
    }
    return {"version": 1, "hooks": hooks}


def sent(payload: Payload) -> bool:
    return "conversation_id" in payload or payload["hook_event_name"] in _EVENTS


def read(payload: Payload) -> HookEvent:
    event = HookEvent(payload, COMMON_EVENTS | _EVENTS)
    event.session = text(payload.get("conversation_id")) or event.session
    # The payload's directory may be empty, and a user's hook starts in ~/.cursor.
    roots = payload.get("workspace_roots") or ["."]
    event.directory = os.path.join(roots[0], event.directory)
    if payload.get("loop_count") or payload.get("status") in ("aborted", "error"):
        event.takes_feedback = False
    return event


def ending(payload: Payload) -> tuple[int | None, str]:
    if payload.get("is_interrupt") or payload.get("failure_type", "error") != "error":
        return None, ""
    if "error_message" in payload:
        return None, text(payload["error_message"])
    result = payload.get("tool_output")
    try:
        result = table(json.loads(result) if isinstance(result, str) else result)
    except ValueError:
        return None, text(result)
    output = "\n".join(text(result.get(name)) for name in ("output", "stdout", "stderr"))
    return result.get("exitCode"), output


def send_back(payload: Payload, message: str) -> Payload:
    return {"followup_message": message}
