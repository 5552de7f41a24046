"""Reading a model's answer. Whatever it says, all that comes out is added lines that it saw."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right

from git_trim.errors import TrimError
from git_trim.picks import Pick, parse_picks
from git_trim.review.prompt import Part

_START_OF_JSON = re.compile(r'\{\s*"picks"|^\[\s*(?:\{|\]\s*$)', re.MULTILINE)
_QUOTED_CHARACTERS = 300
#: Doubtful picks fill a review up to this share of the added lines, and always get a few lines.
_SHARE_TO_READ = 0.1
_FEWEST_DOUBTFUL_LINES = 15


def read_answer(answer: str, part: Part, who: str) -> list[Pick]:
    """Raises TrimError for anything but picks: a refusal must not pass for a clean change."""
    try:
        picks = parse_picks(_decoded(answer), f"the answer of {who}")
    except TrimError as error:
        raise _unreadable(error.cause, answer) from None
    except (ValueError, RecursionError):
        raise _unreadable(f"{who} did not answer with picks.", answer) from None
    return _worth_reading(_within(picks, part), part)


def _worth_reading(picks: list[Pick], part: Part) -> list[Pick]:
    """The sure picks, and the shortest of the others. A long guess is seldom right."""
    added = {path: part.added_lines(path) for path in part.rows}
    lengths = {}
    for pick in picks:
        lines = added[pick.path]
        lengths[pick] = bisect_right(lines, pick.last) - bisect_left(lines, pick.first)
    kept = {pick for pick in picks if pick.sure}
    room = _SHARE_TO_READ * sum(map(len, added.values())) - sum(lengths[pick] for pick in kept)
    room = max(room, _FEWEST_DOUBTFUL_LINES)
    for pick in sorted(picks, key=lengths.__getitem__):
        if not pick.sure and lengths[pick] <= room:
            kept.add(pick)
            room -= lengths[pick]
    return [pick for pick in picks if pick in kept]


def _decoded(answer: str) -> object:
    """Models put their JSON in fences, or after their thoughts, whatever they are told."""
    text = answer.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    start = _START_OF_JSON.search(text)
    if start is None:
        raise ValueError("no JSON")
    value, _ = json.JSONDecoder().raw_decode(text, start.start())
    if isinstance(value, dict):
        return value["picks"]
    return value


def _unreadable(cause: str, answer: str) -> TrimError:
    quoted = ascii(answer[:_QUOTED_CHARACTERS])
    return TrimError(cause, "Try again, or choose another model.", f"It said: {quoted}")


def _within(picks: list[Pick], part: Part) -> list[Pick]:
    """Each pick narrowed to the part's added lines, once."""
    added = {path: part.added_lines(path) for path in part.rows}
    narrowed: dict[tuple[str, int, int], Pick] = {}
    for pick in picks:
        lines = added.get(pick.path, [])
        start, stop = bisect_left(lines, pick.first), bisect_right(lines, pick.last)
        if start < stop:
            first, last = lines[start], lines[stop - 1]
            narrowed.setdefault((pick.path, first, last), pick._replace(first=first, last=last))
    return list(narrowed.values())
