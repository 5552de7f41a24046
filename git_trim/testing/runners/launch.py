"""One run of a command, as an environment starts it on this machine.

Before the run, each runner changes the line and the variables to get what the search wants.
After it, their reports and maps are gathered. Nothing is installed, and nothing is written to the
tree: all goes through a folder of its own.
"""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from git_trim.environment import Command, Context, Coverage, Outcome
from git_trim.folders import remove_path
from git_trim.shell import Word, simple_commands
from git_trim.testing.coverage import merged, read_coverage_report
from git_trim.testing.runners import CUT_SHORT, RUNNERS, calls_in, is_chained
from git_trim.testing.runners.base import Call, Runner
from git_trim.testing.runners.records import Records

_USUAL_REPORTS = ("*.xml", "reports/*.xml", "test-re*/**/*.xml")
_MOST_REPORT_BYTES = 64 << 20
_CLOCK_TICK = 0.02  # File times come from a coarser clock.


def can_select_tests(line: str) -> bool:
    """Whether a launch is likely to run just the command's `only_tests`."""
    return any(call.runner.selects_tests for call in calls_in(line))


class Launch:
    """Run `line` with `variables` in the tree's subdirectory, then call `finish`.

    `folder` lies outside the tree, and the command must be able to write there. It is emptied.
    """

    def __init__(
        self,
        command: Command,
        context: Context,
        tree: Path,
        folder: Path,
        variables: Mapping[str, str],
    ) -> None:
        self.command = command
        self.context = context
        self.tree = tree
        self.folder = folder
        self.directory = tree / context.subdirectory
        self.report = folder / "junit.xml"
        self.variables = {**variables, "GIT_TRIM_JUNIT": str(self.report)}
        self.commands = simple_commands(command.line, str(self.directory))
        self.records = Records(folder)
        self._edits: dict[tuple[int, int], str] = {}
        self._calls = self._calls_by_runner()
        folder.mkdir(parents=True, exist_ok=True)
        for leftover in folder.iterdir():
            remove_path(leftover)
        for runner, calls in self._calls.items():
            runner.prepare(self, calls)
        self.line = self._edited_line()
        self._started = time.time()

    def finish(self, outcome: Outcome) -> Outcome:
        """The outcome with its reports and, if lines were watched, their map."""
        coverage = self._coverage() if self.command.watched else None
        output = outcome.output
        if outcome.exit_code and self._was_cut_short(output):
            output += f"\n{CUT_SHORT}\n"
        return replace(outcome, output=output, junit=self._reports(), coverage=coverage)

    # For the runners.

    def watched(self, suffixes: Sequence[str]) -> dict[str, list[int]]:
        watched = self.command.watched
        return {path: sorted(watched[path]) for path in watched if path.endswith(tuple(suffixes))}

    def add_options(self, after: Word, options: Sequence[str]) -> None:
        if options and after.span:
            self._insert(after.span[1], f" {shlex.join(options)}")

    def replace_word(self, word: Word, text: str) -> None:
        """An empty text takes the word out."""
        if word.span:
            self._edits[word.span] = text

    def remove_options(self, call: Call, pattern: str) -> None:
        for word in call.words:
            if re.fullmatch(pattern, word):
                self.replace_word(word, "")

    def append_to_variable(self, name: str, text: str) -> None:
        self.variables[name] = f"{self.variables.get(name, '')} {text}".strip()
        for _, end in self._assignments(name):
            self._insert(end, shlex.quote(f" {text}"))

    def prepend_to_path(self, name: str, folder: str) -> None:
        self.variables[name] = os.pathsep.join(filter(None, (folder, self.variables.get(name))))
        for start, _ in self._assignments(name):
            self._insert(start + len(f"{name}="), shlex.quote(folder + os.pathsep))

    def is_new(self, path: Path) -> bool:
        """Whether this run wrote the file. An earlier candidate's results must never count."""
        try:
            return path.is_file() and path.stat().st_mtime >= self._started - _CLOCK_TICK
        except OSError:
            return False

    def _calls_by_runner(self) -> dict[Runner, list[Call]]:
        every = calls_in(self.command.line, str(self.directory))
        found = {runner: [call for call in every if call.runner is runner] for runner in RUNNERS}
        return {runner: calls for runner, calls in found.items() if calls or runner.may_be_hidden}

    def _assignments(self, name: str) -> set[tuple[int, int]]:
        """Where the line sets a variable anew, and would lose what a runner has added."""
        values = (command.variables[name] for command in self.commands if name in command.variables)
        spans = {value.span for value in values if value.span}
        return {span for span in spans if self.command.line.startswith(f"{name}=", span[0])}

    def _insert(self, position: int, shell_text: str) -> None:
        self._edits[position, position] = self._edits.get((position, position), "") + shell_text

    def _edited_line(self) -> str:
        line = self.command.line
        for (start, end), text in sorted(self._edits.items(), reverse=True):
            line = line[:start] + text + line[end:]
        return line

    def _was_cut_short(self, output: str) -> bool:
        for runner, calls in self._calls.items():
            for call in calls:
                if is_chained(runner.script_of(call)) or runner.had_more_to_run(call, output):
                    return True
        return False

    def _reports(self) -> list[bytes]:
        ours = self.records.reports()
        reports = list(ours.values())
        for path in dict.fromkeys(self._report_files()):
            if not self.is_new(path) or path.stat().st_size > _MOST_REPORT_BYTES:
                continue
            report = path.read_bytes()
            opening = report[:4096].decode(errors="replace")
            # The project's own report of the same run would name every test a second way.
            is_repeat = any(re.search(f'<testsuites? name="{name}', opening, re.I) for name in ours)
            if "<testsuite" in opening and not is_repeat:
                reports.append(report)
        return reports

    def _report_files(self) -> Iterable[Path]:
        yield self.report
        named = re.findall(r"[^\s='\"<>]+\.xml\b", self.command.line)
        directories = {self.directory, *(Path(command.directory) for command in self.commands)}
        for directory in sorted(directories):
            yield from (directory / name for name in named)
            if directory.is_relative_to(self.tree):
                for pattern in _USUAL_REPORTS:
                    yield from sorted(directory.glob(pattern))
        for runner, calls in self._calls.items():
            yield from runner.report_files(self, calls)

    def _coverage(self) -> Coverage | None:
        maps = [runner.coverage(self, calls) for runner, calls in self._calls.items()]
        found = [one for one in maps if one]
        if self.context.coverage_report:
            report = Path(os.path.normpath(self.tree / self.context.coverage_report))
            if self.is_new(report):
                # Its lines name no test, so it only speaks for what no runner has mapped.
                mapped = {path for one in found for path in (*one.reached, *one.measured)}
                rest = {p: lines for p, lines in self.command.watched.items() if p not in mapped}
                found.append(read_coverage_report(report, self.tree, rest))
        return merged(found) if found else None
