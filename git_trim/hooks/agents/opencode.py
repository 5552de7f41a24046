"""OpenCode has plugins instead of hooks. Ours, opencode.js, sends the usual payloads."""

import json
import os

from git_trim.hooks.agents.agent import HookEvent, Payload, block, home, text

FILE = ".opencode/plugins/git-trim.js"
ADVICE = ""
read = HookEvent
send_back = block


def user_file() -> str:
    return home("XDG_CONFIG_HOME", "~/.config") + "/opencode/plugins/git-trim.js"


def settings(record: str, end_turn: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as plugin:
        return plugin.read().replace('"HOOK_COMMAND"', json.dumps(end_turn))


def sent(payload: Payload) -> bool:
    return payload.get("agent") == "opencode"


def ending(payload: Payload) -> tuple[int | None, str]:
    status = payload.get("exit")
    if status is None:  # It timed out, or was stopped.
        return None, ""
    return status, text(payload.get("output"))
