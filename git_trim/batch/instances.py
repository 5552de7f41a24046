"""Finding what to trim: the logs of a benchmark run, or branches."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.git.repository import Repository

_LOG = re.compile(r"(?P<stem>.+?)(?P<kind>\.traj|\.traj\.json|\.jsonl?)(\.xz|\.gz)?")
_RUN = re.compile(r"run_\d+")
_BENCHMARK_ID = re.compile(r"[\w.-]+__[\w.-]+-\d+|[0-9a-f]{20,40}")
_NAMED_BY_ITS_FOLDER = re.compile(r"traj|trajectory(\..+)?|run_\d+")
_PREDICTIONS = ("preds.json", "all_preds.jsonl", "preds.jsonl")


@dataclass(frozen=True)
class Instance:
    id: str
    run: str = ""  # Tells apart several attempts at one instance.
    log: Path | None = None
    patch: bytes | None = None  # What was submitted, where that is kept outside the log.
    revisions: str | None = None
    version: str = ""  # Changes when the log or the branch does.

    @property
    def name(self) -> str:
        return f"{self.id}.{self.run}" if self.run else self.id


def find_instances(
    sources: Sequence[str], repository: Repository | None, output: Path
) -> list[Instance]:
    """Each source is a folder of logs, a branch or range, or a file that lists those."""
    found: dict[str, Instance] = {}
    for source in sources:
        for instance in _instances_of(source, repository, output):
            if (other := found.setdefault(instance.name, instance)) != instance:
                raise TrimError(
                    f"There are two of {instance.name}: {other.log} and {instance.log}.",
                    "Give the folder of one run, or put the runs in run_1, run_2 and so on.",
                )
    return list(found.values())


def _instances_of(source: str, repository: Repository | None, output: Path) -> Iterator[Instance]:
    path = Path(source)
    # A branch is often named after a folder of the project; ./NAME is always the folder.
    if repository and (branch := _branch(source, repository)):
        yield branch
    elif path.is_dir():
        if not (logs := list(_logs(path.resolve(), output.resolve()))):
            raise TrimError(
                f"There are no trajectories in {source}.",
                "Name them ID.traj, ID.traj.json, trajs/ID.json, ID/traj.json or ID/run_N.json.",
            )
        yield from logs
    elif repository and path.exists():
        for line in map(str.strip, os.fsdecode(path.read_bytes()).lstrip("\ufeff").splitlines()):
            if line and not line.startswith("#"):
                yield _branch(line, repository) or Instance(
                    line, revisions=_range(line, repository)
                )
    else:
        raise TrimError(
            f"{source} is not a folder{', a file or a branch' if repository else ''}.",
            "Give a folder of trajectories or, inside a repository, branches or a list of them.",
        )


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


def _logs(folder: Path, output: Path) -> Iterator[Instance]:
    top = folder.parent if folder.name == "trajs" else folder
    submitted = _predictions(folder) or _predictions(top)
    for directory, children, names in os.walk(folder):
        here = Path(directory)
        children[:] = sorted(c for c in children if c[0] != "." and here / c != output)
        for log in (here / name for name in sorted(names)):
            if instance_id := _instance_id(log, folder):
                parts = (*log.relative_to(folder).parent.parts, log.name.partition(".")[0])
                run = next(filter(_RUN.fullmatch, parts), "")
                patch = (not run and submitted.get(instance_id)) or _beside(log, instance_id, top)
                stat = log.stat() if log.exists() else None
                version = f"{stat.st_size} {stat.st_mtime_ns}" if stat else ""
                yield Instance(instance_id, run, log, patch, version=version)


def _instance_id(log: Path, folder: Path) -> str | None:
    if log.name.startswith(".") or not (match := _LOG.fullmatch(log.name)):
        return None
    stem = match["stem"]
    if _NAMED_BY_ITS_FOLDER.fullmatch(stem):
        names = (parent.name for parent in log.parents)
        return next((n for n in names if n != "original" and not _RUN.fullmatch(n)), None)
    if ".traj" in match["kind"]:
        return stem
    if log.parent.name == "trajs":
        return None if log.name in _PREDICTIONS else stem
    return stem if log.parent == folder and _BENCHMARK_ID.fullmatch(stem) else None


def _beside(log: Path, instance_id: str, top: Path) -> bytes | None:
    places = [log.with_name(f"{instance_id}.patch"), top / "logs" / instance_id / "patch.diff"]
    if log.parent.name in (instance_id, "original") and not _RUN.match(log.name):
        places += [log.with_name("patch.diff"), log.with_name("patch.txt")]
    return next((place.read_bytes() for place in places if place.is_file()), None)


def _predictions(folder: Path) -> dict[str, bytes]:
    path = next((folder / name for name in _PREDICTIONS if (folder / name).is_file()), None)
    if path is None:
        return {}
    try:
        if path.suffix == ".jsonl":
            rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        else:
            rows = json.loads(path.read_bytes())
        return {
            row["instance_id"]: os.fsencode(row["model_patch"] or "")
            for row in (rows.values() if isinstance(rows, dict) else rows)
        }
    except (ValueError, KeyError, TypeError) as error:
        raise TrimError(
            f"{path} is not a predictions file ({type(error).__name__}: {error}).",
            "Mend it, or move it away to use the patches in the logs.",
        ) from None
