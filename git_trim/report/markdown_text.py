"""Other people's text inside Markdown, where it can format, link, mention and command nothing.

GitHub and GitLab find mentions and references after they undo backslash escapes, but leave code
alone. So whatever is not a plain word goes into a code span or a fence.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from git_trim.report.wording import visible

_PLAIN_WORD = re.compile(r"""[("']?([^\W_]+(['-][^\W\d_]+)*|\d[\d.,]*%?)[)"'.,;:?]*""")
_SPAN_OR_WORD = re.compile(r"(?<!\S)(?P<before>\(?)`(?P<code>[^`]+)`(?P<after>[).,;:?]*)(?!\S)|\S+")
# Markdown parsers stop counting backticks at some point, so no delimiter could hold a long run.
_LONG_RUN = re.compile("`{20,}")


def code(text: str) -> str:
    shown = literal(text).strip()
    if not shown:
        return ""
    ticks = _delimiter(shown, 1)
    padding = " " if "`" in shown else ""
    return f"{ticks}{padding}{shown}{padding}{ticks}"


def prose(text: str) -> str:
    """A sentence, whose own `code spans` stay code."""
    return " ".join(map(_word, _SPAN_OR_WORD.finditer(visible(text))))


def table_row(cells: Iterable[str]) -> str:
    # Parsers disagree on whether a backslash can escape the backslash that escapes a bar.
    parted = (cell.replace("\\|", "\\\N{ZERO WIDTH SPACE}|") for cell in cells)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in parted) + " |"


def fence(lines: Iterable[str], language: str) -> str:
    """A block of lines that have been through `literal`."""
    text = "".join(f"{line}\n" for line in lines)
    ticks = _delimiter(text, 3)
    return f"{ticks}{language}\n{text}{ticks}"


def folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def literal(line: str) -> str:
    """The line as code can hold it. Most lines come back unchanged."""
    return _LONG_RUN.sub(lambda run: "\\x60" * len(run[0]), visible(line))


def _word(match: re.Match[str]) -> str:
    if match["code"]:
        return match["before"] + code(match["code"]) + match["after"]
    text = match[0]
    if _PLAIN_WORD.fullmatch(text):
        return text
    word = text.rstrip(".,;:") or text  # The sentence's own punctuation stays outside the code.
    return code(word) + text.removeprefix(word)


def _delimiter(text: str, shortest: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(shortest, longest_run + 1)
