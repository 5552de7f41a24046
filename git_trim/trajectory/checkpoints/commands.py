"""Recorded commands as checks. They are data: only `test_part` may vouch for one."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable

from git_trim.shell import named_paths
from git_trim.trajectory.checkpoints.note import fits_a_shell
from git_trim.trajectory.checks import is_known_runner, test_part
from git_trim.trajectory.model import CheckRun, OfferedCheck

_MOST_CHECKS = 10
_MOST_COMMANDS_READ = 500


def as_check(command: str, scripts: Collection[str]) -> OfferedCheck | None:
    """A runner that is given one of `scripts` runs code that no commit holds."""
    part = test_part(command) if fits_a_shell(command) else None
    if part is None:
        return None
    return OfferedCheck(part, is_known_runner(part) and not scripts_named(part, scripts))


def scripts_named(command: str, scripts: Collection[str]) -> list[str]:
    named = named_paths(command, "") if scripts else ()
    return [path for path in scripts if path in named or posixpath.basename(path) in command]


def choose_checks(
    commands: Iterable[str], runs: Iterable[CheckRun], scripts: Collection[str]
) -> list[OfferedCheck]:
    """Known runners first, and the latest first. One that was left failing is no check."""
    latest: dict[str, bool | None] = {}
    for run in (*(CheckRun(command, None) for command in commands), *runs):
        latest.pop(run.command, None)
        latest[run.command] = run.passed
    offered = [command for command in reversed(latest) if latest[command] is not False]
    checks = (as_check(command, scripts) for command in offered[:_MOST_COMMANDS_READ])
    distinct = dict.fromkeys(filter(None, checks))
    return sorted(distinct, key=lambda check: not check.known_runner)[:_MOST_CHECKS]
