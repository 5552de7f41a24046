"""`cargo test` and nextest.

They give no map: that needs a second build of everything, and LLVM's tools in the compiler's own
version. A project that has `cargo llvm-cov` can name its report in the `coverage` setting.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.shell import Word
from git_trim.testing.runners.base import C_SUFFIXES, Call, Runner, Tally, text_of, total

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.testing.runners.launch import Launch

_TARGET_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
_RUST_PATH = r"[\w:]+"


class Cargo(Runner):
    name = "cargo"
    commands: Sequence[str] = ("cargo test", "cargo t")
    suffixes = (".rs", *C_SUFFIXES)
    manifests = ("Cargo.toml",)
    build_tools = ("cargo",)
    build_noise = (
        r" +(Compiling|Finished|Running|Downloaded|Downloading|Locking|Updating|Blocking) "
        r"|warning: | *\d* \|( |$)| +--> | += (note|help)"
    )
    selects_tests = True
    may_be_hidden = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        return super().is_started_by(_without_cargo_options(words))

    def detect(self, folder: Path, portable: bool) -> str | None:
        if self.is_workspace(folder):
            return "cargo test --workspace"
        return "cargo test" if (folder / "Cargo.toml").exists() else None

    def is_workspace(self, folder: Path) -> bool:
        return bool(re.search(r"(?m)^\[workspace\]", text_of(folder / "Cargo.toml")))

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        _keep_builds_apart(launch)
        names = launch.command.only_tests
        for call in calls:
            if not launch.command.fail_fast and "--no-fail-fast" not in call.words:
                launch.add_options(_subcommand(call, "test", "t"), ["--no-fail-fast"])
            if names and all(re.fullmatch(_RUST_PATH, name) for name in names):
                divider = [] if "--" in call.words else ["--"]
                exact = [] if "--exact" in call.words else ["--exact"]
                launch.add_options(call.words[-1], [*divider, *exact, *names])

    def read(self, output: str) -> Tally | None:
        summaries = " ".join(re.findall(r"(?m)^test result: \w+\. (.*)", output))
        if not summaries:
            return None
        # A doc test's name holds its line, which moves when lines above it go.
        text = re.sub(r" \(line \d+\)| - should panic(?= \.\.\. )", "", output)
        passed = re.findall(r"(?m)^test (.+) \.\.\. ok$", text)
        failed = re.findall(r"(?m)^test (.+) \.\.\. FAILED$", text)
        failed += re.findall(r"(?m)^---- (\S+) stdout ----$", text)
        return Tally(
            set(passed),
            set(failed),
            total(r"(\d{1,9}) passed", summaries),
            total(r"(\d{1,9}) failed", summaries),
        )

    def stopped_early(self, output: str) -> bool:
        has_failed = re.search(r"(?m)^error: (doc)?test failed", output)
        ran_the_rest = re.search(r"(?m)^error: \d+ targets? failed", output)
        has_crashed = re.search(r"process didn't exit successfully: .*\(signal", output)
        return bool(has_crashed or (has_failed and not ran_the_rest))


class Nextest(Runner):
    """Tests are named `binary test`."""

    name = "nextest"
    commands = ("cargo nextest run", "cargo nextest r", "cargo-nextest nextest run")
    suffixes = Cargo.suffixes
    manifests = Cargo.manifests
    selects_tests = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        return super().is_started_by(_without_cargo_options(words))

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        options = ["--fail-fast" if launch.command.fail_fast else "--no-fail-fast"]
        tests = [name.partition(" ")[2] for name in launch.command.only_tests]
        if tests and all(re.fullmatch(_RUST_PATH, test) for test in tests):
            options += ["-E", " | ".join(f"test(={test})" for test in tests)]
        launch.variables["NEXTEST_STATUS_LEVEL"] = "pass"
        for call in calls:
            if not any(word.startswith("--max-fail") for word in call.words):
                launch.remove_options(call, "--(no-)?fail-fast|--n?ff")
                launch.add_options(_subcommand(call, "run", "r"), options)

    def read(self, output: str) -> Tally | None:
        summaries = " ".join(re.findall(r"(?m)^ *Summary \[[^\]\n]*\] +(.*)", output))
        if "run:" not in summaries:
            return None
        results = {}
        pattern = r"(?m)^ *(?:TRY \d+ )?([A-Z]{2,9}) \[ *[\d.]+s\] +(?:\([^)\n]*\) +)?(\S+ +\S.*)$"
        for result, name in re.findall(pattern, output):
            results[" ".join(name.split())] = result in ("PASS", "LEAK", "FLAKY")
        return Tally(
            {name for name, has_passed in results.items() if has_passed},
            {name for name, has_passed in results.items() if not has_passed},
            total(r"(\d{1,9}) passed", summaries),
            total(r"(\d{1,9}) (?:failed|timed out|exec failed)", summaries),
        )

    def stopped_early(self, output: str) -> bool:
        return bool(re.search(r"(?m)^ *Summary .*\d/\d+ tests? run", output))


def _without_cargo_options(words: Sequence[str]) -> list[str]:
    rest = list(words[1:8])
    while rest and rest[0] in ("-q", "--quiet", "--locked", "--offline", "--frozen", "-v"):
        del rest[0]
    if rest and rest[0].startswith("+"):  # A toolchain.
        del rest[0]
    return [words[0], *rest]


def _subcommand(call: Call, *names: str) -> Word:
    return next(word for word in call.words if word in names)


def _keep_builds_apart(launch: Launch) -> None:
    """In a shared target folder, candidates would overwrite each other's builds and the user's."""
    target = str(launch.tree / "target")
    if _has_a_shared_target(launch):
        launch.variables["CARGO_TARGET_DIR"] = launch.variables["CARGO_BUILD_BUILD_DIR"] = target
    quoted = shlex.quote(target)
    for command in launch.commands:
        if "CARGO_TARGET_DIR" in command.variables:
            launch.replace_word(command.variables["CARGO_TARGET_DIR"], f"CARGO_TARGET_DIR={quoted}")
        previous = ""
        for word in command.words:
            if previous == "--target-dir":
                launch.replace_word(word, quoted)
            elif word.startswith("--target-dir="):
                launch.replace_word(word, f"--target-dir={quoted}")
            previous = word


def _has_a_shared_target(launch: Launch) -> bool:
    from pathlib import Path

    if launch.variables.keys() & _TARGET_VARIABLES:
        return True
    home = Path(launch.variables.get("CARGO_HOME") or "~/.cargo").expanduser()
    folders = (home, launch.context.root / ".cargo")
    settings = (folder / name for folder in folders for name in ("config", "config.toml"))
    return any(re.search(r"(target|build)-dir", text_of(file)) for file in settings)
