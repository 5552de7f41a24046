"""Gradle. Tests are named `package.Class::method()`, from its JUnit reports."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from git_trim.shell import program_name
from git_trim.testing.runners.base import Call, Runner, operands
from git_trim.testing.runners.maven import Maven, modules, selected_classes

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.testing.runners.launch import Launch

_OPTIONS_WITH_VALUES = ("--tests", "-x", "--exclude-task", "-p", "--project-dir")
_TESTING_TASK = r"(?:[\w:-]*:)?(?:check|test|(?:test\w+Unit|(?:unit|integration|jvm))Test)"
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
# A task that is up to date writes no report, and its tests would seem to be lost.
_INIT_SCRIPT = """\
allprojects {{
    tasks.withType(Test).configureEach {{
        outputs.upToDateWhen {{ false }}
        outputs.cacheIf {{ false }}
        doFirst {{ task -> task.failFast = {fail_fast} }}
        {classes}.each {{ name ->
            filter.includeTestsMatching(name)
            filter.failOnNoMatchingTests = false
        }}
    }}
}}
"""


class Gradle(Runner):
    name = "gradle"
    suffixes = Maven.suffixes
    manifests = ("build.gradle", "build.gradle.kts", *_SETTINGS)
    build_tools = ("gradle", "gradlew")
    build_noise = r"> Task |BUILD SUCCESSFUL|\d+ actionable task|Starting a Gradle Daemon"
    selects_tests = True
    may_be_hidden = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        if program_name(words[0]) not in self.build_tools:
            return False
        tasks = [one for one in operands(words, _OPTIONS_WITH_VALUES) if not _only_cleans(one)]
        return bool(tasks) and all(re.fullmatch(_TESTING_TASK, task) for task in tasks)

    def detect(self, folder: Path, portable: bool) -> str | None:
        if not any((folder / name).exists() for name in self.manifests):
            return None
        return "./gradlew test" if (folder / "gradlew").exists() else "gradle test"

    def is_workspace(self, folder: Path) -> bool:
        return any((folder / name).exists() for name in _SETTINGS)

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        fail_fast = launch.command.fail_fast
        script = launch.folder / "init.gradle"
        classes = selected_classes(launch)
        text = _INIT_SCRIPT.format(fail_fast=str(fail_fast).lower(), classes=classes)
        for call in calls:
            script.write_text(text)
            launch.add_options(call.words[0], ["--init-script", str(script)])
            if not fail_fast and "--continue" not in call.words:
                launch.add_options(call.words[0], ["--continue"])

    def report_files(self, launch: Launch, calls: Sequence[Call]) -> Iterable[Path]:
        for module in modules(launch, calls, self.manifests):
            yield from sorted(module.glob("build/test-results/**/*.xml"))


def _only_cleans(task: str) -> bool:
    return task.rpartition(":")[2] in ("clean", "cleanTest")
