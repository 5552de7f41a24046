"""Vitest. Tests are named `file::group > title`.

The shim (shim/node/vitest.cjs) selects, stops, reports and maps. The output is read where it
cannot load: in a container, or from a log.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_trim.testing.runners.base import Runner, Tally, total
from git_trim.testing.runners.node import Node


class Vitest(Runner):
    name = "vitest"
    commands = ("vitest",)
    suffixes = Node.suffixes
    manifests = Node.manifests
    selects_tests = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        does_not_test = {"watch", "dev", "init", "list", "bench"}.intersection(words[1:2])
        return super().is_started_by(words) and not does_not_test

    def read(self, output: str) -> Tally | None:
        summaries = " ".join(re.findall(r"(?m)^ *Tests +(\d.*\))$", output))
        if not summaries:
            return None
        failed = re.findall(r"(?m)^ FAIL +(\S.*?)(?: \[ .* \])?$", output)
        return Tally(
            set(),
            {name.replace(" > ", "::", 1) for name in failed},
            total(r"(\d{1,9}) passed", summaries),
            total(r"(\d{1,9}) failed", summaries),
        )
