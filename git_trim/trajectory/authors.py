"""Telling from a commit itself whether an agent wrote it.

Agents sign with an address or a bot account. A bare name is not enough: people are called Claude,
Jules and Devin too.
"""

from __future__ import annotations

import re

from git_trim.git.span import Commit

_AIDER_MARK = " (aider)"
_AGENT_IDENTITY = re.compile(
    r"""
    \bnoreply@(anthropic\.com|openai\.com|aider\.chat|opencode\.ai)
    | \b(codex@openai\.com|cursoragent@cursor\.com|aider@aider\.chat|amp@ampcode\.com)
    | \b(openhands@all-hands\.dev|gemini-cli@google\.com|copilot@github\.com)
    | [<+](copilot|gemini-cli)@users\.noreply\.github\.com
    | \b(claude|copilot-swe-agent|chatgpt-codex-connector|cursor|opencode-agent)\[bot\]
    | \b(devin-ai-integration|google-labs-jules|gemini-code-assist)\[bot\]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CO_AUTHOR = re.compile(r"^co-authored-by: *(.*)", re.IGNORECASE | re.MULTILINE)
_DECLARATION = re.compile(
    r"^(assisted|generated)-by: |^\W*generated with \[?(claude code|opencode|codex)",
    re.IGNORECASE | re.MULTILINE,
)


def names_an_agent(commit: Commit) -> bool:
    if is_aiders(commit) or _DECLARATION.search(commit.message):
        return True
    authors = [f"{commit.author_name} <{commit.author_email}>", *_CO_AUTHOR.findall(commit.message)]
    return any(_AGENT_IDENTITY.search(author) for author in authors)


def is_aiders(commit: Commit) -> bool:
    if commit.author_name.endswith(_AIDER_MARK):
        return True
    if any(re.match(r"(?i)aider\b", name) for name in _CO_AUTHOR.findall(commit.message)):
        return True
    return commit.message.startswith("aider: ") and not commit.committer_name.endswith(_AIDER_MARK)


def involves_aider(commit: Commit) -> bool:
    return is_aiders(commit) or commit.committer_name.endswith(_AIDER_MARK)


def is_aider_users_own(commit: Commit, aider_is_at_work: bool) -> bool:
    """aider marks all that it writes, and commits the user's own changes apart."""
    if is_aiders(commit):
        return False
    if commit.committer_name.endswith(_AIDER_MARK):
        return True
    return aider_is_at_work and not (_CO_AUTHOR.search(commit.message) or names_an_agent(commit))
