"""Test runners: one module for each, behind `base.Runner`. No other package names one.

To add a runner, write its module and list it below. Hooks import this package to recognise
commands, so its modules import nothing heavy at the top.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from git_trim.shell import START, SimpleCommand, program_name, simple_commands
from git_trim.testing.runners.base import Call, Runner, Tally
from git_trim.testing.runners.bun import Bun
from git_trim.testing.runners.cargo import Cargo, Nextest
from git_trim.testing.runners.go import Go
from git_trim.testing.runners.gradle import Gradle
from git_trim.testing.runners.jest import Jest
from git_trim.testing.runners.junit import read_report
from git_trim.testing.runners.make import Make
from git_trim.testing.runners.maven import Maven
from git_trim.testing.runners.mocha import Mocha
from git_trim.testing.runners.node import Node
from git_trim.testing.runners.others import OTHERS
from git_trim.testing.runners.package_scripts import PackageScripts
from git_trim.testing.runners.pytest import Pytest
from git_trim.testing.runners.python import Python
from git_trim.testing.runners.unittest import Unittest
from git_trim.testing.runners.vitest import Vitest
from git_trim.testing.runners.wrappers import program_position

__all__ = ["RUNNERS", "Tally", "builds", "call_of", "calls_in", "can_excuse", "read_tally"]

#: Where two could test the same files, detection takes the first.
RUNNERS: Sequence[Runner] = (
    Cargo(),
    Nextest(),
    Go(),
    Pytest(),
    Unittest(),
    Python(),
    PackageScripts(),
    Bun(),
    Jest(),
    Vitest(),
    Mocha(),
    Node(),
    Maven(),
    Gradle(),
    Make(),
    *OTHERS,
)

#: A launch adds this to the output when only the project's files show it.
CUT_SHORT = "(git trim: this may have kept later commands of the project's script from running.)"
# As in `packages/a test: `, `a:test: ` and `[a] `, from tools that run several projects at once.
_PREFIXED_LINE = r"(?m)^([^\s:]{1,200}[ :]\S{1,80}:|\[[^\s\]]{1,80}\]) ?(.*)$"


def runner_started_by(words: Sequence[str]) -> Runner | None:
    return next((runner for runner in RUNNERS if runner.is_started_by(words)), None)


def unwrapped(words: Sequence[str]) -> int:
    """The position of the program that does the work, behind wrappers such as `uv run`."""
    return program_position(words, lambda rest: runner_started_by(rest) is not None)


def call_of(command: SimpleCommand) -> Call | None:
    if not command.words:
        return None
    at = unwrapped(command.words)
    runner = runner_started_by(command.words[at:])
    return Call(runner, command, at) if runner else None


def calls_in(line: str, directory: str = START) -> list[Call]:
    calls = (call_of(command) for command in simple_commands(line, directory))
    return [call for call in calls if call]


def builds(line: str) -> bool:
    """Whether the command starts a build tool, which prints more when it has more to do."""
    tools = {tool for runner in RUNNERS for tool in runner.build_tools}
    words = (word for command in simple_commands(line) for word in command.words)
    return any(program_name(word) in tools for word in words)


def can_excuse(line: str, tally: Tally) -> bool:
    """Whether this run's failures are known by name, and hid no test that comes after them."""
    if tally.stopped_early or not tally.failed or not tally.pass_count:
        return False
    return not is_chained(line)


def is_chained(line: str) -> bool:
    """Whether a failing runner would keep a later command from running, as in `pytest && mypy`."""
    commands = simple_commands(line)
    first = next((at for at, command in enumerate(commands) if call_of(command)), len(commands))
    later = commands[first + 1 :]
    return any(command.before == "&&" and command.program != "echo" for command in later)


def read_tally(output: str, junit: Sequence[bytes]) -> Tally | None:
    """None if no test runner shows in the output or the reports: then the command is a script."""
    tallies: list[Tally] = []
    reported: set[str] = set()
    for report in junit:
        for suite_name, tally in read_report(report):
            tallies.append(tally)
            reported.add(suite_name)
    for runner, tally in _read_output(output) or _read_prefixed_output(output):
        is_reported = runner.name in reported or (runner.writes_reports and reported)
        if not is_reported:
            tallies.append(tally)
    if not tallies:
        return None
    tally = Tally.sum(tallies)
    if not tally.fail_count:
        return tally
    has_stopped = CUT_SHORT in output or any(runner.stopped_early(output) for runner in RUNNERS)
    return tally._replace(stopped_early=has_stopped)


def _read_output(output: str) -> list[tuple[Runner, Tally]]:
    found = ((runner, runner.read(output)) for runner in RUNNERS)
    return [(runner, tally) for runner, tally in found if tally is not None]


def _read_prefixed_output(output: str) -> list[tuple[Runner, Tally]]:
    """Read each project's lines by themselves. Its prefix keeps equal test names apart."""
    lines_by_prefix = defaultdict(list)
    for prefix, line in re.findall(_PREFIXED_LINE, output):
        lines_by_prefix[prefix].append(line)
    found = []
    for prefix, lines in lines_by_prefix.items():
        if len(lines) < 2:
            continue
        for runner, tally in _read_output("\n".join(lines)):
            passed = {f"{prefix} {name}" for name in tally.passed}
            failed = {f"{prefix} {name}" for name in tally.failed}
            found.append((runner, tally._replace(passed=passed, failed=failed)))
    return found
