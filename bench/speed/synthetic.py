"""slopcut's own benchmark, made by the generator in its source package, as branches."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import downloads
from bench.processes import git, run
from bench.repositories import Commit, add_branch, difference
from bench.sessions import Edit
from bench.tools import SLOPCUT, Branch
from bench.trees import line_counts

TASKS_PER_BAND = 10


@dataclass(frozen=True)
class Task:
    branch: Branch
    attempts: list[list[Edit]]
    minimum: int  # Changed lines, with only the edits that the generator says are needed.


def tasks(work: Path) -> Iterator[Task]:
    for folder in _task_folders(downloads.built_once(work / "synthetic", _generate)):
        attempts = [list(map(_edit, attempt)) for attempt in _attempts(folder)]
        tests = ((folder / "tests.sh").read_text().strip(),)
        branch = Branch(f"synthetic-{folder.name}", folder / "repo", tests)
        yield Task(branch, attempts, int((folder / "minimum").read_text()))


def _generate(out: Path) -> None:
    generator = downloads.sdist(*SLOPCUT) / "bench" / "generate.py"
    run(sys.executable, generator, "--tasks", str(TASKS_PER_BAND), "--out", out)
    for folder in _task_folders(out):
        repo = folder / "repo"
        git(repo, "branch", "-M", "main")
        git(repo, "reset", "--quiet", "--hard")
        git(repo, "clean", "-fdq")
        base = {path: (repo / path).read_text() for path in git(repo, "ls-files").splitlines()}
        attempts, commits, files = _attempts(folder), [], base
        for number, attempt in enumerate(attempts, 1):
            before, files = files, _replay(files, attempt)
            commits.append(Commit(f"Attempt {number}", difference(before, files)))
        add_branch(repo, "agent", commits)
        git(repo, "checkout", "--quiet", "agent")

        needed = json.loads((folder / "answer.json").read_text())["essential_edits"]
        best = _replay(base, (edit for edits in attempts for edit in edits if edit["id"] in needed))
        add_branch(repo, "minimum", [Commit("The minimum", difference(base, best))])
        (folder / "minimum").write_text(str(sum(line_counts(repo, "main", "minimum").values())))
        git(repo, "branch", "-D", "minimum")


def _task_folders(out: Path) -> list[Path]:
    return sorted(file.parent for file in out.glob("*/trajectory.json"))


def _attempts(folder: Path) -> list[list[dict[str, Any]]]:
    return [a["edits"] for a in json.loads((folder / "trajectory.json").read_text())["attempts"]]


def _edit(edit: dict[str, Any]) -> Edit:
    return Edit(edit["file"], None if edit["mode"] == "write" else edit["before"], edit["after"])


def _replay(files: dict[str, str], edits: Iterable[dict[str, Any]]) -> dict[str, str]:
    files = dict(files)
    for edit in map(_edit, edits):
        if edit.before is None:
            files[edit.path] = edit.after
        else:
            files[edit.path] = files[edit.path].replace(edit.before, edit.after, 1)
    return files
