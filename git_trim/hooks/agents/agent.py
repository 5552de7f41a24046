"""What each agent's module provides, and the parts that most of them share.

This is loaded around every shell command of an agent, so it imports next to nothing.
"""

from __future__ import annotations

import os

from git_trim.trajectory.checkpoints.storage import BEFORE_TEST, START, TEST, TURN_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Agent(Protocol):
        FILE: str  # Where a project keeps the hooks.
        ADVICE: str  # Printed after installing.

        def user_file(self) -> str:
            """Where the hooks for all of the user's projects are kept."""

        def settings(self, record: str, end_turn: str) -> Payload | str:
            """What is merged into the file, or its whole text, given the two shell commands."""

        def sent(self, payload: Payload) -> bool:
            """Whether this agent, and none that is listed after it, sent the payload."""

        def read(self, payload: Payload) -> HookEvent: ...

        def ending(self, payload: Payload) -> tuple[int | None, str]:
            """A shell command's exit status, or None if that is unknown, and its output."""

        def send_back(self, payload: Payload, message: str) -> Payload:
            """The hook's answer that makes the agent read the message and go on."""


Payload = dict[str, "Any"]
TIMEOUT_SECONDS = 30
#: Claude Code's names, which most agents have adopted.
COMMON_EVENTS = {
    "UserPromptSubmit": START,
    "PreToolUse": BEFORE_TEST,
    "PostToolUse": TEST,
    "PostToolUseFailure": TEST,
    "Stop": TURN_END,
}


class HookEvent:
    """A payload in common terms. An agent's `read` corrects the fields in which it differs."""

    def __init__(self, payload: Payload, kinds: dict[str, str] = COMMON_EVENTS) -> None:
        arguments = table(payload.get("tool_input"))
        self.kind = kinds.get(payload["hook_event_name"])
        self.session = text(payload.get("session_id"))
        self.directory = text(payload.get("cwd")) or "."
        self.prompt = text(payload.get("prompt"))
        self.command = text(arguments.get("command") or arguments.get("cmd"))
        #: Set if only the event before the command has the directory in which it started.
        self.call_id = ""
        self.takes_feedback = not payload.get("stop_hook_active")
        for name in ("workdir", "dir_path", "working_directory"):
            self.directory = os.path.join(self.directory, text(arguments.get(name)))


def table(value: object) -> Payload:
    return value if isinstance(value, dict) else {}


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def home(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(default)


def hook_group(command: str, matcher: str = "", timeout: int = TIMEOUT_SECONDS) -> list[Payload]:
    """An event's entry in the form of Claude Code's settings."""
    group: Payload = {"matcher": matcher} if matcher else {}
    group["hooks"] = [{"type": "command", "command": command, "timeout": timeout}]
    return [group]


def block(payload: Payload, message: str) -> Payload:
    return {"decision": "block", "reason": message}
