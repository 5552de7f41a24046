"""Handing a result over: as a proposal, a patch, a new branch or a rewrite that can be undone."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Delivery(NamedTuple):
    apply: bool = False
    branch: str | None = None
    output: str | Path | None = None
    force: bool = False  # Rewrite even the default branch, or other people's commits.
    message: str | None = None  # In place of the one made from the commits' messages.
