"""Finding what to trim: the logs of a benchmark run, or branches."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from git_trim.batch.karena import ONLY_FIXES, KArenaChoice, find_export, read_export
from git_trim.batch.layouts import logs_below
from git_trim.batch.record import Instance
from git_trim.errors import TrimError
from git_trim.git.repository import Repository


def find_instances(
    sources: Sequence[str],
    repository: Repository | None,
    output: Path,
    karena: KArenaChoice = ONLY_FIXES,
) -> list[Instance]:
    """Each source is a folder of logs, a branch or range, or a file that lists those."""
    found: dict[str, Instance] = {}
    for source in sources:
        for instance in _instances_of(source, repository, output, karena):
            other = found.setdefault(instance.name, instance)
            if other != instance:
                raise TrimError(
                    f"There are two of {instance.name}: {other.log} and {instance.log}.",
                    "Give the folder of one run, or put the runs in run_1, run_2 and so on.",
                )
    return list(found.values())


def _instances_of(
    source: str, repository: Repository | None, output: Path, karena: KArenaChoice
) -> list[Instance]:
    path = Path(source)
    # A branch is often named after a folder of the project; ./NAME is always the folder.
    branch = _branch(source, repository) if repository else None
    if branch:
        return [branch]
    if path.is_dir():
        return _in_folder(path, output, karena)
    if repository and path.exists():
        return _in_list(path, repository)
    raise TrimError(
        f"{source} is not a folder{', a file or a branch' if repository else ''}.",
        "Give a folder of trajectories or, inside a repository, branches or a list of them.",
    )


def _in_folder(folder: Path, output: Path, karena: KArenaChoice) -> list[Instance]:
    export = find_export(folder.resolve(), karena)
    if export:
        return read_export(export, karena)
    logs = list(logs_below(folder.resolve(), output.resolve()))
    if not logs:
        raise TrimError(
            f"There are no trajectories in {folder}.",
            "Name them ID.traj, ID.traj.json, trajs/ID.json, ID/traj.json or ID/run_N.json.",
        )
    return logs


def _in_list(path: Path, repository: Repository) -> list[Instance]:
    content = path.read_bytes()
    text = content.decode(json.detect_encoding(content), "replace")  # PowerShell writes UTF-16.
    if "\0" in text:
        raise TrimError(f"{path} is not a list of branches.", "Give one branch or range per line.")
    instances = []
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith("#"):
            name = os.fsdecode(line.encode())  # As it would be on the command line.
            unknown = Instance(name, revisions=_range(name, repository))
            instances.append(_branch(name, repository) or unknown)
    return instances


def _range(name: str, repository: Repository) -> str:
    return name if ".." in name else f"{repository.default_branch or ''}..{name}"


def _branch(name: str, repository: Repository) -> Instance | None:
    if name.startswith((".", "/")):
        return None
    revisions = _range(name, repository)
    ends = [repository.resolve(end or "HEAD") for end in re.split(r"\.\.\.?", revisions)]
    if not all(ends):
        return None
    if revisions.startswith(".."):
        raise TrimError("There is no default branch to measure from.", f"Write BASE..{name}.")
    return Instance(name, revisions=revisions, version=str(ends))
