"""The hooks of Copilot's CLI and cloud agent."""

import re

from git_trim.hooks.agents.agent import (
    TIMEOUT_SECONDS,
    HookEvent,
    Payload,
    block,
    home,
    table,
    text,
)

FILE = ".github/hooks/git-trim.json"
ADVICE = "The cloud agent reads the committed file, and needs git trim in its setup steps."
_STATUS = r"\n?<(?:shellId: \S+ completed|exited) with exit code (\d{1,3})>\s*\Z"
read = HookEvent
send_back = block


def user_file() -> str:
    return home("COPILOT_HOME", "~/.copilot") + "/hooks/git-trim.json"


def settings(record: str, end_turn: str) -> Payload:
    # Under Claude Code's names for the events, the payloads have its fields too.
    commands = dict.fromkeys(("PreToolUse", "PostToolUse", "UserPromptSubmit"), record)
    commands["Stop"] = end_turn
    hooks = {
        event: [{"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS}]
        for event, command in commands.items()
    }
    return {"version": 1, "hooks": hooks}


def sent(payload: Payload) -> bool:
    return "tool_result" in payload  # Its other events mean the same as Claude Code's.


def ending(payload: Payload) -> tuple[int | None, str]:
    """The result's type is "success" also for a command that failed, or is still running."""
    result = text(table(payload["tool_result"]).get("text_result_for_llm"))
    status = re.search(_STATUS, result)
    if status is None:
        return None, "" if "is still running" in result else result
    return int(status[1]), result[: status.start()]
