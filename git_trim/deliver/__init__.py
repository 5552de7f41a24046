"""Handing a result over: as a proposal, a patch, a new branch or a rewrite that can be undone.

`handover` is the way in. `history` turns the result's tree into commits, with `absorb` for the form
that keeps them, and `stacks` finds the other branches that this concerns. All of that happens in
the scratch store. Only `writer` changes what the user has, after `journal` has recorded it.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Delivery(NamedTuple):
    apply: bool = False
    branch: str | None = None
    output: str | Path | None = None
    force: bool = False  # Rewrite even the default branch, or other people's commits.
    message: str | None = None  # For the commit that the trim makes, in place of its own.
