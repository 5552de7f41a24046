"""Lines that a reviewer names for removal: a person, the agent or a model.

Picks come from outside, so every value is checked here, once.
"""

from __future__ import annotations

import json
import posixpath
import sys
from pathlib import Path
from typing import NamedTuple

from git_trim.errors import TrimError

MOST_BYTES = 16 << 20
_LONGEST_TEXT = 300
_FORM = 'Give a list such as [{"path": "app.py", "from": 3, "to": 5}].'


class Pick(NamedTuple):
    """Lines of the tip, counted from 1 and with both ends."""

    path: str
    first: int
    last: int
    kind: str = ""
    why: str = ""
    sure: bool = False


def read_picks(source: str) -> list[Pick]:
    """The picks in a JSON file, or for "-" on standard input."""
    origin = "standard input" if source == "-" else source
    try:
        if source == "-":
            data = sys.stdin.buffer.read(MOST_BYTES + 1)
        else:
            with Path(source).open("rb") as file:
                data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise TrimError(f"Cannot read {origin}: {error.strerror}.", "Check its name.") from None
    if len(data) > MOST_BYTES:
        raise TrimError(f"The picks in {origin} exceed {MOST_BYTES >> 20} MiB.", "Give fewer.")
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise TrimError(f"The picks in {origin} are not JSON: {error}.", _FORM) from None
    return parse_picks(value, origin)


def parse_picks(value: object, origin: str) -> list[Pick]:
    """Check a decoded JSON list. `origin` names it in errors."""
    if not isinstance(value, list):
        raise TrimError(f"The picks in {origin} are not a list.", _FORM)
    picks = []
    for number, entry in enumerate(value, 1):
        try:
            picks.append(_parse_pick(entry))
        except ValueError as error:
            raise TrimError(f"Pick {number} in {origin} {error}.", _FORM) from None
    return picks


def _parse_pick(entry: object) -> Pick:
    if not isinstance(entry, dict):
        raise ValueError("is not an object")
    path, first, last = entry.get("path"), entry.get("from"), entry.get("to")
    if not isinstance(path, str) or not path:
        raise ValueError('has no "path"')
    if type(first) is not int or type(last) is not int or not 1 <= first <= last:
        raise ValueError('needs "from" and "to": line numbers from 1, in order')
    kind, why = _one_line(entry.get("kind")), _one_line(entry.get("why"))
    return Pick(posixpath.normpath(path), first, last, kind, why, entry.get("sure") is True)


def _one_line(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return " ".join(value.split())[:_LONGEST_TEXT]
