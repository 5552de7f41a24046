"""How checkpoints are stored: two generations of snapshot commits for each worktree.

The recorder runs around every test of an agent, so this module imports next to nothing.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from git_trim.git.command import Git

VERSION = 1
NAMESPACE = "refs/trim/checkpoints"
OUR_NOTES, GIT_AI_NOTES = "refs/notes/trim", "refs/notes/ai"
ENTIRE_TRAILER = "Entire-Checkpoint:"
AGENT, PERSON, UNKNOWN = "agent", "person", "unknown"
START, BEFORE_TEST, TEST, TURN_END, MANUAL = "start", "before-test", "test", "turn-end", "manual"


class Checkpoint:
    """A snapshot commit. The fields that have a default are its message, as JSON."""

    commit: str
    tree: str
    number: int = 0
    time: int = 0
    generation_began: int = 0
    head: str = ""
    session: str = ""
    event: str = MANUAL
    by: str = UNKNOWN  # Who made the changes since the previous checkpoint.
    first: bool = True  # Nothing watched the time before it, so its new files may be the user's.
    title: str = ""
    dirty: Sequence[str] = ()  # Paths that differ from `head`.
    left_out: Sequence[str] = ()  # Files, and folders with a slash, that are not in `tree`.
    command: str = ""
    passed: bool | None = None
    failure: str = ""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def message(self) -> str:
        fields = {name: getattr(self, name) for name in _STORED}
        return f"Checkpoint {self.number}\n\n{json.dumps({'version': VERSION, **fields})}\n"


_STORED = [name for name in Checkpoint.__annotations__ if hasattr(Checkpoint, name)]


def generation_refs(git_dir: str, common_dir: str) -> tuple[str, str]:
    """This worktree's current and previous generation."""
    worktree = "main" if git_dir == common_dir else f"worktrees/{os.path.basename(git_dir)}"
    return f"{NAMESPACE}/{worktree}/current", f"{NAMESPACE}/{worktree}/previous"


def read_checkpoints(git: Git, *selection: str) -> list[Checkpoint]:
    """The checkpoints that `git rev-list` selects, oldest first."""
    listing = git.text(
        "rev-list", "--ignore-missing", "--no-commit-header", "--format=%H %T %b", *selection, "--"
    )
    parsed = filter(None, map(_parse, listing.split("\n")))
    return sorted(parsed, key=lambda checkpoint: checkpoint.number)


def _parse(line: str) -> Checkpoint | None:
    try:
        commit, tree, body = line.split(" ", 2)
        stored = json.loads(body)
        fields = {name: stored[name] for name in _STORED}
        if stored["version"] != VERSION:
            return None
        return Checkpoint(commit=commit, tree=tree, **fields)
    except (ValueError, TypeError, KeyError):
        return None
