"""Hooks in coding agents: they record checkpoints, and tell the agent of its slop.

Each agent is one module that fits `agent.Agent`. To add one, write it and list it here.
"""

from __future__ import annotations

from git_trim.hooks.agents import claude_code, codex, copilot, cursor, gemini, opencode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim.hooks.agents.agent import Agent, Payload

# Claude Code comes last, because the others' payloads are its own with something added.
AGENTS: dict[str, Agent] = {
    "opencode": opencode,
    "cursor": cursor,
    "gemini": gemini,
    "copilot": copilot,
    "codex": codex,
    "claude-code": claude_code,
}


def sender_of(payload: Payload) -> Agent:
    """The installed command cannot say: Copilot and Cursor also run Claude Code's hooks."""
    return next(agent for agent in AGENTS.values() if agent.sent(payload))
