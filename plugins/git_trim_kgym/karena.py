"""A bug as kArena's SQLite index has it, with its developer's fix and its built kernel."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

# kArena's words for the two commits that a patch can be made against.
PARENT_COMMIT = "parentCommit"
CRASH_COMMIT = "crashCommit"

_BUG = "SELECT syzbotData, syzkallerRollbackTag FROM syzbot_bugs WHERE bugId = ?"
_FIX = "SELECT patchContent FROM developer_patches JOIN patches USING (patchId) WHERE bugId = ?"
_CACHE = """SELECT storageKey, storageUri FROM kcache
    WHERE bugId = ? AND baseCommit = ? AND storageKey IS NOT NULL"""


def is_a_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def bug_in_database(path: Path, bug_id: str | None, commit: str | None) -> dict[str, Any]:
    """In Live-kBench's spelling. Raises ValueError if it is not there."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            row = database.execute(_BUG, [bug_id]).fetchone()
            fix = database.execute(_FIX, [bug_id]).fetchone()
            cache = database.execute(_CACHE, [bug_id, commit]).fetchone()
    except sqlite3.Error as error:
        raise ValueError(error) from None
    if row is None:
        raise ValueError(f"it holds no bug with the id {bug_id}")
    bug = json.loads(row[0])
    if not isinstance(bug, dict):
        raise ValueError("its 'syzbotData' is not a bug")
    bug |= {"bugId": bug_id, "syzkallerRollbackTag": row[1]}
    if fix:
        bug["patch"] = fix[0]
    if cache:
        bug["readyMadeCache"] = {"key": cache[0], "storageUri": cache[1] or ""}
    return bug
