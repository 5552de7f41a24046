"""Following lines from one version of a file to another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from git_trim.git.store import hunks

_Label = TypeVar("_Label")


def carry_labels(labels: Sequence[_Label], old: bytes, new: bytes) -> list[_Label | None]:
    """From a label for each line of `old`, one for each line of `new`; None for a new line."""
    carried: list[_Label | None] = []
    position = 0
    for hunk in hunks(old, new) if old != new else ():
        carried += labels[position : hunk.old.start]
        carried += [None] * len(hunk.new)
        position = hunk.old.stop
    return [*carried, *labels[position:]]
