"""`bun test`. Tests are named `file::group > title`, from its output."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.testing.runners.base import Call, Runner, Tally, total
from git_trim.testing.runners.node import Node

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.testing.runners.launch import Launch

LOCK_FILES = ("bun.lock", "bun.lockb")
_FILE_OR_RESULT = (
    r"(?m)^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$|^(\(pass\)|\(fail\)|\u2713|\u2717) (.*?)"
    r"(?: \[[\d.]+m?s\])?$|^\d+ tests? (?:failed|skipped):$"
)


class Bun(Runner):
    name = "bun"
    commands = ("bun test",)
    suffixes = Node.suffixes
    manifests = Node.manifests
    selects_tests = True

    def detect(self, folder: Path, portable: bool) -> str | None:
        return "bun test" if any((folder / name).exists() for name in LOCK_FILES) else None

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        files = sorted({f"./{name.partition('::')[0]}" for name in launch.command.only_tests})
        for call in calls:
            launch.remove_options(call, "--bail(=.*)?")
            launch.add_options(call.words[1], files)
            if launch.command.fail_fast:
                launch.add_options(call.words[1], ["--bail=1"])

    def read(self, output: str) -> Tally | None:
        if not re.search(r"(?m)^Ran \d+ tests? across \d+ files?\.", output):
            return None
        passed, failed, file = [], [], ""
        for heading, result, title in re.findall(_FILE_OR_RESULT, output):
            if not result:
                file = heading  # The list at the end repeats failures without their files.
            elif file and result in ("(pass)", "\u2713"):
                passed.append(f"{file}::{title}")
            elif file:
                failed.append(f"{file}::{title}")
        return Tally(
            set(passed),
            set(failed),
            total(r"(?m)^ *(\d{1,9}) pass$", output) or len(passed),
            total(r"(?m)^ *(\d{1,9}) fail$", output) or len(failed),
        )

    def stopped_early(self, output: str) -> bool:
        return "Bailed out after" in output
