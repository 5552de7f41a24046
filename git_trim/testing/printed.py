"""A script's printed output, made comparable between runs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

_MOST_LINES, _LINES_OF_A_FLOOD = 20_000, 1000  # Of a flood, only the end is compared.
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNSTABLE = re.compile(
    r"\b0x[0-9a-fA-F]{6,}|(?<![\w.])\d+(\.\d+)?(e-\d+)? ?([mnu\u00b5]s|sec(ond)?s?)\b|"
    r"(?<![\w.])\d+\.\d+ ?s\b|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b\d{14,15}\b|"
    r"(/private)?(/tmp|/var/folders)/[^\s'\":]+|\b(?i:pid|seed)[ =:]+\d+|(?<=\", line )\d+|"
    r"(?:(?<=\.py:)|(?<=\.js:)|(?<=\.rs:)|(?<=\.go:)|(?<=\.c:))\d+(:\d+)?"
)
# What build tools say depends on what they had built before.
_BUILD_NOISE = re.compile(
    r"(\S*/)?(g?cc|clang(\+\+)?|[gc]\+\+|ar|ld|ranlib|javac|rustc|rm|mkdir|cp) \S|"
    r"g?make(\[\d+\])?: |"
    r" +(Compiling|Finished|Running|Downloaded|Downloading|Locking|Updating|Blocking|CC|LD|AR) |"
    r"\[ *\d+(%|/\d+)\] |ninja: |\[INFO\] |"
    r"\S+\.(c|cc|cpp|h|hpp|java):( In |\d+:(\d+:)? (warn|note))|"
    r" *\d* \|( |$)| +--> | += (note|help)|warning: |In file included from "
)


def plain(output: str, directory: str) -> str:
    """Without colours, carriage returns and the workspace's own path."""
    text = _ESCAPE.sub("", output).replace("\r\n", "\n")
    return text.replace(directory, ".") if directory else text


def printed_lines(output: str) -> list[str]:
    every = output.splitlines()
    compared = every if len(every) <= _MOST_LINES else every[-_LINES_OF_A_FLOOD:]
    lines = (line.rstrip() for line in compared if not _BUILD_NOISE.match(line))
    text = "\n".join(filter(None, lines))
    return _present_moment().sub("#", _UNSTABLE.sub("#", text)).splitlines()


def _present_moment() -> re.Pattern[str]:
    """Only today's date and this hour's times: other dates may be what the fix is about."""
    now = datetime.now(UTC)
    moments = [t - timedelta(hours=h) for t in (now, now.astimezone()) for h in (0, 1)]
    days = "|".join(sorted({f"{moment:%Y-%m-%d}" for moment in moments}))
    hours = "|".join(sorted({f"{moment:%H}" for moment in moments}))
    epoch = str(int(now.timestamp()))[:5]
    return re.compile(
        rf"{days}|(?<!\d)({hours}):\d\d:\d\d([.,]\d+)?|\b{epoch}\d{{5}}(\d{{3}}|\.\d+)?\b"
    )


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
    texts = [text for text in debug_texts if text]
    *samples, seen = (
        [line for line in lines if not any(text in line for text in texts)]
        for lines in (*samples, seen)
    )
    if seen in samples:
        return None
    first, last = samples[0], samples[-1]
    if builds or len(first) != len(last) or (first != last and sorted(first) == sorted(last)):
        missing = (Counter(first) & Counter(last)) - Counter(seen)
        is_explained = builds and "" in debug_texts and not Counter(seen) - Counter(first)
        return None if not missing or is_explained else f"no longer prints `{next(iter(missing))}`"
    position = 0
    for expected, again in zip(first, last, strict=True):
        if position < len(seen) and _fits(seen[position], expected, again):
            position += 1
        elif "" not in debug_texts:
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
