"""Asking test runners for per-test results, to stop at a failure, and to run only some tests."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

from git_trim import Command

_PYTEST = re.compile(r"\bpy\.?test\b")
_UNITTEST = re.compile(r"(-m unittest( discover)?|manage\.py test|-m django test)(?=\s|$)")
_GO = re.compile(r"\bgo test\b")


def can_select_tests(line: str) -> bool:
    return any(runner.search(line) for runner in (_PYTEST, _UNITTEST, _GO))


def with_runner_options(line: str, command: Command) -> str:
    options = " --failfast" * command.fail_fast + "".join(f" -k {n}" for n in _functions(command))
    return _UNITTEST.sub(lambda runner: runner[0] + options, line)


def runner_variables(command: Command, report: Path) -> dict[str, str]:
    """Options for the runners that read them from a variable."""
    variables, functions = {}, _functions(command)
    if "no:junitxml" not in command.line:
        options = [f"--junitxml={report}", *["-x"] * command.fail_fast]
        options += ["-k", " or ".join(functions)] if functions else []
        variables["PYTEST_ADDOPTS"] = shlex.join(options)
    if _GO.search(command.line):
        options = ["-v", "-count=1", *["-failfast"] * command.fail_fast]
        options += [f"-run=^({'|'.join(functions)})$"] if functions else []
        variables["GOFLAGS"] = " ".join(options)
    return variables


def _functions(command: Command) -> list[str]:
    """From `module::test_f[case]`, `test_f (module.Class)` and `TestF/case`: plain words only."""
    found = (re.match(r"(?:[\w./-]*::)*(\w+)", name, re.ASCII) for name in command.only_tests)
    return sorted({match[1] for match in found if match})
