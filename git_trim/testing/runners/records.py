"""Reading what the shims wrote from inside the tests' own processes.

A shim (see shim/) is loaded through a variable, so it finds its runner behind any script or
wrapper. Every process appends lines of tab-separated fields to one file for its language:

    session RUNNER                 a runner started
    result RUNNER RESULT TEST      passed, failed or skipped
    loaded PATH                    a watched file was loaded, and its lines can be seen
    ran PATH TEST LINE,LINE,...    the test is empty if there was none
    unseen PATH                    a watched file was loaded in a way that hides its lines
    opened PROCESS, closed PROCESS around a process that writes its lines only as it ends
    report FILE FOLDER             an lcov report, and the folder that its paths start from
    escaped PROGRAM                a child process was started that cannot be watched
"""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from git_trim.environment import Coverage
from git_trim.shell import interpreter_of, program_name
from git_trim.testing.runners.base import text_of
from git_trim.testing.runners.junit import FAILED, writable_name, write_report

_START_OTHERS = ("env", "uv", "uvx", "make", "dash", "timeout", "xargs", "nohup", "sudo")


class Records:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def file(self, language: str) -> Path:
        return self._folder / f"{language}.records"

    @cached_property
    def _fields(self) -> dict[tuple[str, str], list[list[str]]]:
        """By language and kind."""
        fields = defaultdict(list)
        for file in sorted(self._folder.glob("*.records")):
            # What follows the last line break was cut short.
            for line in text_of(file).split("\n")[:-1]:
                kind, *rest = map(writable_name, line.split("\t"))
                fields[file.stem, kind].append(rest)
        return fields

    def of(self, language: str, kind: str, length: int) -> list[list[str]]:
        return [one for one in self._fields.get((language, kind), ()) if len(one) == length]

    def reports(self) -> dict[str, bytes]:
        """JUnit XML, by runner."""
        results: dict[str, dict[str, str]] = defaultdict(dict)
        for language in {language for language, _ in self._fields}:
            for runner, result, test in self.of(language, "result", 3):
                if results[runner].get(test) != FAILED:
                    results[runner][test] = result
        return {runner: write_report(runner, tests) for runner, tests in sorted(results.items())}

    def coverage(self, language: str, watched: Collection[str]) -> Coverage | None:
        loaded = [path for (path,) in self.of(language, "loaded", 1) if path in watched]
        if not watched or not (loaded or self.of(language, "session", 1)):
            return None  # The tests may have run where the shim was not loaded.
        reached: dict[str, dict[int, set[str]]] = {path: {} for path in loaded}
        for path, test, lines in self.of(language, "ran", 3):
            for line in filter(str.isdecimal, lines.split(",")):
                reached.setdefault(path, {}).setdefault(int(line), set()).add(test)
        programs = {program for (program,) in self.of(language, "escaped", 1)}
        was_killed = len(self.of(language, "opened", 1)) > len(self.of(language, "closed", 1))
        if was_killed or any(_may_load_source(program) for program in programs):
            return Coverage(reached, ())
        unseen = {path for (path,) in self.of(language, "unseen", 1)}
        return Coverage(reached, set(watched) - unseen)


def _may_load_source(program: str) -> bool:
    """False only for a compiled program, such as git, that is not there to start others."""
    if interpreter_of(program) or program_name(program) in _START_OTHERS:
        return True
    try:
        with open(shutil.which(program) or program, "rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return "/" in program  # A script that is gone by now; a bare name was never found.
