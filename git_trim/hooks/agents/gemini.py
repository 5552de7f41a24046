"""Gemini CLI's hooks."""

from __future__ import annotations

import re

from git_trim.hooks.agents.agent import TIMEOUT_SECONDS, HookEvent, home, hook_group, table, text
from git_trim.trajectory.checkpoints.storage import BEFORE_TEST, START, TEST, TURN_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim.hooks.agents.agent import Payload

FILE = ".gemini/settings.json"
ADVICE = ""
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
    # Only a command that ran to its end is reported as "Output: ...", and a zero is left out.
    finished = re.match(r"(<untrusted_context>\s*)?Output: ", report)
    if not finished or re.search(r"(?m)^Signal: \w", report):
        return None, ""
    statuses = re.findall(r"(?m)^Exit Code: (\d{1,3})\b", report)
    if statuses:
        return int(statuses[-1]), output
    return None if response.get("error") else 0, output


def send_back(message: str) -> Payload:
    return {"decision": "deny", "reason": message}
