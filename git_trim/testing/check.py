"""A check is one test command in one environment."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from git_trim.environment import Environment

_LONGEST_LABEL = 70


@dataclass(frozen=True, eq=False)
class Check:
    environment: Environment
    line: str  # Empty in an environment that runs no commands.
    after: tuple[str, ...] = ()  # The commands before it, whose files it may use.
    is_script: bool = False  # Its output is compared, even if it also runs tests.
    is_optional: bool = False  # The user did not name it, so it is left out if the tip fails it.

    @property
    def label(self) -> str:
        """How a sentence names it. A long command's end says more than its start."""
        if not self.line:
            return self.environment.name
        text, _, more = self.line.strip().partition("\n")
        if len(text) > _LONGEST_LABEL:
            text = "…" + text[1 - _LONGEST_LABEL :]
        if more:
            text += " …"
        return f"`{text}`"


class SingleTest(NamedTuple):
    """One test, as the check's runner names it. The empty name stands for no known test."""

    check: Check
    name: str
