"""Adding our entries to an agent's settings, and taking them out, with the rest left as it is."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from git_trim.errors import TrimError
from git_trim.hooks.files import replace_file
from git_trim.hooks.launcher import FIND_PROGRAM

if TYPE_CHECKING:
    from git_trim.hooks.agents.agent import Agent

_MARK = "checkpoint --agent-event"
# Stray output would steer the agent, and a failure would block it.
_RECORD = f'{FIND_PROGRAM} && "$git_trim" {_MARK} >/dev/null 2>&1; exit 0'
_END_TURN = f'{FIND_PROGRAM} && "$git_trim" {_MARK} --feedback 2>/dev/null; exit 0'


def hooks_file(agent: Agent, root: Path | None) -> Path:
    """The file in the project at `root`, or else the user's."""
    return root / agent.FILE if root else Path(agent.user_file())


def our_settings(agent: Agent) -> dict[str, Any] | str:
    return agent.settings(_RECORD, _END_TURN)


def has_hooks(path: Path) -> bool:
    return path.is_file() and _MARK.encode() in path.read_bytes()


def add_hooks(agent: Agent, path: Path) -> None:
    """Entries of an earlier release are replaced."""
    ours = our_settings(agent)
    if isinstance(ours, str):
        if path.exists() and not has_hooks(path):
            raise TrimError(f"{path} is not ours, so it was left as it is.", "Rename that file.")
        replace_file(path, ours.encode(), 0o644)
        return
    settings = _read_without_ours(path)
    hooks = settings.get("hooks", {})
    for event, entries in ours["hooks"].items():
        if not isinstance(hooks.setdefault(event, []), list):
            raise _cannot_merge(path, f"'{event}' is not a list")
        hooks[event] += entries
    for key, value in ours.items():
        settings.setdefault(key, value)
    _write(path, settings | {"hooks": hooks})


def remove_hooks(agent: Agent, path: Path) -> bool:
    """False if there were none."""
    if not has_hooks(path):
        return False
    ours = our_settings(agent)
    if isinstance(ours, str):
        path.unlink()
        return True
    settings = _read_without_ours(path)
    if not settings.get("hooks"):
        settings.pop("hooks", None)
    if settings.keys() <= {"version"} and not path.is_symlink():
        path.unlink()
    else:
        _write(path, settings)
    return True


def _read_without_ours(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        settings = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise _cannot_merge(path, str(error)) from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise _cannot_merge(path, "it or its 'hooks' is not an object")
    hooks = settings.get("hooks", {})
    for event, entries in list(hooks.items()):
        if isinstance(entries, list) and _MARK in str(entries):
            hooks[event] = _without_ours(entries)
            if not hooks[event]:
                del hooks[event]
    return settings


def _without_ours(entries: list[Any]) -> list[Any]:
    """An entry is one hook, or a group of them that the user may have added to."""
    others = []
    for entry in entries:
        if _MARK not in str(entry):
            others.append(entry)
        elif isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
            rest = _without_ours(entry["hooks"])
            if rest:
                others.append(entry | {"hooks": rest})
    return others


def _write(path: Path, settings: dict[str, Any]) -> None:
    """Keeps the file's indentation and line endings."""
    old = path.read_bytes() if path.exists() else b""
    indented = re.search(rb"\n([ \t]+)\S", old)
    indent = indented[1].decode() if indented else "  "
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    if b"\r\n" in old:
        text = text.replace("\n", "\r\n")
    replace_file(path, text.encode(errors="backslashreplace"), 0o644)


def _cannot_merge(path: Path, why: str) -> TrimError:
    return TrimError(
        f"Cannot merge into {path}, so it was left as it is: {why}.",
        "Make it plain JSON, with no comments, or copy the entries from hooks/agents by hand.",
    )
