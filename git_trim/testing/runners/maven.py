"""Maven with Surefire. Tests are named `package.Class::method`, from its JUnit reports."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from git_trim.shell import program_name
from git_trim.testing.runners.base import Call, Runner, Tally, operands, text_of, total

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.testing.runners.launch import Launch

_OPTIONS_WITH_VALUES = ("-pl", "--projects", "-P", "-T", "-rf", "-f", "--file")
_TESTING_GOALS = ("test", "verify", "surefire:test")
_PREPARING_GOALS = ("clean", "compile", "test-compile")
_NO_MODULES = ("src", "target", "build", "node_modules")
_DEEPEST_MODULE = 5


class Maven(Runner):
    name = "maven"
    suffixes = (".java", ".kt", ".kts", ".scala", ".groovy")
    manifests = ("pom.xml",)
    build_tools = ("mvn", "mvnw")
    build_noise = r"\[INFO\] "
    selects_tests = True
    writes_reports = True
    may_be_hidden = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        if program_name(words[0]) not in self.build_tools:
            return False
        goals = [
            one for one in operands(words, _OPTIONS_WITH_VALUES) if one not in _PREPARING_GOALS
        ]
        return bool(goals) and all(goal in _TESTING_GOALS for goal in goals)

    def detect(self, folder: Path, portable: bool) -> str | None:
        if not (folder / "pom.xml").exists():
            return None
        return "./mvnw test" if (folder / "mvnw").exists() else "mvn test"

    def is_workspace(self, folder: Path) -> bool:
        return "<module>" in text_of(folder / "pom.xml")

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        if launch.command.fail_fast:
            options = ["-Dsurefire.skipAfterFailureCount=1"]
        else:
            # Even with --fail-at-end, the modules that depend on a failing one would be skipped.
            options = ["-Dmaven.test.failure.ignore=true", "-Dsurefire.skipAfterFailureCount=0"]
        classes = selected_classes(launch)
        if classes:
            options += [f"-Dtest={','.join(classes)}", "-Dsurefire.failIfNoSpecifiedTests=false"]
        for call in calls:
            launch.add_options(call.words[0], options)

    def read(self, output: str) -> Tally | None:
        pattern = r"(?m)^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)$"
        summaries = " ".join(re.findall(pattern, output))
        if not summaries:
            return None
        failures = total(r"(?:Failures|Errors): (\d{1,9})", summaries)
        passes = total(r"run: (\d{1,9})", summaries) - total(r"Skipped: (\d{1,9})", summaries)
        return Tally(pass_count=passes - failures, fail_count=failures)

    def stopped_early(self, output: str) -> bool:
        return bool(re.search(r"(?m)^\[INFO\] .* SKIPPED$", output))

    def report_files(self, launch: Launch, calls: Sequence[Call]) -> Iterable[Path]:
        for module in modules(launch, calls, self.manifests):
            yield from sorted(module.glob("target/*-reports/TEST-*.xml"))


def selected_classes(launch: Launch) -> list[str]:
    """Whole classes, as a method's name in a report need not be the one that selects it."""
    classes = sorted({name.partition("::")[0] for name in launch.command.only_tests})
    return classes if all(re.fullmatch(r"[\w.$]+", name) for name in classes) else []


def modules(launch: Launch, calls: Sequence[Call], manifests: Sequence[str]) -> Iterator[Path]:
    """The folders that may be modules of the build."""
    if not calls and not any((launch.directory / name).exists() for name in manifests):
        return
    for folder, subfolders, _ in os.walk(launch.tree):
        module = launch.tree / folder
        yield module
        is_deepest = len(module.relative_to(launch.tree).parts) >= _DEEPEST_MODULE
        names = (name for name in subfolders if name[0] != "." and name not in _NO_MODULES)
        subfolders[:] = [] if is_deepest else sorted(names)
