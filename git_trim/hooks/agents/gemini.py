"""Gemini CLI's hooks."""

import re

from git_trim.hooks.agents.agent import (
    TIMEOUT_SECONDS,
    HookEvent,
    Payload,
    home,
    hook_group,
    table,
    text,
)
from git_trim.trajectory.checkpoints.storage import BEFORE_TEST, START, TEST, TURN_END

FILE = ".gemini/settings.json"
ADVICE = ""
# Such as "Command was automatically cancelled" and "Command moved to background".
_UNFINISHED = r"(?m)\A(<untrusted_context>\s*)?Command [a-z]|^Signal: (?!0\b)\w"
_EVENTS = {
    "BeforeAgent": START,
    "BeforeTool": BEFORE_TEST,
    "AfterTool": TEST,
    "AfterAgent": TURN_END,
}


def user_file() -> str:
    return home("GEMINI_CLI_HOME", "~") + "/.gemini/settings.json"


def settings(record: str, end_turn: str) -> Payload:
    milliseconds = TIMEOUT_SECONDS * 1000
    hooks = {
        "BeforeTool": hook_group(record, "run_shell_command", milliseconds),
        "AfterTool": hook_group(record, "run_shell_command", milliseconds),
        "BeforeAgent": hook_group(record, timeout=milliseconds),
        "AfterAgent": hook_group(end_turn, timeout=milliseconds),
    }
    return {"hooks": hooks}


def sent(payload: Payload) -> bool:
    return payload["hook_event_name"] in _EVENTS


def read(payload: Payload) -> HookEvent:
    return HookEvent(payload, _EVENTS)


def ending(payload: Payload) -> tuple[int | None, str]:
    response = table(payload.get("tool_response"))
    report = text(response.get("llmContent"))
    output = re.sub(r"(?m)^Process Group PGID: .*", "", report)
    if re.search(_UNFINISHED, report) or payload["tool_input"].get("is_background"):
        return None, ""
    statuses = re.findall(r"(?m)^Exit Code: (\d{1,3})\b", report)
    if statuses:
        return int(statuses[-1]), output
    if response.get("error"):
        return None, output
    return 0, output  # A zero is left out.


def send_back(payload: Payload, message: str) -> Payload:
    return {"decision": "deny", "reason": message}
