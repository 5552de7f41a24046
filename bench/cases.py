"""The real cases: agents' branches on Django and SymPy, each with tests that no tool sees."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bench.downloads import built_once
from bench.options import Options, data_folder
from bench.processes import git, measure, passes, run
from bench.tools import Branch
from bench.trees import changed_paths

BASE, TIP = "main", "agent"


class Case:
    def __init__(self, source: Path, work: Path) -> None:
        self.name = source.name
        self._source = source
        self._script = source.parents[1] / "materialize.py"
        self._folder = work / self.name
        self.repo = self._folder / "repo"
        built_once(self._folder, self._build)
        self._commands = json.loads((self._folder / "commands.json").read_text())
        self._kinds = json.loads((source / "case.json").read_text())["sizes"]["files"]

    def whole(self) -> Branch:
        git(self.repo, "checkout", "--quiet", "--force", TIP)
        return Branch(self.name, self.repo, tuple(self._commands["test"]))

    def cut_off(self) -> Branch | None:
        """The branch before the step that deletes most of the files it had added, if any does."""
        deletions = {
            step: set(changed_paths(self.repo, f"{step}^", step, "--diff-filter=D")) & self._added
            for step in git(self.repo, "rev-list", f"{BASE}..{TIP}").split()
        }
        clean_up = max(deletions, key=lambda step: len(deletions[step]))
        if not deletions[clean_up]:
            return None
        git(self.repo, "checkout", "--quiet", "--force", "-B", "cut-off", f"{clean_up}^")
        folder = built_once(self._folder / f"before-{clean_up[:12]}", self._choose_passing_tests)
        tests = json.loads((folder / "tests.json").read_text())
        return Branch(f"{self.name}.cut-off", self.repo, tuple(tests))

    def deleted_script_commands(self) -> list[str]:
        """Those of the scripts that the branch added and deleted, and that pass at its tip."""
        return [
            command
            for script in self._commands["deleted_tests"]
            if script["passes"] and script["path"] in self._added
            for command in script["commands"]
        ]

    def kind(self, path: str) -> str:
        """source, tests, docs, scratch, or deleted for a file of the base that the agent lost."""
        if path in self._deleted:
            return "deleted"
        if path in self._kinds:
            return str(self._kinds[path])
        if path in self._added:
            return "scratch"
        return "tests" if "tests" in Path(path).parts else "source"

    def hidden_tests_pass(self, result: str) -> bool:
        patch = os.fsencode(git(self.repo, "diff", "--binary", BASE, result))

        def judge(folder: Path) -> None:
            (folder / "patch").write_bytes(patch)
            arguments = ("--judge", self._source, self.repo, folder / "patch")
            judged = measure([sys.executable, self._script, *arguments])
            if judged.status not in (0, 1):
                raise SystemExit(f"{self.name} could not be judged:\n{judged.stderr}")
            (folder / ("failed" if judged.status else "passed")).write_text(judged.stderr)

        # The corpus holds only cases whose whole patch passes.
        if not changed_paths(self.repo, TIP, result):
            return True
        folder = self._folder / "judged" / hashlib.sha256(patch).hexdigest()[:16]
        return (built_once(folder, judge) / "passed").exists()

    @cached_property
    def _added(self) -> set[str]:
        only_added = ("--no-renames", "--name-only", "--format=", "--diff-filter=A")
        return set(git(self.repo, "log", *only_added, f"{BASE}..{TIP}").splitlines())

    @cached_property
    def _deleted(self) -> set[str]:
        return set(changed_paths(self.repo, BASE, TIP, "--diff-filter=D"))

    def _build(self, folder: Path) -> None:
        commands = run(sys.executable, self._script, self._source, self.repo)
        (folder / "commands.json").write_text(commands)

    def _choose_passing_tests(self, folder: Path) -> None:
        tests = self._commands["test"]
        if any(self.kind(path) != "scratch" for path in changed_paths(self.repo, "HEAD", TIP)):
            tests = [command for command in tests if passes(command, self.repo)] or tests
            git(self.repo, "clean", "-fdq")
        (folder / "tests.json").write_text(json.dumps(tests))


def chosen_cases(options: Options) -> Iterator[Case]:
    for source in sorted((data_folder("corpus") / "cases").iterdir()):
        if options.wants(source.name):
            yield Case(source, options.work)
