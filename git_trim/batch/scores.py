"""SlopCodeBench's two scores, from its own scorer, scb-check.

As in TRIM, only the files that a patch touches are scored: the others are the same before and
after, and would take minutes.
"""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from git_trim.diffs import read_diff
from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.git.command import Git
from git_trim.result import Result

_SCORER = "scb-check"
_MOST_SECONDS = 600
_NOTHING_TO_SCORE = b"no supported source files"
# Each score is a share. Its two counts are stored, so that a batch's can be pooled.
_SHARES = {
    "verbosity": ("verbosity_flagged_loc", "total_loc"),
    "erosion": ("high_cc_mass", "total_mass"),
}
_COUNTS = [name for names in _SHARES.values() for name in names]


def scorer_is_installed() -> bool:
    return bool(shutil.which(_SCORER))


def score(git: Git, result: Result) -> dict[str, dict[str, float]] | None:
    """The counts before and after, or None if the scorer can say nothing of this change."""
    touched = {file.old_path for file in read_diff(result.original_patch) if not file.created}
    scores = {}
    try:
        for when, patch in ("before", result.original_patch), ("after", result.patch):
            with temporary_folder() as folder:
                _write_patched(git, result.base, sorted(touched), patch, folder)
                scores[when] = _counts(folder)
    except (TrimError, subprocess.TimeoutExpired, ValueError, KeyError):
        return None  # A score is an extra, for which no instance should fail.
    return scores if scores["before"]["total_loc"] else None


def _write_patched(git: Git, base: str, paths: Sequence[str], patch: bytes, folder: Path) -> None:
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(git.run("cat-file", "blob", f"{base}:{path}"))
    if patch:
        outside_any_repository = Git(folder).using(GIT_CEILING_DIRECTORIES=str(folder.parent))
        outside_any_repository.run("apply", "--whitespace=nowarn", stdin=patch)


def _counts(folder: Path) -> dict[str, float]:
    argv = [_SCORER, "check", ".", "--report", "--include-all"]
    # It exits with 1 whenever it finds something.
    done = subprocess.run(argv, cwd=folder, capture_output=True, timeout=_MOST_SECONDS, check=False)
    if _NOTHING_TO_SCORE in done.stderr:
        return dict.fromkeys(_COUNTS, 0)
    report = json.loads(done.stdout)
    return {name: float(report[name]) for name in _COUNTS}


def pooled_scores(scores: Sequence[Mapping[str, Mapping[str, float]]]) -> dict[str, Any]:
    pooled: dict[str, Any] = {"scored": len(scores)}
    for name, (part, whole) in _SHARES.items():
        pooled[name] = {}
        for when in "before", "after":
            total = sum(one[when][whole] for one in scores)
            pooled[name][when] = sum(one[when][part] for one in scores) / total if total else 0
    return pooled
