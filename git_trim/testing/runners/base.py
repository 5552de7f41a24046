"""What git trim asks of a test runner.

A runner's module answers what it can and inherits the rest. None of it is needed for a right
result, since any command's exit status is an answer: it only buys names, speed and a map.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from git_trim.shell import SimpleCommand, Word, interpreter_of, program_name, script_position

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.environment import Coverage
    from git_trim.testing.runners.launch import Launch

#: Many languages' tools can build a little C, but most C is built by make.
C_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp")


class Tally(NamedTuple):
    """What became of the tests. Some runners name only the failures, so there are counts too."""

    passed: Set[str] = frozenset()
    failed: Set[str] = frozenset()
    pass_count: int = 0
    fail_count: int = 0
    stopped_early: bool = False  # A failure kept later tests from running.

    @classmethod
    def of(cls, passed: Sequence[str], failed: Sequence[str]) -> Tally:
        return cls(set(passed), set(failed), len(passed), len(failed))

    @classmethod
    def sum(cls, tallies: Sequence[Tally]) -> Tally:
        passed: set[str] = set()
        failed: set[str] = set()
        for tally in tallies:
            passed |= tally.passed
            failed |= tally.failed
        return cls(
            passed - failed,
            failed,
            sum(tally.pass_count for tally in tallies),
            sum(tally.fail_count for tally in tallies),
        )


class Runner:
    name = ""
    #: The programs that run tests with it, each with the subcommand that it needs, if any.
    commands: Sequence[str] = ()
    #: The source files that it can load. Empty if it may start anything, as `make` does.
    suffixes: Sequence[str] = ()
    #: The files that mark the top of one of its projects.
    manifests: Sequence[str] = ()
    #: Its programs whose output depends on what they have built before.
    build_tools: Sequence[str] = ()
    #: A pattern for how those lines begin. They are not compared.
    build_noise = ""
    #: Whether `prepare` heeds `Command.only_tests`.
    selects_tests = False
    #: Whether to `prepare` for a command that does not show it, as a script may start it.
    may_be_hidden = False
    #: Whether it always writes JUnit XML, so that its output only stands in for a lost report.
    writes_reports = False
    #: False if only its output can tell that the tests passed, and nothing that they failed.
    has_telling_status = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        """Whether these words, with no wrapper before them, run tests."""
        program = program_name(words[0])
        for command in self.commands:
            first, *subcommand = command.split()
            if program == first and list(words[1 : len(subcommand) + 1]) == subcommand:
                return True
        return False

    def detect(self, folder: Path, portable: bool) -> str | None:
        """The command that tests the project here. A `portable` one names no absolute path."""
        return None

    def is_usual_for(self, suffix: str) -> bool:
        """Whether a change to such a file should make detection choose it."""
        return suffix in self.suffixes and suffix not in C_SUFFIXES

    def is_workspace(self, folder: Path) -> bool:
        """Whether this folder's command also tests the projects below it."""
        return False

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        """Ask for test names, and for what `launch.command` wants.

        If it does not want to fail fast, every test must run, whatever the project's settings say.
        """

    def read(self, output: str) -> Tally | None:
        """The results that the output shows, or None if this runner did not print it."""
        return None

    def stopped_early(self, output: str) -> bool:
        """Whether the output shows that a failure kept later tests from running."""
        return False

    def script_of(self, call: Call) -> str:
        """The project's own line of shell that the call runs, if there is one."""
        return ""

    def had_more_to_run(self, call: Call, output: str) -> bool:
        """After a failure: whether the tasks behind the call may have been cut short."""
        return False

    def report_files(self, launch: Launch, calls: Sequence[Call]) -> Iterable[Path]:
        """Where it may have written JUnit XML."""
        return ()

    def coverage(self, launch: Launch, calls: Sequence[Call]) -> Coverage | None:
        """The map of the watched lines, after the run."""
        return None


class Call(NamedTuple):
    """A simple command that starts a runner."""

    runner: Runner
    command: SimpleCommand
    at: int  # The position of the runner's own program, after any wrappers.

    @property
    def words(self) -> Sequence[Word]:
        return self.command.words[self.at :]


def total(pattern: str, text: str) -> int:
    """The sum of the numbers that the pattern's group finds."""
    return sum(int(number) for number in re.findall(pattern, text))


def text_of(path: Path) -> str:
    """A project's file, to look for signs in. One that cannot be read shows none."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def is_test_task(word: str) -> bool:
    """Whether a target or script is named as tests are: `test`, `tests`, `test:unit`."""
    return bool(re.fullmatch(r"tests?(?:[:_-][\w:-]+)?", word))


def without_interpreter(words: Sequence[str]) -> Sequence[str]:
    """`python manage.py test` as `manage.py test`."""
    return words[script_position(words) :] if interpreter_of(words[0]) else words


def operands(words: Sequence[str], options_with_values: Sequence[str]) -> list[str]:
    """The arguments that are neither options nor their values."""
    found = []
    for previous, word in zip(words, words[1:], strict=False):  # noqa: RUF007
        if not word.startswith("-") and previous not in options_with_values:
            found.append(word)
    return found
