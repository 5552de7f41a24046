"""Finding the logs and submitted patches in the folder that a benchmark run leaves."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from git_trim.batch.record import Instance, version_of
from git_trim.errors import TrimError
from git_trim.hookspecs import plugin_manager

_LOG = re.compile(r"(?P<stem>.+?)(?P<kind>\.traj|\.traj\.json|\.jsonl?)(\.xz|\.gz)?")
_RUN = re.compile(r"run_\d+")
_BENCHMARK_ID = re.compile(r"[\w.-]+__[\w.-]+-\d+|[0-9a-f]{20,40}")
_NAMED_BY_ITS_FOLDER = re.compile(r"traj|trajectory(\..+)?|run_\d+")
_PREDICTIONS = ("preds.json", "all_preds.jsonl", "preds.jsonl")
_CRASHFIXER_RESULT = re.compile(r".+__(?P<bug>[0-9a-f]{20,40})(_(?P<tree>\d+))?\.pkl")


def logs_below(folder: Path, output: Path) -> Iterator[Instance]:
    top = folder.parent if folder.name == "trajs" else folder
    submitted = _predictions(folder) or _predictions(top)
    for log in _files_below(folder, output):
        yield from _crashfixer_paths(log)
        instance_id = _instance_id(log, folder)
        if instance_id:
            parts = (*log.relative_to(folder).parent.parts, log.name.partition(".")[0])
            run = next(filter(_RUN.fullmatch, parts), "")
            predicted = None if run else submitted.get(instance_id)
            patch = predicted or _beside(log, instance_id, top)
            yield Instance(instance_id, run, log, patch, version=version_of(log))


def _files_below(folder: Path, output: Path) -> Iterator[Path]:
    for directory, children, names in os.walk(folder):
        here = Path(directory)
        children[:] = sorted(c for c in children if c[0] != "." and here / c != output)
        yield from (here / name for name in sorted(names) if not name.startswith("."))


def _crashfixer_paths(file: Path) -> Iterator[Instance]:
    """One file holds a tree of attempts, in which each path to a fix is a trajectory."""
    named = _CRASHFIXER_RESULT.fullmatch(file.name)
    if not named:
        return
    tree = f"tree_{named['tree'] or 0}"
    if re.fullmatch(r"tree_\d+", file.parent.name):
        tree = file.parent.name
    readers = [one for group in plugin_manager().hook.git_trim_log_readers() for one in group]
    for reader in readers:
        if hasattr(reader, "logs_within"):
            for number, log in enumerate(reader.logs_within(file), 1):
                yield Instance(named["bug"], f"{tree}.path_{number}", log, version=version_of(file))


def _instance_id(log: Path, folder: Path) -> str | None:
    match = _LOG.fullmatch(log.name)
    if not match:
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
            row["instance_id"]: (row["model_patch"] or "").encode(errors="surrogateescape")
            for row in (rows.values() if isinstance(rows, dict) else rows)
        }
    except (ValueError, KeyError, TypeError) as error:
        raise TrimError(
            f"{path} is not a predictions file ({type(error).__name__}: {error}).",
            "Mend it, or move it away to use the patches in the logs.",
        ) from None
