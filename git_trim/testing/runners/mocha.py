"""Mocha. Tests are named `file::group > title`.

The shim (shim/node/mocha.cjs) selects, stops, reports and maps. The output, which names no file,
is read where it cannot load: in a container, or from a log.
"""

from __future__ import annotations

import re

from git_trim.testing.runners.base import Runner, Tally, total
from git_trim.testing.runners.node import Node

_SUMMARY = r"(?m)^ {1,2}\d+ passing \(.*(?:\n {1,2}\d+ (?:pending|failing))*"
# After the summary: a number, then the groups and the title on lines of their own.
_FAILURE = r"(?m)^ {1,2}\d+\) ((?:.*\n {5,}+){0,9}?.*):$"


class Mocha(Runner):
    name = "mocha"
    commands = ("mocha", "_mocha")
    suffixes = Node.suffixes
    manifests = Node.manifests
    selects_tests = True

    def read(self, output: str) -> Tally | None:
        summaries = " ".join(re.findall(_SUMMARY, output))
        if not summaries:
            return None
        failures = re.findall(_FAILURE, output.partition(" failing\n")[2])
        return Tally(
            set(),
            {re.sub(r"\n +", " > ", titles) for titles in failures},
            total(r"(\d{1,9}) passing", summaries),
            total(r"(\d{1,9}) failing", summaries),
        )
