"""Gathering the notes on each commit, from wherever they are kept."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from git_trim.errors import TrimError
from git_trim.git.span import Commit, Source, Span
from git_trim.git.store import Store
from git_trim.trajectory.checkpoints import ENTIRE_TRAILER, GIT_AI, MEMENTO, OURS
from git_trim.trajectory.checkpoints.git_ai import parse_git_ai
from git_trim.trajectory.checkpoints.history import History, written_at
from git_trim.trajectory.checkpoints.note import MAX_NOTE_BYTES, BadNote, Note, parse_notes
from git_trim.trajectory.checkpoints.notes_ref import list_notes
from git_trim.trajectory.checkpoints.storage import NAMESPACE, read_checkpoints

_ENTIRE_LINK = re.compile(
    rf"^ *{ENTIRE_TRAILER} *([0-9a-f]{{12}}|[0-9A-Z]{{26}})\s*$", re.MULTILINE
)
_MEMENTO_MARKS = (b"<!-- git-memento-", b"# Git Memento Session")


class Sources:
    def __init__(self, store: Store, span: Span, refs: Collection[str]) -> None:
        self._store, self._span, self._refs = store, span, refs
        #: For each commit and then for the uncommitted work, the most exact note first.
        self.notes: list[list[Note]] = [[] for _ in range(len(span.commits) + 1)]
        self.remarks: list[str] = []
        with self._passing_over("A checkpoint"):
            self._read_checkpoints()
        self._read_notes(OURS, parse_notes)
        self._read_entire()
        self._read_notes(GIT_AI, parse_git_ai)
        self._read_notes(MEMENTO, self._decline_memento)

    def _commits(self) -> Iterator[tuple[Commit, list[Note]]]:
        pairs = zip(self._span.commits, self.notes, strict=False)
        return ((commit, notes) for commit, notes in pairs if len(commit.parents) == 1)

    def _read_checkpoints(self) -> None:
        span, refs = self._span, [ref for ref in self._refs if ref.startswith(NAMESPACE)]
        if not refs:
            return
        history = History(self._store, read_checkpoints(self._store.git, *refs))
        heads = {span.base, *(commit.id for commit in span.commits)}
        for commit, notes in self._commits():
            if note := history.explain(commit.parents[0], commit.id, written_at(commit), heads):
                notes.append(note)
        if span.source is not Source.COMMITS and (
            note := history.explain(span.last_commit, span.head, math.inf, heads, span.untracked)
        ):
            self.notes[-1].append(note)

    def _read_notes(self, ref: str, parse: Callable[[bytes], list[Note]]) -> None:
        blobs: dict[str, str] = {}
        with self._passing_over(ref):
            blobs = list_notes(self._store.git, ref if ref in self._refs else None)
        for commit, notes in self._commits():
            if blob := blobs.get(commit.id):
                with self._passing_over(f"The note on {commit.id[:8]} in {ref}"):
                    if self._store.size(blob) <= MAX_NOTE_BYTES:
                        notes += parse(self._store.read(blob))
                    elif ref != MEMENTO:
                        raise BadNote(f"is over {MAX_NOTE_BYTES >> 20} MiB")

    def _read_entire(self) -> None:
        entire = None
        for commit, notes in self._commits():
            for name in dict.fromkeys(_ENTIRE_LINK.findall(commit.message)):
                from git_trim.trajectory.checkpoints.entire import (
                    Entire,  # It loads the log readers.
                )

                entire = entire or Entire(self._store)
                with self._passing_over(f"Entire's checkpoint {name}"):
                    notes += entire.explain(commit, name)

    def _decline_memento(self, data: bytes) -> list[Note]:
        if data.lstrip().startswith(_MEMENTO_MARKS):
            self.remarks.append(
                "git-memento's notes hold no edits or test runs, so they were not used. "
                "Give the agent's own log with --log."
            )
        return []

    @contextmanager
    def _passing_over(self, subject: str) -> Iterator[None]:
        try:
            yield
        except BadNote as error:
            self.remarks.append(f"{subject} {error}, so it was passed over.")
        except TrimError:
            self.remarks.append(f"{subject} cannot be read, so it was passed over.")
