"""Readers for agents' logs. This module is loaded on every call, so it imports none of them."""

from __future__ import annotations

from importlib import import_module

from git_trim import hookimpl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim import LogReader

# The first that recognises a log reads it. Cursor's CLI prints messages as Claude Code's does.
_READERS = (
    "crashfixer",
    "cursor",
    "claude_code",
    "codex",
    "gemini",
    "copilot",
    "opencode",
    "atif",
    "swe_agent",
    "mini_swe_agent",
    "openhands",
    "patches",
)


@hookimpl
def git_trim_log_readers() -> list[LogReader]:
    return [import_module(f"{__name__}.{name}") for name in _READERS]
