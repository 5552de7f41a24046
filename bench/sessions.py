"""A branch as a Claude Code session log, the form in which slopcut's command takes its input."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.processes import git
from bench.trees import changed_paths


@dataclass(frozen=True)
class Edit:
    path: str
    before: str | None  # None writes the whole file.
    after: str


def edits_by_step(repo: Path, base: str, tip: str) -> Iterator[list[Edit]]:
    """One edit per hunk, anchored on as little context as makes it unique.

    The log has no way to delete a file. A file that the branch adds and deletes again is left
    out, which spares slopcut the runs; a deleted file of the base is emptied.
    """
    lasting = set(changed_paths(repo, base, tip))
    for commit in git(repo, "rev-list", "--reverse", f"{base}..{tip}").split():
        edits: list[Edit] = []
        for row in git(repo, "diff-tree", "-r", "--no-commit-id", commit).splitlines():
            header, path = row.split("\t")
            if path not in lasting:
                continue
            *_, old, new, status = header.split()
            after = "" if status == "D" else git(repo, "cat-file", "blob", new)
            before = git(repo, "cat-file", "blob", old) if status == "M" else ""
            edits += _hunks(path, before, after) if before else [Edit(path, None, after)]
        yield edits


def write_session(file: Path, steps: Iterable[list[Edit]]) -> None:
    with file.open("w") as log:
        for edits in steps:
            # The test run only ends the step; the real commands are given with --test.
            calls = [*map(_tool_call, edits), {"name": "Bash", "input": {"command": "pytest"}}]
            content = [{"type": "tool_use", **call} for call in calls]
            print(json.dumps({"message": {"content": content}}), file=log)


def _tool_call(edit: Edit) -> dict[str, Any]:
    if edit.before is None:
        return {"name": "Write", "input": {"file_path": edit.path, "content": edit.after}}
    strings = {"old_string": edit.before, "new_string": edit.after}
    return {"name": "Edit", "input": {"file_path": edit.path, **strings}}


def _hunks(path: str, before: str, after: str) -> Iterator[Edit]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        above, below = new[:new_start], old[old_end:]
        lost, gained = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        text = "".join(above) + lost + "".join(below)
        head = tail = ""
        while not _occurs_once(head + lost + tail, text):
            if above and (len(head) <= len(tail) or not below):
                head = above.pop() + head
            else:
                tail += below.pop(0)
        yield Edit(path, head + lost + tail, head + gained + tail)


def _occurs_once(anchor: str, text: str) -> bool:
    return text.find(anchor) == text.rfind(anchor)
