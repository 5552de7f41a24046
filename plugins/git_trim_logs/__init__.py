"""Readers for agents' logs. This module is loaded on every call, so it imports none of them."""

from __future__ import annotations

from git_trim import hookimpl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim import LogReader


@hookimpl
def git_trim_log_readers() -> list[LogReader]:
    from . import atif, claude_code, codex, gemini, mini_swe_agent, openhands, patches, swe_agent

    return [claude_code, codex, gemini, atif, swe_agent, mini_swe_agent, openhands, patches]
