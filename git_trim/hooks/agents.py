"""The recorder's entries in each agent's settings file."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from git_trim.errors import TrimError
from git_trim.hooks.files import replace_file
from git_trim.hooks.launcher import FIND_PROGRAM

_MARK = "checkpoint --agent-event"
# Output would steer the agent, and a failure block it.
_COMMAND = f'{FIND_PROGRAM} && "$git_trim" {_MARK} >/dev/null 2>&1; exit 0'


@dataclass(frozen=True)
class Agent:
    file: str
    home_variable: str  # Replaces the file's folder in the user's home.
    shell_tool: str
    tool_events: tuple[str, ...]
    turn_events: tuple[str, ...]
    timeout: int
    advice: str = ""

    def path(self, root: Path | None) -> Path:
        """In a project, or else for the user."""
        moved = os.environ.get(self.home_variable)
        return (
            Path(moved, Path(self.file).name)
            if moved and not root
            else (root or Path.home()) / self.file
        )

    def hooks(self) -> dict[str, list[Any]]:
        handlers = {"hooks": [{"type": "command", "command": _COMMAND, "timeout": self.timeout}]}
        return {event: [{"matcher": self.shell_tool, **handlers}] for event in self.tool_events} | {
            event: [handlers] for event in self.turn_events
        }


AGENTS = {
    "claude-code": Agent(
        ".claude/settings.json",
        "CLAUDE_CONFIG_DIR",
        "Bash",
        ("PreToolUse", "PostToolUse", "PostToolUseFailure"),
        ("UserPromptSubmit", "Stop"),
        timeout=30,
    ),
    "codex": Agent(
        ".codex/hooks.json",
        "CODEX_HOME",
        "Bash",
        ("PreToolUse", "PostToolUse"),
        ("UserPromptSubmit", "Stop"),
        timeout=30,
        advice="Codex skips a new hook until you trust it with /hooks.",
    ),
    "gemini": Agent(
        ".gemini/settings.json",
        "",
        "run_shell_command",
        ("BeforeTool", "AfterTool"),
        ("BeforeAgent", "AfterAgent"),
        timeout=30_000,  # Milliseconds.
    ),
}


def has_recorder(path: Path) -> bool:
    return path.is_file() and _MARK.encode() in path.read_bytes()


def add_recorder(agent: Agent, path: Path) -> None:
    settings = _without_recorder(path)
    hooks = settings.setdefault("hooks", {})
    for event, groups in agent.hooks().items():
        if not isinstance(hooks.setdefault(event, []), list):
            raise _unreadable(path, f"'{event}' is not a list")
        hooks[event] += groups
    _write(path, settings)


def remove_recorder(path: Path) -> bool:
    """False if it was not there."""
    if not has_recorder(path):
        return False
    settings = _without_recorder(path)
    if not settings.get("hooks"):
        settings.pop("hooks", None)
    if settings or path.is_symlink():
        _write(path, settings)
    else:
        path.unlink()
    return True


def _without_recorder(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        settings = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise _unreadable(path, str(error)) from None
    if not isinstance(settings, dict) or not isinstance(hooks := settings.get("hooks", {}), dict):
        raise _unreadable(path, "it or its 'hooks' is not an object")
    for event, groups in list(hooks.items()):
        if isinstance(groups, list) and _MARK in str(groups):
            hooks[event] = [rest for group in groups if (rest := _others_in(group)) is not None]
            if not hooks[event]:
                del hooks[event]
    return settings


def _others_in(group: Any) -> Any:
    if not isinstance(group, dict) or _MARK not in str(group.get("hooks")):
        return group
    others = [handler for handler in group["hooks"] if _MARK not in str(handler)]
    return group | {"hooks": others} if others else None


def _write(path: Path, settings: dict[str, Any]) -> None:
    old = path.read_bytes() if path.exists() else b""
    indent = re.search(rb"\n([ \t]+)\S", old)
    text = (
        json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    )
    newline = "\r\n" if b"\r\n" in old else "\n"
    replace_file(path, text.replace("\n", newline).encode(errors="backslashreplace"), 0o644)


def _unreadable(path: Path, why: str) -> TrimError:
    return TrimError(
        f"Cannot merge into {path}, so it was left as it is: {why}.",
        "Make it plain JSON, with no comments, or copy the entries from hooks/agents by hand.",
    )
