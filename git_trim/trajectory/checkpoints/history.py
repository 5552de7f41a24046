"""Explaining a commit, or uncommitted work, by this worktree's checkpoints.

Checkpoints are matched to commits by content alone, so amending, squashing, rebasing and
committing in parts need no hook and lose nothing. Here a checkpoint goes by its place in the
history, from 0, and a step by the place of its first checkpoint.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from git_trim.errors import TrimError
from git_trim.git.span import Commit
from git_trim.git.store import Entry, Store, hunks, split_lines
from git_trim.trajectory.checkpoints.commands import scripts_named
from git_trim.trajectory.checkpoints.note import Note, NotedFile, NotedStep
from git_trim.trajectory.checkpoints.storage import AGENT, BEFORE_TEST, PERSON, UNKNOWN, Checkpoint
from git_trim.trajectory.lines import Version
from git_trim.trajectory.model import CheckRun

_TRIVIAL_LENGTH = 3  # Of a line, such as "});", that two unrelated changes may well share.


@dataclass(frozen=True)
class _State:
    """A file as one checkpoint has it."""

    place: int
    entry: Entry | None
    version: Version
    writer: int | None  # The step that first gave it this content.


class History:
    def __init__(self, store: Store, checkpoints: Sequence[Checkpoint]) -> None:
        self._store, self._checkpoints = store, checkpoints
        self._dirty_in: dict[str, set[int]] = {}
        for place, checkpoint in enumerate(checkpoints):
            for path in checkpoint.dirty:
                self._dirty_in.setdefault(path, set()).add(place)
        self._step_of = [0]
        for place, (before, after) in enumerate(pairwise(checkpoints), 1):
            are_around_a_test = before.event == BEFORE_TEST and after.command
            if are_around_a_test or before.tree == after.tree:
                self._step_of.append(self._step_of[-1])
            else:
                self._step_of.append(place)
        self._end_of_step = dict(zip(self._step_of, checkpoints, strict=False))
        self._states: dict[str, list[_State]] = {}

    def explain(
        self,
        parent: str,
        commit: str,
        written_at: float,
        heads: Collection[str] = (),
        untracked: Collection[str] = (),
    ) -> Note | None:
        """A step keeps its snapshot only if that was taken on top of one of `heads`."""
        note = Note("checkpoints")
        is_matched = False
        for path, old, new in self._store.differences(parent, commit):
            if path not in self._dirty_in or (path in untracked and not self._is_agents(path, new)):
                continue
            file, is_certain = self._explain_file(path, old, new, written_at)
            if file.last_step is not None:
                note.files[path] = file
                is_matched = is_matched or is_certain
        if not is_matched:
            return None

        writers = {step for file in note.files.values() for step in file.steps}
        numbers = {}
        for step, runs in self._runs_around(writers, written_at).items():
            if step in writers or runs:
                numbers[step] = len(note.steps)
                note.steps.append(self._noted_step(step, runs, heads))
        for file in note.files.values():
            file.renumber(numbers)
        note.scripts = self._scripts(note, commit, max(numbers))
        return note

    def _noted_step(self, step: int, runs: list[CheckRun], heads: Collection[str]) -> NotedStep:
        first, last = self._checkpoints[step], self._end_of_step[step]
        return NotedStep(
            title=first.title or last.title,
            id=first.commit[:12],
            by_person=first.by == PERSON,
            runs=runs,
            snapshot=last.commit if last.head in heads else None,
        )

    def _explain_file(
        self, path: str, old: Entry | None, new: Entry | None, written_at: float
    ) -> tuple[NotedFile, bool]:
        """The file's steps, and whether more speaks for them than a blank line or a brace."""
        text = self._store.text_of(new)
        changed = hunks(self._store.text_of(old), text)
        added = [number for hunk in changed for number in hunk.new]
        state = max(
            self._likely_sources(path, new, written_at),
            key=lambda state: len(_writers(state, text, added)),
        )
        file = NotedFile(new.object_id if new else "", _writers(state, text, added))

        before = next((one for one in self._states_of(path) if one.entry == old), None)
        if before:
            for number in (number for hunk in changed for number in hunk.old):
                step = state.version.deleted_by.get(before.version.lines[number])
                if step is not None:
                    file.deleted[number] = step

        is_exact = state.entry == new
        if is_exact:
            file.last_step = state.writer
        file.last_step = max(file.steps, default=None)
        lines = split_lines(text)
        return file, is_exact or any(len(lines[n].strip()) > _TRIVIAL_LENGTH for n in file.added)

    def _likely_sources(self, path: str, entry: Entry | None, written_at: float) -> list[_State]:
        """The checkpoint with this very content. Failing that, it was edited since, or rebased."""
        states = self._states_of(path)
        exact = [state for state in states if state.entry == entry]
        if exact:
            return exact[-1:]
        dirty = [state for state in states if state.place in self._dirty_in[path]]
        earlier = [state for state in dirty if self._checkpoints[state.place].time <= written_at]
        return earlier[-1:] + dirty[-1:]

    def _states_of(self, path: str) -> list[_State]:
        """The file at each checkpoint that may have changed it."""
        if path in self._states:
            return self._states[path]
        states = self._states[path] = []
        by_content: dict[Entry | None, _State] = {}
        last = _State(-1, None, Version.first(b""), None)
        for place, entry, writer in self._contents(path):
            if entry and entry in by_content:
                last = by_content[entry]  # What comes back, as from a stash, keeps its steps.
            elif entry != last.entry:
                version = last.version.edited(self._store.text_of(entry), writer)
                last = by_content[entry] = _State(place, entry, version, writer)
            states.append(_State(place, entry, last.version, last.writer))
        return states

    def _contents(self, path: str) -> Iterator[tuple[int, Entry | None, int | None]]:
        """Each place where the file is dirty or has just been, its content, and who wrote that."""
        dirty_in = self._dirty_in[path]
        following = {place + 1 for place in dirty_in} - {len(self._checkpoints)}
        for place in sorted(dirty_in | following):
            checkpoint = self._checkpoints[place]
            if place - 1 not in dirty_in and checkpoint.head:
                with suppress(TrimError):  # Git may have pruned that commit.
                    yield place - 1, self._store.entry(checkpoint.head, path), None
            # A clean file under a new head is what a commit or a checkout left.
            was_edited = place in dirty_in or checkpoint.head == self._checkpoints[place - 1].head
            writer = self._step_of[place] if was_edited and checkpoint.by != UNKNOWN else None
            yield place, self._store.entry(checkpoint.tree, path), writer

    def _is_agents(self, path: str, now: Entry | None) -> bool:
        """Whether an agent was seen to make this untracked file, and nobody else to touch it."""
        previous = None
        for state in self._states_of(path):
            if state.entry and state.entry != previous:
                if state.place < 0 or self._checkpoints[state.place].by != AGENT:
                    return False
                if previous is None and not self._is_made_in(state.place, path):
                    return False
            previous = state.entry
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
            ignores_changed = name == ".gitignore" and path.startswith(folder) and old is not None
            was_moved_here = new is None and old == entry
            if ignores_changed or was_moved_here:
                return False
        return any(other == path and old is None for other, old, _ in differences)

    def _runs_around(self, writers: set[int], written_at: float) -> dict[int, list[CheckRun]]:
        """By step. Attempts that left no line count too: their runs say what failed before."""
        checkpoints = self._checkpoints
        first, last = min(writers), max(writers)
        while first > 0 and checkpoints[first].dirty and self._keeps_head(first):
            first = self._step_of[first - 1]
        for place in range(last + 1, len(checkpoints)):
            is_before_commit = self._keeps_head(place) and checkpoints[place].time <= written_at
            if self._step_of[place] != self._step_of[last] and not is_before_commit:
                break
            last = place

        latest: dict[int, dict[str, CheckRun]] = {}
        for place in range(first, last + 1):
            runs, one = latest.setdefault(self._step_of[place], {}), checkpoints[place]
            if one.command:
                runs[one.command] = CheckRun(one.command, one.passed, one.failure)
        return {step: list(runs.values()) for step, runs in latest.items()}

    def _keeps_head(self, place: int) -> bool:
        return self._checkpoints[place].head == self._checkpoints[place - 1].head

    def _scripts(self, note: Note, commit: str, last_step: int) -> dict[str, bytes]:
        """The agent's files that its commands name and the commit lacks, as they last stood."""
        commands = "\n".join(run.command for step in note.steps for run in step.runs)
        scripts = {}
        for path in scripts_named(commands, self._dirty_in):
            if self._store.entry(commit, path):
                continue
            states = self._states_of(path)
            present = [state for state in states if state.entry and state.place <= last_step]
            if present and self._is_agents(path, states[-1].entry):
                scripts[path] = present[-1].version.text
        return scripts


def _writers(state: _State, text: bytes, numbers: list[int]) -> dict[int, int]:
    """The step that wrote each of these lines of `text`, where the checkpoint has the line."""
    lines = state.version.edited(text).lines
    steps = {number: lines[number].step for number in numbers}
    return {number: step for number, step in steps.items() if step is not None}


def written_at(commit: Commit) -> float:
    """The author's time, which a rebase keeps."""
    seconds = commit.author_date.partition(" ")[0]
    return int(seconds) if seconds.isdecimal() else 0
