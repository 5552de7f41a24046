"""make, and the other tools that run a project's named tasks. They may start any runner."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.shell import program_name
from git_trim.testing.runners.base import C_SUFFIXES, Call, Runner, is_test_task, operands, text_of
from git_trim.testing.runners.consent import ACTS

if TYPE_CHECKING:
    from pathlib import Path

#: By program, the verb that comes before its tasks, if it has one.
_TASK_RUNNERS = {
    **dict.fromkeys(("make", "gmake", "just", "task", "rake", "ninja", "poe", "invoke"), ""),
    **dict.fromkeys(("mise", "turbo", "lerna", "hatch", "pdm", "pixi", "rye", "composer"), "run"),
    "deno": "task",
}
_OPTIONS_WITH_VALUES = ("-C", "-e", "-F", "--filter", "--scope", "--environment", "--directory")
_LOADS_OTHER_TASKS = ("-f", "-E", "-I", "--file", "--makefile", "--justfile", "--taskfile")


class Make(Runner):
    name = "make"
    build_tools = ("make", "gmake", "cmake", "ninja", "meson", "bazel")
    build_noise = (
        r"g?make(\[\d+\])?: |ninja: |\[ *\d+(%|/\d+)\] | +(CC|LD|AR) "
        # The commands that it echoes, and the compilers' warnings.
        r"|(\S*/)?(g?cc|clang(\+\+)?|[gc]\+\+|ar|ld|ranlib|javac|rustc|rm|mkdir|cp) \S"
        r"|\S+\.(c|cc|cpp|h|hpp|java):( In |\d+:(\d+:)? (warn|note))|In file included from "
    )

    def is_started_by(self, words: Sequence[str]) -> bool:
        program = program_name(words[0])
        if program not in _TASK_RUNNERS:
            return False
        if any(word.startswith(_LOADS_OTHER_TASKS) for word in words):
            return False
        tasks = _tasks(words)  # They take any number of them, so each must be a test.
        return bool(tasks) and all(_is_a_test(task) for task in tasks)

    def is_usual_for(self, suffix: str) -> bool:
        return suffix in C_SUFFIXES

    def detect(self, folder: Path, portable: bool) -> str | None:
        for name in ("GNUmakefile", "Makefile"):
            targets = re.findall(r"(?m)^(test|check) *:(?!=)", text_of(folder / name))
            if targets:
                return "make test" if "test" in targets else "make check"
        return None

    def had_more_to_run(self, call: Call, output: str) -> bool:
        """Unless make says that it failed on the last line of the last target that it was given."""
        from pathlib import Path

        place = re.search(r"(?m)^g?make: \*\*\* \[(.+):(\d{1,9}): (\S+)\] Error", output)
        if not place or place[3] != _tasks(call.words)[-1]:
            return True
        lines = text_of(Path(call.command.directory, place[1])).splitlines()[int(place[2]) - 1 :]
        return not lines or "&&" in lines[0] or "".join(lines[1:2]).startswith("\t")


def _tasks(words: Sequence[str]) -> list[str]:
    own = words[: list(words).index("--")] if "--" in words else words
    tasks = operands(own, _OPTIONS_WITH_VALUES)
    if tasks[:1] == [_TASK_RUNNERS[program_name(words[0])]]:
        del tasks[0]
    return [task for task in tasks if "=" not in task and not task.isdigit()]  # `V=1`, `-j 4`


def _is_a_test(task: str) -> bool:
    return task == "check" or (is_test_task(task) and not ACTS.search(task))
