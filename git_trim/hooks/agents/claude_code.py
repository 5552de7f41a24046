"""Claude Code's hooks."""

import re

from git_trim.hooks.agents.agent import HookEvent, Payload, block, home, hook_group, table, text
from git_trim.trajectory.checkpoints.storage import START, TEST

FILE = ".claude/settings.json"
ADVICE = ""


def user_file() -> str:
    return home("CLAUDE_CONFIG_DIR", "~/.claude") + "/settings.json"


def settings(record: str, end_turn: str) -> Payload:
    hooks = {
        "PreToolUse": hook_group(record, "Bash"),
        "PostToolUse": hook_group(record, "Bash|EnterWorktree"),
        "PostToolUseFailure": hook_group(record, "Bash"),
        "UserPromptSubmit": hook_group(record),
        "Stop": hook_group(end_turn),
    }
    return {"hooks": hooks}


def sent(payload: Payload) -> bool:
    return True


def read(payload: Payload) -> HookEvent:
    event = HookEvent(payload)
    # The shell keeps its directory, so after `cd api && pytest` the payload's is already api.
    event.call_id = text(payload.get("tool_use_id"))
    if event.kind == TEST and payload.get("tool_name") == "EnterWorktree":
        event.kind = START  # Each worktree has checkpoints of its own.
    if payload.get("background_tasks"):
        event.takes_feedback = False  # It is only waiting, and its work is not done.
    return event


def ending(payload: Payload) -> tuple[int | None, str]:
    response = table(payload.get("tool_response"))
    unfinished = (
        payload.get("is_interrupt"),
        payload["tool_input"].get("run_in_background"),
        response.get("interrupted"),
        response.get("backgroundTaskId"),
    )
    if any(unfinished):
        return None, ""
    if "stdout" in response:  # A failure is another event, which has an error instead.
        return 0, text(response["stdout"]) + "\n" + text(response.get("stderr"))
    error = text(payload.get("error"))
    status = re.match(r"Exit code (\d{1,3})\b", error)
    return int(status[1]) if status else None, error


def send_back(payload: Payload, message: str) -> Payload:
    """A block is shown as an error. Versions that send a prompt id have a gentler form."""
    if "prompt_id" not in payload:
        return block(payload, message)
    return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": message}}
