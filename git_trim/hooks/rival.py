"""Two unrelated tools, which delete branches, also install a `git-trim`."""

from __future__ import annotations

import os
import shutil

PROGRAM = "git-trim-slop"


def rival_warning() -> str | None:
    """Says so if `git trim` would start another program than this one."""
    rival = find_rival()
    if rival is None:
        return None
    return (
        f"`git trim` starts {rival}, which is another tool and may delete branches. "
        "Use `git trim-slop` for this one, or put it first on PATH."
    )


def find_rival() -> str | None:
    first = shutil.which("git-trim")
    if first is None:
        return None
    # Every installer, version managers' shims included, puts our two names side by side. In a
    # shared folder a rival may have replaced one, so the two must also be the same program.
    twin = os.path.join(os.path.dirname(first), PROGRAM)
    try:
        start, twins_start = _start_of(first), _start_of(twin)
    except OSError:
        return first
    if start == twins_start or b"git_trim.cli" in start:
        return None
    return first


def _start_of(program: str) -> bytes:
    with open(program, "rb") as file:
        return file.read(4096).replace(PROGRAM.encode(), b"git-trim")
