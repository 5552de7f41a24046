"""Finding the program behind wrappers such as `uv run --extra x`, `npx -y` and `python -m`.

There is no end to the tools that start another program, but they have few shapes: a verb
(`TOOL ... run`, `exec`, `--`), or a name that says so (`xvfb-run`, `uvx`). After that come options,
and then the program. Whether a wrapper may run unasked is another question: see consent.py.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from git_trim.shell import interpreter_of, program_name, script_position

_VERBS = frozenset({"run", "exec", "dlx", "--", "--command"})
#: These need no verb.
_LAUNCHER = re.compile(
    r"(?:p?np|uv|bun)x|.+-(?:run|exec)|(?:cross-|dot)?env|g?timeout|time|nice|nohup|stdbuf|taskset"
    r"|c8|nyc|corepack|yarn|pnpm"
)
#: Their arguments are text or files, or run on another machine or another commit.
_NO_WRAPPERS = frozenset(
    "echo printf cat grep rg ls rm cp mv touch mkdir find sed awk man which type git gh "  # noqa: SIM905
    "docker docker-compose podman nerdctl kubectl ssh vagrant sudo".split()
)
_INSTALLING = frozenset({"install", "i", "add", "remove", "uninstall", "update", "upgrade", "why"})
_NAMES_A_PACKAGE = ("--with", "--from", "--package", "--spec")
_MOST_WORDS = 24  # Of all the wrappers together.

IsRunner = Callable[[Sequence[str]], bool]


def program_position(words: Sequence[str], is_runner: IsRunner) -> int:
    at = 0
    while at < _MOST_WORDS and not is_runner(words[at:]):
        rest = words[at:]
        length = _wrapper_length(rest, is_runner)
        found = _after_options(rest, length, is_runner) if length else None
        if found is None or _INSTALLING.intersection(rest[:found]):
            break
        at += found
    return at


def _wrapper_length(words: Sequence[str], is_runner: IsRunner) -> int:
    """How many words say "start another program"; 0 if this is no wrapper."""
    name = program_name(words[0])
    if name in _NO_WRAPPERS:
        return 0
    if interpreter_of(name) and name != "bun":
        at = script_position(words)
        return at + 1 if list(words[at : at + 1]) == ["-m"] else 0
    if list(words[:2]) == ["yarn", "workspace"]:
        return 4 if _VERBS.intersection(words[3:4]) else 3
    if list(words[1:2]) == ["x"]:
        return 2
    is_a_launcher = bool(_LAUNCHER.fullmatch(name))
    subcommands_left = 0 if is_a_launcher else 1  # As `tool` in `uv tool run`.
    for at in range(1, min(len(words), _MOST_WORDS)):
        if words[at] in _VERBS:
            return at + 1
        if not words[at].startswith("-") and not words[at - 1].startswith("-"):
            subcommands_left -= 1
        if subcommands_left < 0 or is_runner(words[at:]):
            break
    return 1 if is_a_launcher else 0


def _after_options(words: Sequence[str], start: int, is_runner: IsRunner) -> int | None:
    """A word after an option may be its value, so it is the program only if it is known as one."""
    last_guess = None
    for at in range(start, min(len(words), _MOST_WORDS)):
        word, previous = words[at], words[at - 1]
        if word.startswith("-") or previous in _NAMES_A_PACKAGE:
            continue
        if re.fullmatch(r"\w+=.*|[\d.,-]+[smh]?|\S+@\S+", word):
            continue  # A variable, a duration, a folder or a tool's version.
        may_be_a_value = previous.startswith("-") and "=" not in previous and at > start
        following = words[at + 1 : at + 2]
        if not may_be_a_value or previous in ("--", "-m"):
            return at
        if list(following) == [word]:
            continue  # As in `--group pytest pytest`.
        if is_runner(words[at:]) or _starts_another(word, following):
            return at
        last_guess = at
    return last_guess


def _starts_another(word: str, following: Sequence[str]) -> bool:
    if word.rstrip("0123456789.") != word and following and not following[0].endswith(".py"):
        return following[0] in ("-m", "-c")  # Else a value, as in `--python python3.12 pytest`.
    return bool(interpreter_of(word) or _LAUNCHER.fullmatch(word) or _VERBS.intersection(following))
