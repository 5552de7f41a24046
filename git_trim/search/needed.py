"""Remembering the sure findings that turned out to be needed.

A hook runs no tests. Without this, it would stop every push for something that --apply keeps.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from git_trim.folders import cache_for
from git_trim.result import Reason, Strength
from git_trim.search.found import Found

_MOST_REMEMBERED = 10_000


def needed_ids(root: Path) -> list[str]:
    """Of the first piece of each such finding, the oldest first."""
    try:
        return (cache_for(root) / "needed").read_text(errors="replace").split()
    except OSError:
        return []


def remember_needed(root: Path, found: Found) -> None:
    is_needed = {}
    for finding, ruling in found.on_findings.items():
        if finding.strength is Strength.SURE and ruling.reason is not Reason.NOT_TRIED:
            is_needed[finding.pieces[0].id] = not ruling.passed
    before = needed_ids(root)
    after = [name for name in before if name not in is_needed]
    after += [name for name in is_needed if is_needed[name]]
    if after != before:
        with suppress(OSError):  # A full disk costs only the memory.
            (cache_for(root) / "needed").write_text("\n".join(after[-_MOST_REMEMBERED:]))
