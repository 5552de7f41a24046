"""Entire's checkpoints: a commit's trailer leads to the agent's own log."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from functools import cached_property

from git_trim.git.changes import read_changes
from git_trim.git.span import Commit, Span
from git_trim.git.store import DIRECTORY, Store
from git_trim.trajectory.checkpoints.note import BadNote, Note, NotedFile, NotedStep
from git_trim.trajectory.logs.align import align
from git_trim.trajectory.logs.events import EditCall, Log, ShellCall
from git_trim.trajectory.logs.reading import read_log
from git_trim.trajectory.model import Trajectory

_BRANCH = "entire/checkpoints/v1"
_LOG = "full.jsonl"
_FETCH = "git fetch origin 'refs/entire/*:refs/entire/*', or the branch " + _BRANCH


class Entire:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._latest: tuple[tuple[str, ...], Log] | None = None
        self._counted: set[str] = set()

    def explain(self, commit: Commit, checkpoint_id: str) -> Iterator[Note]:
        """A note for each of the checkpoint's sessions."""
        tree = self._find(checkpoint_id)
        span = Span(commit.parents[0], commit.id, (commit,))
        changes = read_changes(self._store, span.base, span.head)
        # The layout finds the logs; the paths in its metadata need not be trusted.
        folders = [
            e.object_id
            for n, e in self._store.entries(tree).items()
            if n.isdigit() and e.mode == DIRECTORY
        ]
        for folder in [tree, *folders]:
            entries = sorted(self._store.entries(folder).items())
            chunks = tuple(
                e.object_id for n, e in entries if e.is_file and os.fsdecode(n).startswith(_LOG)
            )
            if chunks:
                log = self._read(chunks)
                note = _as_note(align(log, self._store, span, changes))
                note.counts = self._count_new_calls(log)
                yield note

    @cached_property
    def _branches(self) -> list[str]:
        patterns = f"refs/heads/{_BRANCH}", f"refs/remotes/*/{_BRANCH}"
        return self._store.git.text("for-each-ref", "--format=%(objectname)", *patterns).split()

    def _find(self, name: str) -> str:
        own = self._store.repository.resolve(f"refs/entire/checkpoints/{name[-2:]}/{name}")
        if own:
            return self._store.tree_of(own)
        for branch in self._branches:
            entry = self._store.entry(branch, f"{name[:2]}/{name[2:]}")
            if entry and entry.mode == DIRECTORY:
                return entry.object_id
        raise BadNote(f"is not in this clone ({_FETCH})")

    def _read(self, chunks: tuple[str, ...]) -> Log:
        """Commits in a row often share a log, and a log can be large: keep the latest."""
        if not self._latest or self._latest[0] != chunks:
            folder = self._store.directory / "entire"
            folder.mkdir(exist_ok=True)
            try:
                with (folder / _LOG).open("wb") as file:
                    for chunk in map(self._store.read, chunks):
                        file.writelines((chunk, b"" if chunk.endswith(b"\n") else b"\n"))
                self._latest = chunks, read_log(folder / _LOG)
            finally:
                shutil.rmtree(folder)
        return self._latest[1]

    def _count_new_calls(self, log: Log) -> tuple[int, int, int]:
        """Each checkpoint holds its session from the start."""
        calls = [e for e in log.events if isinstance(e, EditCall | ShellCall)]
        new = [call for call in calls if not call.id or call.id not in self._counted]
        self._counted.update(call.id for call in new)
        edits = [call.ok for call in new if isinstance(call, EditCall)]
        return edits.count(True), edits.count(False), len(new) - len(edits)


def _as_note(aligned: Trajectory) -> Note:
    files = {
        path: NotedFile("", by.added, by.deleted, by.last_step)
        for path, by in aligned.authorship.items()
    }
    note = Note("entire", files=files)
    if owners := {step for file in files.values() for step in file.steps}:
        # The step before the first says how the tests failed. The others are other commits'.
        kept = range(max(min(owners) - 1, 0), max(owners) + 1)
        note.steps = [NotedStep(aligned.steps[n].title, runs=aligned.steps[n].runs) for n in kept]
        if min(owners) == 0 and aligned.first_runs:
            note.steps.insert(0, NotedStep(runs=aligned.first_runs))
            kept = range(-1, kept.stop)
        for file in files.values():
            file.renumber({n: n - kept.start for n in kept})
        note.commands = [check.command for check in reversed(aligned.checks)]
        note.scripts = aligned.deleted_scripts
    return note
