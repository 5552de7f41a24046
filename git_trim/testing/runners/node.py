"""Node: its own runner, any TAP, and the shim (shim/node/) through which the others are joined.

A JavaScript project's tests often run a built copy of its source. So a file that was never loaded
is not called measured: its lines may have run all the same.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.shell import program_name
from git_trim.testing.runners.base import Call, Runner, Tally, total

if TYPE_CHECKING:
    from git_trim.environment import Coverage
    from git_trim.testing.runners.launch import Launch

_PRELOAD = os.path.join(os.path.dirname(__file__), "shim", "node", "preload.cjs")
_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")


class Node(Runner):
    name = "node"
    commands: Sequence[str] = ("ava", "tap", "playwright test", "deno test", "ng test")
    suffixes = (*_SCRIPTS, ".vue", ".svelte")
    manifests = ("package.json", "deno.json")
    build_tools = ("tsc",)
    may_be_hidden = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        if program_name(words[0]) in ("node", "tsx") and "--test" in words:
            return words[1].startswith("-")  # Else it is a script's own option.
        return super().is_started_by(words)

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        import json

        request = {
            "tree": os.path.realpath(launch.tree),
            "records": str(launch.records.file(self.name)),
            "fail_fast": launch.command.fail_fast,
            "only_tests": list(launch.command.only_tests),
            "watched": launch.watched(_SCRIPTS),
        }
        file = launch.folder / "node.request"
        file.write_text(json.dumps(request))
        launch.variables["GIT_TRIM_NODE"] = str(file)
        launch.variables.pop("GIT_TRIM_NODE_SESSION", None)
        preload = json.dumps(_PRELOAD, ensure_ascii=False)
        launch.append_to_variable("NODE_OPTIONS", f"--require {preload}")

    def read(self, output: str) -> Tally | None:
        """In its TAP style and its spec style."""
        summary = " ".join(re.findall(r"(?m)^[#\u2139] ((?:pass|fail|cancelled) +\d+)$", output))
        if not summary and not re.search(r"(?m)^(TAP version \d+|1\.\.\d+)$", output):
            return None
        passed, failed = [], []
        pattern = r"(?m)^ *(ok|not ok|[\u2714\u2716]) (?:\d+ )?(?:- )?(.*)"
        for result, rest in re.findall(pattern, output):
            name = re.sub(r" \([\d.]+ms\)$| # time=.*", "", rest)
            if re.search(r"(?i)# (skip|todo)", name) or name == "failing tests:":
                continue
            if result in ("ok", "\u2714"):
                passed.append(name)
            else:
                failed.append(name)
        if not summary:
            return Tally.of(passed, failed)
        failures = total(r"(?:fail|cancelled) +(\d{1,9})", summary)
        return Tally(set(passed), set(failed), total(r"pass +(\d{1,9})", summary), failures)

    def coverage(self, launch: Launch, calls: Sequence[Call]) -> Coverage | None:
        from pathlib import Path

        from git_trim.environment import Coverage
        from git_trim.testing.coverage import merged, read_coverage_report

        watched, records = launch.watched(_SCRIPTS), launch.records
        maps = [records.coverage(self.name, watched) or Coverage({}, ())]
        for report, project in records.of(self.name, "report", 2):
            if launch.is_new(Path(report)):
                maps.append(read_coverage_report(Path(report), launch.tree, watched, project))
        reached = merged(maps).reached
        return Coverage(reached, set(maps[0].measured) & set(reached)) if reached else None
