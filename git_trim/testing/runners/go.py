"""`go test`. Tests are named `package::TestName/subtest`.

Options go into the line: a GOFLAGS of ours would replace the one that `go env -w` has saved.
"""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.shell import Word, program_name
from git_trim.testing.runners.base import C_SUFFIXES, Call, Runner, Tally, text_of

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.environment import Coverage
    from git_trim.testing.runners.launch import Launch

_RESULT = r"(?m)^ *--- (PASS|FAIL): (\S+)|^(ok|FAIL) *\t(\S+)\s+([\d.]+s|\(cached\)|\[\w+ failed\])"
_PROFILE_BLOCK = r"(?m)^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$"
# A program that a test builds, or the test binary started again, writes to no profile.
_STARTS_PROGRAMS = r'exec\.Command(Context)?\((?!(\w+, )?"git")|StartProcess|/(testscript|icmd)"'
_NOT_THE_PROJECTS = ("vendor", "node_modules", "testdata")


class Go(Runner):
    name = "go"
    commands = ("go test", "gotestsum")
    suffixes = (".go", ".s", *C_SUFFIXES)
    manifests = ("go.mod", "go.work")
    selects_tests = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        if list(words[1:2]) == ["-C"]:
            words = [words[0], *words[3:]]
        return super().is_started_by(words)

    def detect(self, folder: Path, portable: bool) -> str | None:
        if self.is_workspace(folder):
            # `./...` stops at the edge of a module.
            return shlex.join(["go", "test", *(f"{one}/..." for one in _used_modules(folder))])
        return "go test ./..." if (folder / "go.mod").exists() else None

    def is_workspace(self, folder: Path) -> bool:
        return bool(_used_modules(folder))

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        command = launch.command
        options = ["-v", "-count=1", f"-failfast={str(command.fail_fast).lower()}"]
        functions = {name.partition("::")[2].partition("/")[0] for name in command.only_tests}
        if functions and all(function.isidentifier() for function in functions):
            options.append(f"-run=^({'|'.join(sorted(functions))})$")
        for number, call in enumerate(calls):
            if program_name(call.words[0]) == "go":
                launch.remove_options(call, "--?failfast(=.*)?")
                mapping = _mapping_options(launch, call, launch.folder / f"go-{number}.profile")
                launch.add_options(_before_options(call.words), options + mapping)

    def read(self, output: str) -> Tally | None:
        tallies = []
        is_verbose = "=== RUN" in output or "no tests to run" in output
        tests: dict[str, list[str]] = {"PASS": [], "FAIL": []}
        for result, test, ending, package, detail in re.findall(_RESULT, output):
            if test:
                tests[result].append(test)
                continue
            passed = [f"{package}::{name}" for name in tests["PASS"]]
            failed = [f"{package}::{name}" for name in tests["FAIL"]]
            if ending == "FAIL" and not failed:
                failed = [f"{package} {detail}" if detail.startswith("[") else package]
            tally = Tally.of(passed, failed)
            if ending == "ok" and not is_verbose:  # Then only the package is named.
                tally = Tally(pass_count=1)
            tallies.append(tally)
            tests = {"PASS": [], "FAIL": []}
        return Tally.sum(tallies) if tallies else None

    def stopped_early(self, output: str) -> bool:
        return bool(re.search(r"(?m)^panic: ", output))

    def coverage(self, launch: Launch, calls: Sequence[Call]) -> Coverage | None:
        from git_trim.environment import Coverage

        watched = launch.watched([".go"])
        paths = {_import_path(launch.tree, path): path for path in watched}
        blocks: dict[str, dict[tuple[int, int], bool]] = {}
        for profile in launch.folder.glob("go-*.profile"):
            for name, first, last, count in re.findall(_PROFILE_BLOCK, text_of(profile)):
                if name in paths:
                    known = blocks.setdefault(paths[name], {})
                    lines = int(first), int(last)
                    known[lines] = known.get(lines, False) or count != "0"
        if not blocks:
            return None
        reached = {path: _reached(blocks[path], watched[path]) for path in blocks}
        return Coverage(reached, () if _tests_start_programs(launch.tree) else set(reached))


def _used_modules(folder: Path) -> list[str]:
    text = re.sub(r"//.*", "", text_of(folder / "go.work"))
    entries = re.findall(r"(?m)^\s*use\s*(?:\(([^)]*)\)|(\S+))", text)
    names = (name.strip('"') for entry in entries for name in " ".join(entry).split())
    inside = [posixpath.normpath(name) for name in names if not name.startswith(("..", "/"))]
    return [name if name == "." else f"./{name}" for name in inside]


def _before_options(words: Sequence[Word]) -> Word:
    """`-C FOLDER` must come first, on either side of `test`."""
    return words[3] if len(words) > 3 and "-C" in words[1:3] else words[1]


def _mapping_options(launch: Launch, call: Call, profile: Path) -> list[str]:
    files = [path for path in launch.watched([".go"]) if not path.endswith("_test.go")]
    packages = {posixpath.dirname(_import_path(launch.tree, path)) for path in files} - {""}
    has_own = any(word.lstrip("-").startswith("cover") for word in call.words)
    if not packages or has_own:
        return []
    return [f"-coverprofile={profile}", f"-coverpkg={','.join(sorted(packages))}"]


def _import_path(tree: Path, path: str) -> str:
    """A file's name in a profile."""
    for folder in (tree / path).parents:
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', text_of(folder / "go.mod"))
        if module:
            return f"{module[1]}/{(tree / path).relative_to(folder)}"
        if folder == tree:
            break
    return ""


def _reached(blocks: dict[tuple[int, int], bool], watched: Sequence[int]) -> dict[int, set[str]]:
    """A line in no block, such as a declaration, takes effect by being compiled."""
    ran: set[int] = set()
    idle: set[int] = set()
    for (first, last), has_run in blocks.items():
        (ran if has_run else idle).update(range(first, last + 1))
    return {line: {""} for line in watched if line in ran or line not in idle}


def _tests_start_programs(tree: Path) -> bool:
    for folder, subfolders, files in os.walk(tree):
        subfolders[:] = [n for n in subfolders if n[0] != "." and n not in _NOT_THE_PROJECTS]
        is_for_tests = "test" in os.path.relpath(folder, tree)
        for name in files:
            if name.endswith("_test.go") or (is_for_tests and name.endswith(".go")):
                if re.search(_STARTS_PROGRAMS, text_of(tree / folder / name)):
                    return True
    return False
