"""An export of kArena, Live-kBench's runner: a folder of trajectories, and an SQLite index.

A trajectory's folder is named only by a number. The index says which bug it is about, which commit
it started from, and which patch it ended with.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from git_trim.batch.record import Instance, version_of
from git_trim.errors import TrimError

AGENTS = ("swe-agent", "mini-swe-agent", "openhands", "crashfixer")
EVALUATIONS = ("notReproduced", "reproduced", "compilationError", "imageError", "error", "any")
_FOLDER = "agent-patches"
_USUAL_INDEX = "karena.db"
_RUNS = """
SELECT agentPatchId, run.bugId, run.baseCommit, patchContent, syzbotData IS NOT NULL AS hasBug
FROM agent_patches AS run
LEFT JOIN patches USING (patchId)
LEFT JOIN agent_configurations USING (agentConfigId)
LEFT JOIN syzbot_bugs USING (bugId)
WHERE run.status = 'success'
    AND (:agent IS NULL OR agent = :agent)
    AND (:configuration IS NULL OR agentConfigId = :configuration)
    AND (:evaluation = 'any' OR agentPatchId IN (
        SELECT agentPatchId FROM patch_crash_resolution_evaluations
        WHERE kGymEvaluation = :evaluation))
ORDER BY agentPatchId
"""
# An environment reads these later. They are asked for now so that no search starts without them.
_NEEDED_LATER = (
    "SELECT syzkallerRollbackTag FROM syzbot_bugs LIMIT 0",
    "SELECT bugId, patchId FROM developer_patches LIMIT 0",
    "SELECT bugId, baseCommit, storageKey, storageUri FROM kcache LIMIT 0",
)


class KArenaChoice(NamedTuple):
    database: str | None = None
    agent: str | None = None
    configuration: int | None = None
    evaluation: str | None = None


ONLY_FIXES = KArenaChoice()


class Export(NamedTuple):
    trajectories: Path
    database: Path


def find_export(folder: Path, choice: KArenaChoice) -> Export | None:
    """None if this is no export, and the user has not said that it is."""
    trajectories = folder
    while (trajectories / _FOLDER).is_dir():  # An unpacked zip file has it twice.
        trajectories /= _FOLDER
    if choice.database:
        return Export(trajectories, Path(choice.database).expanduser().resolve())
    if trajectories.name == _FOLDER:
        for place in trajectories, *trajectories.parents[:2]:
            if (place / _USUAL_INDEX).is_file():
                return Export(trajectories, place / _USUAL_INDEX)
    if choice != ONLY_FIXES:
        raise TrimError(
            f"There is no {_USUAL_INDEX} beside {trajectories}, so its runs cannot be filtered.",
            "Name kArena's index with --karena-db FILE.",
        )
    return None


def read_export(export: Export, choice: KArenaChoice) -> list[Instance]:
    """The chosen runs that the export has a folder for."""
    instances = []
    for run in _chosen_runs(export.database, choice):
        folder = export.trajectories / str(run["agentPatchId"])
        if folder.is_dir():
            instances.append(_instance(run, folder / "traj.json", export.database))
    if not instances:
        raise TrimError(
            f"No folder in {export.trajectories} is of a run in {export.database} that fits.",
            "Check the filters. Only runs that fixed their bug count, unless you pass "
            "--kgym-evaluation any.",
        )
    return instances


def _chosen_runs(index: Path, choice: KArenaChoice) -> list[sqlite3.Row]:
    filters = choice._replace(evaluation=choice.evaluation or "notReproduced")._asdict()
    try:
        with closing(sqlite3.connect(f"{index.as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            for query in _NEEDED_LATER:
                database.execute(query)
            return database.execute(_RUNS, filters).fetchall()
    except sqlite3.Error as error:
        raise TrimError(
            f"Cannot read kArena's index {index}: {error}.",
            "Give a whole backup of karena.db with --karena-db FILE.",
        ) from None


def _instance(run: sqlite3.Row, log: Path, index: Path) -> Instance:
    number = run["agentPatchId"]
    parts = {
        f"the file {log}": log.is_file(),
        "its row in patches": isinstance(run["patchContent"], str),
        "its row in syzbot_bugs": run["hasBug"],
    }
    for part, is_there in parts.items():
        if not is_there:
            raise TrimError(
                f"kArena's run {number} lacks {part}.",
                f"Export it again, or move {log.parent} away.",
            )
    return Instance(
        run["bugId"],
        str(number),
        log,
        run["patchContent"].encode(),
        version=version_of(log),
        options=(("bug", str(index)), ("commit", run["baseCommit"])),
    )
