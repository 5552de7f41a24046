"""The flags that steer a search, shared by the commands that run one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import click

from git_trim.settings import LEVELS, Settings

HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SEARCH_OPTIONS: dict[str, dict[str, Any]] = {
    "--test": {"metavar": "CMD", "multiple": True, "help": "A test command. Repeatable."},
    "--setup": {"metavar": "CMD", "help": "Prepare each clean workspace with this command."},
    "--aggressive": {"is_flag": True, "help": "Also remove what is merely untested."},
    "--check": {"is_flag": True, "help": "Test only sure slop; exit 1 if there is any."},
    "--level": {"type": click.Choice(LEVELS), "help": "The finest cut. Default: statement."},
    "--keep": {"metavar": "WHAT", "multiple": True, "help": "Keep a glob, an id or PATH:FROM-TO."},
    "--review": {
        "metavar": "WHO",
        "help": "Send the diff to claude, codex, gemini or llm for picks.",
    },
    "--no-sandbox": {"is_flag": True, "help": "Run local tests with all your rights."},
    "--writable": {"metavar": "PATH", "multiple": True, "help": "Let the tests change this path."},
    "--jobs": {"metavar": "N", "type": int, "help": "Test up to N candidates at once."},
    "--max-runs": {"metavar": "N", "type": int, "help": "Stop after N test runs."},
    "--max-time": {"metavar": "S", "type": float, "help": "Stop searching after S seconds."},
    "--timeout": {"metavar": "S", "type": float, "help": "Give each command at most S seconds."},
    "--env": {"metavar": "NAME", "multiple": True, "help": "Where to test. All named must agree."},
    "--env-option": {"metavar": "KEY=VALUE", "multiple": True, "help": "An environment's option."},
    "--trust-log": {"is_flag": True, "help": "Run the agent's own scripts as tests, unasked."},
    "--no-cache": {"is_flag": True, "help": "Ignore the results of earlier calls."},
}


def search_options(function: _Function) -> _Function:
    for name, details in reversed(_SEARCH_OPTIONS.items()):
        function = click.option(name, **details)(function)
    return function


def with_flags(settings: Settings, flags: Mapping[str, Any]) -> Settings:
    """Flags that were given win over the settings."""
    given = {k.replace("_", "-"): v for k, v in flags.items() if v is not False and v != ()}
    return settings.overridden(given, "the flags")


def repeated_words(context: click.Context, leave_out: Collection[str]) -> list[str]:
    """The arguments and flags of this call, as words for another."""
    words = []
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if parameter.name in leave_out or value is None or value is False:
            continue
        flag = [] if isinstance(parameter, click.Argument) else [max(parameter.opts, key=len)]
        for one in value if isinstance(value, tuple) else [value]:
            words += (
                flag if one is True else [*flag, f"{one:g}" if type(one) is float else str(one)]
            )
    return words
