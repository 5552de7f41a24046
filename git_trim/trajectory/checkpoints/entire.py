"""Entire's checkpoints: a commit's trailer leads to the agent's own log."""

from __future__ import annotations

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
        for chunks in self._logs_in(tree):
            log = self._read(chunks)
            note = _as_note(align(log, self._store, span, changes))
            note.counts = self._count_new_calls(log)
            yield note

    def _logs_in(self, tree: str) -> Iterator[tuple[str, ...]]:
        """The blobs of each log. The layout finds them, so no path in the metadata is trusted."""
        folders = [tree]
        for name, entry in self._store.entries(tree).items():
            if name.isdigit() and entry.mode == DIRECTORY:
                folders.append(entry.object_id)
        for folder in folders:
            chunks = tuple(
                entry.object_id
                for name, entry in sorted(self._store.entries(folder).items())
                if entry.is_file and name.startswith(_LOG.encode())
            )
            if chunks:
                yield chunks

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
    note = Note("entire")
    for path, by in aligned.authorship.items():
        note.files[path] = NotedFile("", by.added, by.deleted, by.last_step)
    writers = {step for file in note.files.values() for step in file.steps}
    if not writers:
        return note
    # The runs before the first step say how the tests failed. Other steps are other commits'.
    first, last = min(writers), max(writers)
    for step in aligned.steps[max(first - 1, 0) : last + 1]:
        note.steps.append(NotedStep(step.title, runs=step.runs))
    if first == 0 and aligned.first_runs:
        note.steps.insert(0, NotedStep(runs=aligned.first_runs))
    shift = len(note.steps) - 1 - last
    for file in note.files.values():
        file.renumber({number: number + shift for number in writers})
    note.commands = [check.command for check in reversed(aligned.checks)]
    note.scripts = aligned.deleted_scripts
    return note
