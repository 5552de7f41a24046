"""A script's printed output, made comparable between runs.

A script that only prints has no other way to fail, so what it prints is its result. Times,
addresses and a build tool's progress differ from run to run, and are masked or left out.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from git_trim.testing.runners import RUNNERS

_MOST_LINES = 20_000
_LINES_OF_A_FLOOD = 1000  # Past the most, only the end is compared.
_ESCAPE = r"\x1b\[[0-9;?]*[A-Za-z]"
_UNSTABLE = (
    r"\b0x[0-9a-fA-F]{6,}|\b\d{14,15}\b"  # Addresses.
    r"|(?<![\w.])\d+(\.\d+)?(e-\d+)? ?([mnu\u00b5]s|sec(ond)?s?)\b|(?<![\w.])\d+\.\d+ ?s\b"
    r"|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"  # UUIDs.
    r"|(/private)?(/tmp|/var/folders)/[^\s'\":]+"
    r"|\b(?i:pid|seed)[ =:]+\d+"
    # Line numbers move when lines above them go.
    r"|(?<=\", line )\d+|(?:(?<=\.py:)|(?<=\.js:)|(?<=\.rs:)|(?<=\.go:)|(?<=\.c:))\d+(:\d+)?"
)
_BUILD_NOISE = "|".join(runner.build_noise for runner in RUNNERS if runner.build_noise)


def plain(output: str, directory: str) -> str:
    """Without colours, carriage returns and the workspace's own path."""
    text = re.sub(_ESCAPE, "", output).replace("\r\n", "\n")
    return text.replace(directory, ".") if directory else text


def printed_lines(output: str) -> list[str]:
    lines = output.splitlines()
    if len(lines) > _MOST_LINES:
        lines = lines[-_LINES_OF_A_FLOOD:]
    noise = re.compile(_BUILD_NOISE)
    text = "\n".join(line.rstrip() for line in lines if line.strip() and not noise.match(line))
    return re.sub(_present_moment(), "#", re.sub(_UNSTABLE, "#", text)).splitlines()


def _present_moment() -> str:
    """Only today's date and this hour's times: other dates may be what the fix is about."""
    now = datetime.now(UTC)
    moments = [now, now.astimezone()]
    moments += [moment - timedelta(hours=1) for moment in moments]
    days = "|".join(sorted({f"{moment:%Y-%m-%d}" for moment in moments}))
    hours = "|".join(sorted({f"{moment:%H}" for moment in moments}))
    epoch = str(int(now.timestamp()))[:5]
    return rf"{days}|(?<!\d)({hours}):\d\d:\d\d([.,]\d+)?|\b{epoch}\d{{5}}(\d{{3}}|\.\d+)?\b"


def first_difference(
    samples: Sequence[list[str]],
    seen: list[str],
    debug_texts: Collection[str],
    builds: bool = False,
) -> str | None:
    """How `seen` departs from the tip's output, of which there are one or more `samples`.

    What differs between the samples is not compared. Nor are lines that removed debug code
    printed: those that hold one of `debug_texts`, or any missing line if one text is empty.
    A command that `builds` may print more, as it has more or less to do.
    """
    samples = [_without_debugging(sample, debug_texts) for sample in samples]
    seen = _without_debugging(seen, debug_texts)
    if seen in samples:
        return None
    may_lose_lines = "" in debug_texts
    first, last = samples[0], samples[-1]
    varies_in_order = first != last and sorted(first) == sorted(last)
    if not builds and len(first) == len(last) and not varies_in_order:
        return _difference_in_order(first, last, seen, may_lose_lines)
    missing = (Counter(first) & Counter(last)) - Counter(seen)
    extra = Counter(seen) - Counter(first)
    if not missing or (builds and may_lose_lines and not extra):
        return None
    return f"no longer prints `{next(iter(missing))}`"


def _without_debugging(lines: list[str], debug_texts: Collection[str]) -> list[str]:
    texts = [text for text in debug_texts if text]
    return [line for line in lines if not any(text in line for text in texts)]


def _difference_in_order(
    first: list[str], last: list[str], seen: list[str], may_lose_lines: bool
) -> str | None:
    position = 0
    for expected, again in zip(first, last, strict=True):
        if position < len(seen) and _fits(seen[position], expected, again):
            position += 1
        elif not may_lose_lines:
            if position == len(seen):
                return f"no longer prints `{expected}`"
            return f"prints `{seen[position]}` instead of `{expected}`"
    return f"also prints `{seen[position]}`" if position < len(seen) else None


def _fits(line: str, one: str, other: str) -> bool:
    """Whether the line has every word on which two samples of it agree."""
    if one == other:
        return line == one
    words, these, those = line.split(), one.split(), other.split()
    if len(these) != len(those):
        return True
    return len(words) == len(these) and all(
        this != that or word == this for word, this, that in zip(words, these, those, strict=True)
    )
