"""Codex's hooks. They run outside its sandbox, and so may write to the git directory."""

import json
import os
import re

from git_trim.hooks.agents.agent import HookEvent, Payload, block, home, hook_group, table, text

FILE = ".codex/hooks.json"
ADVICE = "Codex skips a new or changed hook until you trust it with /hooks."
_LOG_TAIL_BYTES = 4 << 20
_STATUS = r"(?m)^(?:Exit code:|Process exited with code) (\d{1,3})$"
read = HookEvent
send_back = block


def user_file() -> str:
    return home("CODEX_HOME", "~/.codex") + "/hooks.json"


def settings(record: str, end_turn: str) -> Payload:
    hooks = {
        "PreToolUse": hook_group(record, "Bash"),
        "PostToolUse": hook_group(record, "Bash"),
        "UserPromptSubmit": hook_group(record),
        "Stop": hook_group(end_turn),
    }
    return {"hooks": hooks}


def sent(payload: Payload) -> bool:
    return "turn_id" in payload or isinstance(payload.get("tool_response"), str)


def ending(payload: Payload) -> tuple[int | None, str]:
    output = text(payload.get("tool_response"))
    header, divider, _ = output.partition("\nOutput:")
    stated = re.search(_STATUS, header)
    if divider and stated:
        return int(stated[1]), output
    return _status_in_log(text(payload.get("transcript_path")), payload.get("tool_use_id")), output


def _status_in_log(path: str, call_id: object) -> int | None:
    """The payload has only the output. The command's end is among the log's last records."""
    if not call_id or not os.path.isfile(path):
        return None
    with open(path, "rb") as log:
        log.seek(max(os.path.getsize(path) - _LOG_TAIL_BYTES, 0))
        lines = [line for line in log if b'"exit_code"' in line]
    for line in reversed(lines):
        try:
            record = table(table(json.loads(line)).get("payload"))
        except ValueError:
            continue  # The first line is cut, and Codex may still be writing the last.
        end = table(record.get("item")) or record
        if call_id in (end.get("id"), end.get("call_id")) and type(end.get("exit_code")) is int:
            return int(end["exit_code"])
    return None
