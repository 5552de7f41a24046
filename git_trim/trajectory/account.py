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
_INDENT = " " * 7

Account = dict[str, Any]


def account_of(trajectory: Trajectory, changes: Sequence[FileChange] | None) -> Account:
    """Without `changes`, what only a repository can tell is null."""
    account: Account = {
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
                "lines": None,
                "runs": _runs(step.runs),
            }
            for step in trajectory.steps
        ],
        "checks": [
            {"command": check.command, "known_runner": check.known_runner}
            for check in trajectory.checks
        ],
        "deleted_scripts": sorted(trajectory.deleted_scripts),
        "lines": None,
        "unexplained": None,
        "remarks": trajectory.remarks,
    }
    if changes is not None:
        _count_lines(account, trajectory, changes)
    return account


def _runs(runs: Iterable[CheckRun]) -> list[dict[str, Any]]:
    return [{"command": run.command, "passed": run.passed} for run in runs]


def _count_lines(account: Account, trajectory: Trajectory, changes: Sequence[FileChange]) -> None:
    by_step: Counter[int | None] = Counter()
    account["unexplained"] = []
    for change in changes:
        authorship = trajectory.authorship.get(change.path) or Authorship()
        new = [number for hunk in change.hunks for number in hunk.new]
        old = [number for hunk in change.hunks for number in hunk.old]
        by_step.update(map(authorship.added.get, new))
        by_step.update(map(authorship.deleted.get, old))
        added = [number + 1 for number in new if number not in authorship.added]
        deleted = [number + 1 for number in old if number not in authorship.deleted]
        if added or deleted or authorship.last_step is None:
            account["unexplained"].append({"path": change.path, "added": added, "deleted": deleted})
    for number, step in enumerate(account["steps"]):
        step["lines"] = by_step[number]
    account["lines"] = {"changed": by_step.total(), "explained": by_step.total() - by_step[None]}


def account_text(account: Account) -> str:
    """Safe to print: nothing in it acts on a terminal."""
    known = [check["command"] for check in account["checks"] if check["known_runner"]]
    others = [check["command"] for check in account["checks"] if not check["known_runner"]]
    paragraphs = [
        [_headline(account)],
        _headed("Before the first step", _run_lines(account["first_runs"])),
        list(_step_lines(account["steps"])),
        _headed("Checks", _command_lines(known)),
        _headed("Checks that run only with your consent", _command_lines(others)),
        _headed("Written, but not in the result", (f"  {p}" for p in account["deleted_scripts"])),
        list(_explained_lines(account)),
        account["remarks"],
    ]
    return "\n\n".join("\n".join(map(visible, lines)) for lines in paragraphs if lines)


def _headline(account: Account) -> str:
    counts = [count(len(account["steps"]), "step")]
    for key, noun in (("edits", "edit"), ("failed_edits", "failed edit"), ("commands", "command")):
        if account[key]:
            counts.append(count(account[key], noun))
    return f"{account['format']}: {', '.join(counts)}"


def _headed(heading: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return [heading, *body] if body else []


def _step_lines(steps: list[dict[str, Any]]) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        size = f" ({count(step['lines'], 'line')} in the diff)" if step["lines"] else ""
        yield f"{number:>3}. {step['title']}{size}"
        if not all(path in step["title"] for path in step["paths"]):
            yield from (_INDENT + path for path in step["paths"])
        yield from _run_lines(step["runs"])


def _run_lines(runs: list[dict[str, Any]]) -> Iterator[str]:
    for run, repeats in groupby(runs):
        times = len(list(repeats))
        command = shorten(" ".join(run["command"].split()), _RUN_WIDTH)
        if times > 1:
            command += f" ({times} times)"
        yield f"{_INDENT}{_OUTCOMES[run['passed']]:<7}  {command}"


def _command_lines(commands: list[str]) -> Iterator[str]:
    for command in commands:
        yield from ("  " + command.replace("\n", "\n      ")).split("\n")


def _explained_lines(account: Account) -> Iterator[str]:
    lines = account["lines"]
    if lines is None:
        return
    yield f"Changed lines with a step: {lines['explained']:,} of {lines['changed']:,}"
    for file in account["unexplained"]:
        sides = [side for side in ("added", "deleted") if file[side]]
        numbers = "; ".join(f"{side} {','.join(line_ranges(file[side]))}" for side in sides)
        yield f"  No step: {file['path']} {numbers}".rstrip()
