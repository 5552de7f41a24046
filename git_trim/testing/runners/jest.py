"""Jest. Tests are named `file::group > title`.

The shim (shim/node/jest.cjs) selects, stops, reports and maps. The output is read where it cannot
load: in a container, or from a log.
"""

from __future__ import annotations

import re

from git_trim.testing.runners.base import Runner, Tally, total
from git_trim.testing.runners.node import Node

_FILE_OR_FAILURE = r"(?m)^ ?(?:PASS|FAIL) +(?:\./)?(\S.*?)(?: \([\d.]+ m?s\))?$|^  \u25cf (.+)"


class Jest(Runner):
    name = "jest"
    commands = ("jest", "react-scripts test")
    suffixes = Node.suffixes
    manifests = Node.manifests
    selects_tests = True

    def read(self, output: str) -> Tally | None:
        summaries = " ".join(re.findall(r"(?m)^Tests: +(\d.*total)$", output))
        if not summaries:
            return None
        failed, file = set(), ""
        for heading, title in re.findall(_FILE_OR_FAILURE, output):
            file = heading or file
            if title == "Test suite failed to run":
                failed.add(file)
            elif title and title != "Console":
                failed.add(f"{file}::{title}".replace(" \u203a ", " > "))
        return Tally(
            set(),
            failed,
            total(r"(\d{1,9}) passed", summaries),
            total(r"(\d{1,9}) failed", summaries),
        )

    def stopped_early(self, output: str) -> bool:
        summary = re.search(r"(?m)^Test Suites: (.*), (\d+) of (\d+) total", output)
        if not summary:
            return False
        return int(summary[2]) + total(r"(\d{1,9}) skipped", summary[1]) < int(summary[3])
