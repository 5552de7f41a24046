"""Gathering the notes on each commit, from wherever they are kept."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from git_trim.errors import TrimError
from git_trim.git.span import Commit, Source, Span
from git_trim.git.store import Store
from git_trim.trajectory.checkpoints.git_ai import parse_git_ai
from git_trim.trajectory.checkpoints.history import History, written_at
from git_trim.trajectory.checkpoints.note import MAX_NOTE_BYTES, BadNote, Note, parse_notes
from git_trim.trajectory.checkpoints.refs import list_notes
from git_trim.trajectory.checkpoints.storage import (
    ENTIRE_TRAILER,
    GIT_AI_NOTES,
    NAMESPACE,
    OUR_NOTES,
    read_checkpoints,
)

_ENTIRE_LINK = re.compile(
    rf"^ *{ENTIRE_TRAILER} *([0-9a-f]{{12}}|[0-9A-Z]{{26}})\s*$", re.MULTILINE
)


class Sources:
    def __init__(self, store: Store, span: Span, refs: Collection[str]) -> None:
        self._store, self._span, self._refs = store, span, refs
        #: For each commit and then for the uncommitted work, the most exact note first.
        self.notes: list[list[Note]] = [[] for _ in range(len(span.commits) + 1)]
        self.remarks: list[str] = []
        with self._passing_over("A checkpoint"):
            self._read_checkpoints()
        self._read_notes(OUR_NOTES, parse_notes)
        self._read_entire()
        self._read_notes(GIT_AI_NOTES, parse_git_ai)

    def _commits(self) -> Iterator[tuple[Commit, list[Note]]]:
        for commit, notes in zip(self._span.commits, self.notes, strict=False):
            if len(commit.parents) == 1:
                yield commit, notes

    def _read_checkpoints(self) -> None:
        span = self._span
        refs = [ref for ref in self._refs if ref.startswith(NAMESPACE)]
        if not refs:
            return
        history = History(self._store, read_checkpoints(self._store.git, *refs))
        heads = {span.base, *(commit.id for commit in span.commits)}
        for commit, notes in self._commits():
            note = history.explain(commit.parents[0], commit.id, written_at(commit), heads)
            if note:
                notes.append(note)
        if span.source is not Source.COMMITS:
            note = history.explain(span.last_commit, span.head, math.inf, heads, span.untracked)
            if note:
                self.notes[-1].append(note)

    def _read_notes(self, ref: str, parse: Callable[[bytes], list[Note]]) -> None:
        blobs: dict[str, str] = {}
        if ref in self._refs:
            with self._passing_over(ref):
                blobs = list_notes(self._store.git, ref)
        for commit, notes in self._commits():
            if commit.id in blobs:
                with self._passing_over(f"The note on {commit.id[:8]} in {ref}"):
                    if self._store.size(blobs[commit.id]) > MAX_NOTE_BYTES:
                        raise BadNote(f"is over {MAX_NOTE_BYTES >> 20} MiB")
                    notes += parse(self._store.read(blobs[commit.id]))

    def _read_entire(self) -> None:
        if not any(ENTIRE_TRAILER in commit.message for commit in self._span.commits):
            return
        from git_trim.trajectory.checkpoints.entire import Entire  # It loads the log readers.

        entire = Entire(self._store)
        for commit, notes in self._commits():
            for name in dict.fromkeys(_ENTIRE_LINK.findall(commit.message)):
                with self._passing_over(f"Entire's checkpoint {name}"):
                    notes += entire.explain(commit, name)

    @contextmanager
    def _passing_over(self, what: str) -> Iterator[None]:
        try:
            yield
        except BadNote as error:
            self.remarks.append(f"{what} {error}, so it was passed over.")
        except TrimError:
            self.remarks.append(f"{what} cannot be read, so it was passed over.")
