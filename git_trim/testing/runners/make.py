"""make, and the other tools that run a project's named tasks. They may start any runner."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.shell import program_name
from git_trim.testing.runners.base import C_SUFFIXES, Runner, is_test_task, operands, text_of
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
        own = words[: list(words).index("--")] if "--" in words else words
        tasks = operands(own, _OPTIONS_WITH_VALUES)
        if tasks[:1] == [_TASK_RUNNERS[program]]:
            del tasks[0]
        # They take any number of tasks, so each must be a test. The rest are `V=1` and `-j 4`.
        tasks = [task for task in tasks if "=" not in task and not task.isdigit()]
        return bool(tasks) and all(_is_a_test(task) for task in tasks)

    def is_usual_for(self, suffix: str) -> bool:
        return suffix in C_SUFFIXES

    def detect(self, folder: Path, portable: bool) -> str | None:
        for name in ("GNUmakefile", "Makefile"):
            targets = re.findall(r"(?m)^(test|check) *:(?!=)", text_of(folder / name))
            if targets:
                return "make test" if "test" in targets else "make check"
        return None


def _is_a_test(task: str) -> bool:
    return task == "check" or (is_test_task(task) and not ACTS.search(task))
