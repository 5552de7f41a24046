"""What a call tells and asks its user while it works."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Offer(NamedTuple):
    """Something that could be removed."""

    place: str
    kind: str
    why: str
    patch: bytes  # Takes it out of the tip, with all that must go along.
    name: str  # What names it to `keep`.


class Dialogue:
    """Says nothing and consents to nothing. The command line has a version that does."""

    is_interactive = False

    def announce(self, base: str, head: str, tests: Sequence[str], origin: str) -> None:
        """Called once, before the first run."""

    def progress(self, stage: str, done: int, total: int, runs: int) -> None:
        pass

    def may_run(self, commands: Sequence[str], scripts: Mapping[str, bytes]) -> bool:
        """Whether the agent's own code may be run as a test."""
        return False

    def choose(self, offers: Sequence[Offer]) -> list[bool]:
        """Which to remove. Called only if `is_interactive`."""
        raise NotImplementedError


SILENCE = Dialogue()
