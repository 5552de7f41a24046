"""Explaining a commit, or uncommitted work, by this worktree's checkpoints.

Checkpoints are matched to commits by content alone, so amending, squashing, rebasing and
committing in parts need no hook and lose nothing.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from git_trim.errors import TrimError
from git_trim.git.span import Commit
from git_trim.git.store import Entry, Store, hunks, split_lines
from git_trim.trajectory.checkpoints.commands import scripts_named
from git_trim.trajectory.checkpoints.lines import carry_labels
from git_trim.trajectory.checkpoints.note import Note, NotedFile, NotedStep
from git_trim.trajectory.checkpoints.storage import (
    AGENT,
    BEFORE_TEST,
    PERSON,
    UNKNOWN,
    Checkpoint,
)
from git_trim.trajectory.model import CheckRun


@dataclass(eq=False, slots=True)
class _Line:
    writer: int | None


@dataclass(eq=False)
class _Version:
    """One content of a file. Checkpoints go by their place in the history."""

    entry: Entry | None = None
    writer: int | None = None
    lines: list[_Line] = field(default_factory=list)
    deleted_by: dict[_Line, int] = field(default_factory=dict)


class History:
    def __init__(self, store: Store, checkpoints: Sequence[Checkpoint]) -> None:
        self._store, self._checkpoints = store, checkpoints
        self._text = lru_cache(8)(store.text_of)  # Each is diffed twice in a row.
        self._dirty_in: dict[str, set[int]] = {}
        for place, checkpoint in enumerate(checkpoints):
            for path in checkpoint.dirty:
                self._dirty_in.setdefault(path, set()).add(place)
        # A step goes by the place of its first checkpoint.
        self._step_of = [0]
        for place, (before, after) in enumerate(pairwise(checkpoints), 1):
            around_a_test = before.event == BEFORE_TEST and after.command
            joins = around_a_test or before.tree == after.tree
            self._step_of.append(self._step_of[-1] if joins else place)
        self._end_of = dict(zip(self._step_of, checkpoints, strict=False))
        self._versions: dict[str, list[tuple[int, _Version]]] = {}

    def explain(
        self,
        parent: str,
        commit: str,
        written_at: float,
        heads: Collection[str] = (),
        untracked: Collection[str] = (),
    ) -> Note | None:
        """A step keeps its snapshot only if that was taken on top of one of `heads`."""
        files, matched = {}, False
        for path, old, new in self._store.differences(parent, commit):
            if path in self._dirty_in and (path not in untracked or self._is_agents(path, new)):
                file, certain = self._explain_file(path, old, new, written_at)
                if file.last_step is not None:
                    files[path] = file
                    matched |= certain
        if not matched:
            return None
        owners = {step for file in files.values() for step in file.steps}
        note, numbers = Note("checkpoints", files=files), {}
        for place, runs in self._steps_around(owners, written_at).items():
            if place in owners or runs:
                checkpoint, numbers[place] = self._checkpoints[place], len(note.steps)
                end = self._end_of[place]
                snapshot = end.commit if end.head in heads else None
                by_person = checkpoint.by == PERSON
                note.steps.append(
                    NotedStep(
                        checkpoint.title or end.title,
                        checkpoint.commit[:12],
                        by_person,
                        runs,
                        snapshot,
                    )
                )
        for file in files.values():
            file.renumber(numbers)
        note.scripts = self._scripts(note, commit, max(numbers))
        return note

    def _explain_file(
        self, path: str, old: Entry | None, new: Entry | None, written_at: float
    ) -> tuple[NotedFile, bool]:
        """The file's steps, and whether more speaks for them than a blank line or a brace."""
        timeline = self._timeline(path)
        old_text, new_text = self._text(old), self._text(new)
        changed = hunks(old_text, new_text)
        added = [line for hunk in changed for line in hunk.new]

        def writers(version: _Version) -> dict[int, int]:
            lines = carry_labels(version.lines, self._text(version.entry), new_text)
            return {n: by for n in added if (one := lines[n]) and (by := one.writer) is not None}

        # With no checkpoint of this very content, it was edited since, or rebased.
        dirty = [(n, version) for n, version in timeline if n in self._dirty_in[path]]
        earlier = [version for n, version in dirty if self._checkpoints[n].time <= written_at]
        exact = [version for _, version in timeline if version.entry == new][-1:]
        nearest = exact or earlier[-1:] + [version for _, version in dirty[-1:]]
        version = max(nearest, key=lambda version: len(writers(version)), default=_Version())
        file = NotedFile(new.object_id if new else "", writers(version))
        if before := next((version for _, version in timeline if version.entry == old), None):
            deleted = ((n, before.lines[n]) for hunk in changed for n in hunk.old)
            file.deleted = {n: version.deleted_by[d] for n, d in deleted if d in version.deleted_by}
        file.last_step = version.writer if exact else None
        file.last_step = max(file.steps, default=None)
        new_lines = split_lines(new_text)
        return file, bool(exact) or any(len(new_lines[n].strip()) > 3 for n in file.added)

    def _timeline(self, path: str) -> list[tuple[int, _Version]]:
        """The file at each checkpoint that may have changed it."""
        if path not in self._versions:
            timeline = self._versions[path] = []
            known: dict[Entry | None, _Version] = {}
            version = _Version()
            for place, entry, writer in self._sightings(path):
                if entry != version.entry:
                    # Content that comes back, as from a stash, keeps the steps that wrote it.
                    version = (entry and known.get(entry)) or self._next(version, entry, writer)
                    known[entry] = version
                timeline.append((place, version))
        return self._versions[path]

    def _sightings(self, path: str) -> Iterable[tuple[int, Entry | None, int | None]]:
        dirty_in = self._dirty_in[path]
        for place in sorted(dirty_in | {n + 1 for n in dirty_in if n + 1 < len(self._checkpoints)}):
            checkpoint = self._checkpoints[place]
            if place - 1 not in dirty_in and checkpoint.head:
                with suppress(TrimError):  # Git may have pruned that commit.
                    yield place - 1, self._store.entry(checkpoint.head, path), None
            # A clean file under a new head is what a commit or a checkout left.
            edited = place in dirty_in or checkpoint.head == self._checkpoints[place - 1].head
            writer = self._step_of[place] if edited and checkpoint.by != UNKNOWN else None
            yield place, self._store.entry(checkpoint.tree, path), writer

    def _next(self, old: _Version, entry: Entry | None, writer: int | None) -> _Version:
        texts = self._text(old.entry), self._text(entry)
        lines = [line or _Line(writer) for line in carry_labels(old.lines, *texts)]
        gone = {} if writer is None else dict.fromkeys(set(old.lines).difference(lines), writer)
        return _Version(entry, writer, lines, old.deleted_by | gone)

    def _is_agents(self, path: str, now: Entry | None) -> bool:
        """Whether an agent was seen to make this untracked file, and nobody else to touch it."""
        previous = None
        for place, version in self._timeline(path):
            if version.entry and version.entry != previous:
                by_agent = place >= 0 and self._checkpoints[place].by == AGENT
                if not by_agent or (previous is None and not self._is_made_in(place, path)):
                    return False
            previous = version.entry
        return previous == now

    def _is_made_in(self, place: int, path: str) -> bool:
        """A file also appears when it is moved, shrinks, or stops being ignored."""
        before, after = self._checkpoints[place - 1], self._checkpoints[place]
        if place == 0 or after.first or after.tree == before.tree:
            return False
        if any(path == p or (p.endswith("/") and path.startswith(p)) for p in before.left_out):
            return False
        differences = self._store.differences(before.tree, after.tree)
        entry = self._store.entry(after.tree, path)
        for other, old, new in differences:
            folder, name = posixpath.split(other)
            rules_changed = name == ".gitignore" and path.startswith(folder) and old is not None
            if rules_changed or (new is None and old == entry):
                return False
        return any(other == path and old is None for other, old, _ in differences)

    def _steps_around(self, owners: set[int], written_at: float) -> dict[int, list[CheckRun]]:
        """Attempts that left no line count too: their runs say what failed before."""
        checkpoints, first, last = self._checkpoints, min(owners), max(owners)

        def continues(place: int) -> bool:
            return checkpoints[place].head == checkpoints[place - 1].head

        while first > 0 and checkpoints[first].dirty and continues(first):
            first = self._step_of[first - 1]
        while last + 1 < len(checkpoints) and (
            self._step_of[last + 1] == self._step_of[last]
            or (continues(last + 1) and checkpoints[last + 1].time <= written_at)
        ):
            last += 1
        runs: dict[int, dict[str, CheckRun]] = {}
        for place in range(first, last + 1):
            latest, one = runs.setdefault(self._step_of[place], {}), checkpoints[place]
            if one.command:
                latest[one.command] = CheckRun(one.command, one.passed, one.failure)
        return {step: list(latest.values()) for step, latest in runs.items()}

    def _scripts(self, note: Note, commit: str, last_step: int) -> dict[str, bytes]:
        """The agent's files that its commands name and the commit lacks, as they last stood."""
        commands = "\n".join(run.command for step in note.steps for run in step.runs)
        scripts = {}
        for path in scripts_named(commands, self._dirty_in):
            if not self._store.entry(commit, path):
                timeline = self._timeline(path)
                entries = [v.entry for n, v in timeline if v.entry and n <= last_step]
                if entries and self._is_agents(path, timeline[-1][1].entry):
                    scripts[path] = self._text(entries[-1])
        return scripts


def written_at(commit: Commit) -> float:
    """The author's time, which a rebase keeps."""
    seconds = commit.author_date.partition(" ")[0]
    return int(seconds) if seconds.isdecimal() else 0
