"""What a whole call costs on real changes, in processor time, against one plain run of the suite.

CASES is a JSON list of prepared checkouts, in which the tests pass:
[{"folder": "click", "range": "HEAD^..HEAD", "test": ".venv/bin/pytest -q", "drop": "a.py:3-5"}]
`drop` is optional, and names something that the tests do not need.
"""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from typing import Any

from bench.options import parser
from bench.processes import Measured, measure
from bench.tables import Table

CALLS = ("default", "drop", "aggressive", "other", "other-aggressive")


def main() -> None:
    command_line = parser(__doc__, CALLS)
    command_line.add_argument("--list", type=Path, required=True, metavar="CASES")
    command_line.add_argument("--other", metavar="PROGRAM", help="another git trim, to compare")
    command_line.add_argument("--limit", default="300", metavar="S", help="each call's --max-time")
    arguments = command_line.parse_args()
    table = Table(
        "Processor time, and the same in plain runs of the suite",
        case=-18,
        call=-16,
        **dict.fromkeys(("seconds", "suites", "runs", "removed", "untested", "untried"), 8),
        status=-8,
    )
    for case in json.loads(arguments.list.read_text()):
        folder = arguments.list.parent / case["folder"]
        if arguments.cases and not any(text in folder.name for text in arguments.cases):
            continue
        plain = plain_run(folder, case["test"])
        table.row(folder.name, "plain", f"{plain:.1f}", "1.00", 1, None, None, None, None)
        for call, argv in calls_for(case, arguments.other).items():
            if call not in arguments.skip:
                measured = cold_call([*argv, "--max-time", arguments.limit], folder, case)
                cost = f"{measured.cpu_seconds:.1f}", f"{measured.cpu_seconds / plain:.2f}"
                table.row(folder.name, call, *cost, *counts(json.loads(measured.stdout)))


def plain_run(folder: Path, test: str) -> float:
    """The second of two, as a user's own checkout is warm."""
    for _ in range(2):
        measured = measure(["sh", "-c", test], folder)
    return measured.cpu_seconds


def calls_for(case: dict[str, str], other: str | None) -> dict[str, list[str]]:
    calls = {"default": ["git-trim-slop"]}
    if "drop" in case:
        calls["drop"] = ["git-trim-slop", "--drop", case["drop"]]
    calls["aggressive"] = ["git-trim-slop", "--aggressive"]
    if other:
        calls |= {"other": [other], "other-aggressive": [other, "--aggressive"]}
    return calls


def cold_call(argv: list[str], folder: Path, case: dict[str, str]) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        argv = [*argv, case["range"], "--json", "--test", case["test"]]
        return measure(argv, folder, {"GIT_TRIM_CACHE": cache})


def counts(document: dict[str, Any]) -> tuple[object, ...]:
    """The runs; the lines that went, are untested and were not tried; and the status."""
    if "error" in document:
        return None, None, None, None, document["error"]["cause"]
    removed = untested = untried = 0
    for piece in document["pieces"]:
        if piece["removed"]:
            removed += piece["lines"]
        elif piece["reason"] == "not-tried":
            untried += piece["lines"]
        elif piece["verdict"] == "untested":
            untested += piece["lines"]
    return document["runs"], removed, untested, untried, document["status"]


if __name__ == "__main__":
    main()
