"""A trajectory as `git trim show` tells it: one document, and the same as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from git_trim.git.changes import FileChange
from git_trim.report.wording import count, line_ranges, shorten, visible
from git_trim.trajectory.model import Authorship, CheckRun, Trajectory

SCHEMA = 1
_OUTCOMES = {True: "passed", False: "failed", None: "unknown"}
_RUN_WIDTH = 160


def account_of(trajectory: Trajectory, changes: Sequence[FileChange] | None) -> dict[str, Any]:
    """Without `changes`, what only a repository can tell is null."""
    by_step: Counter[int | None] = Counter()
    unexplained = []
    for change in changes or ():
        by = trajectory.authorship.get(change.path) or Authorship()
        added = {n + 1: by.added.get(n) for hunk in change.hunks for n in hunk.new}
        deleted = {n + 1: by.deleted.get(n) for hunk in change.hunks for n in hunk.old}
        by_step.update([*added.values(), *deleted.values()])
        sides = [[n for n, step in side.items() if step is None] for side in (added, deleted)]
        if any(sides) or by.last_step is None:
            unexplained.append({"path": change.path, "added": sides[0], "deleted": sides[1]})
    lines = {"changed": by_step.total(), "explained": by_step.total() - by_step[None]}
    return {
        "schema": SCHEMA,
        "format": trajectory.format,
        "edits": trajectory.edits,
        "failed_edits": trajectory.failed_edits,
        "commands": trajectory.commands,
        "first_runs": _runs(trajectory.first_runs),
        "steps": [
            {
                "title": step.title,
                "commit": step.commit,
                "paths": step.paths,
                "lines": None if changes is None else by_step[number],
                "runs": _runs(step.runs),
            }
            for number, step in enumerate(trajectory.steps)
        ],
        "checks": [
            {"command": c.command, "known_runner": c.known_runner} for c in trajectory.checks
        ],
        "deleted_scripts": sorted(trajectory.deleted_scripts),
        "lines": None if changes is None else lines,
        "unexplained": None if changes is None else unexplained,
        "remarks": trajectory.remarks,
    }


def account_lines(account: dict[str, Any]) -> Iterator[str]:
    """Safe to print: nothing in them acts on a terminal."""
    return map(visible, _lines(account))


def _runs(runs: Iterable[CheckRun]) -> list[dict[str, Any]]:
    return [{"command": run.command, "passed": run.passed} for run in runs]


def _lines(account: dict[str, Any]) -> Iterator[str]:
    counts = (
        count(len(account["steps"]), "step"),
        *(
            count(account[key], key[:-1].replace("_", " "))
            for key in ("edits", "failed_edits", "commands")
            if account[key]
        ),
    )
    yield f"{account['format']}: {', '.join(counts)}"
    if account["first_runs"]:
        yield from ("", "Before the first step", *_run_lines(account["first_runs"]))
    yield from [""] if account["steps"] else []
    for number, step in enumerate(account["steps"], 1):
        size = "" if not step["lines"] else f" ({count(step['lines'], 'line')} in the diff)"
        yield f"{number:>3}. {step['title']}{size}"
        if not all(path in step["title"] for path in step["paths"]):
            yield from (f"       {path}" for path in step["paths"])
        yield from _run_lines(step["runs"])
    for known_runner, heading in (
        (True, "Checks"),
        (False, "Checks that run only with your consent"),
    ):
        if checks := [c["command"] for c in account["checks"] if c["known_runner"] == known_runner]:
            yield from ("", heading)
            for first, *rest in (check.split("\n") for check in checks):
                yield from (f"  {first}", *(f"      {line}" for line in rest))
    if account["deleted_scripts"]:
        yield from ("", "Written, but not in the result")
        yield from (f"  {path}" for path in account["deleted_scripts"])
    if lines := account["lines"]:
        yield from (
            "",
            f"Changed lines with a step: {lines['explained']:,} of {lines['changed']:,}",
        )
        for file in account["unexplained"]:
            ranges = {side: ",".join(line_ranges(file[side])) for side in ("added", "deleted")}
            sides = (f"{side} {text}" for side, text in ranges.items() if text)
            yield f"  No step: {file['path']} {'; '.join(sides)}".rstrip()
    if account["remarks"]:
        yield from ("", *account["remarks"])


def _run_lines(runs: list[dict[str, Any]]) -> Iterator[str]:
    for run, repeats in groupby(runs):
        times = len(list(repeats))
        command = shorten(" ".join(run["command"].split()), _RUN_WIDTH)
        yield f"       {_OUTCOMES[run['passed']]:<7}  {command}" + f" ({times} times)" * (times > 1)
