"""Splitting each commit's step into the steps that its notes tell of.

The commits say which of them last touched each changed line. That commit's notes then say which of
its own steps did. A line that no note claims stays with the commit's step.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from git_trim.git.changes import FileChange
from git_trim.git.span import Source, Span
from git_trim.git.store import Entry, Store
from git_trim.report.wording import first_few, shorten, visible
from git_trim.trajectory.authors import is_aider_users_own, is_aiders
from git_trim.trajectory.checkpoints.commands import choose_checks
from git_trim.trajectory.checkpoints.note import Note, NotedFile, NotedStep
from git_trim.trajectory.checkpoints.sources import Sources
from git_trim.trajectory.lines import numbers_in
from git_trim.trajectory.model import Authorship, Step, Trajectory

_TITLE_WIDTH = 100
_MOST_REMARKS = 5
# A file that a command names is put back, so a stranger's pytest.py would be `python -m pytest`.
_SCRIPT_NAME = re.compile(
    r"(?:^|/)(?:(?:repro|(?:test|check|verify|debug)_)[\w-]*|[\w-]+[_.]test)\.\w+$"
)


@dataclass
class _Lines:
    """The changed lines of one file that one commit was the last to touch."""

    change: FileChange
    added: list[int] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    is_last: bool = False  # No later commit touched the file.


@dataclass
class _Work:
    """A commit, or the uncommitted work."""

    parent: str
    commit: str
    step: Step | None
    notes: list[Note]
    by_person: bool = False
    files: dict[str, _Lines] = field(default_factory=dict)

    def lines_of(self, change: FileChange) -> _Lines:
        if change.path not in self.files:
            self.files[change.path] = _Lines(change)
        return self.files[change.path]


@dataclass(frozen=True)
class _Entry:
    """What one note says of one file."""

    file: NotedFile
    steps: list[NotedStep]
    numbers: list[int]  # Of those steps in the whole trajectory.


def refine(
    store: Store, span: Span, changes: Sequence[FileChange], by_commit: Trajectory, refs: list[str]
) -> Trajectory:
    sources = Sources(store, span, refs)
    by_commit.remarks += list(dict.fromkeys(sources.remarks))[:_MOST_REMARKS]
    notes = [note for group in sources.notes for note in group]
    aider_is_at_work = any(map(is_aiders, span.commits))
    works = []
    for commit, step, own_notes in zip(span.commits, by_commit.steps, sources.notes, strict=False):
        parent = commit.parents[0] if commit.parents else span.base
        by_person = is_aider_users_own(commit, aider_is_at_work and not own_notes)
        works.append(_Work(parent, commit.id, step, own_notes, by_person))
    if not (notes or aider_is_at_work or any(work.by_person for work in works)):
        return by_commit

    uncommitted = _Work(span.last_commit, span.head, None, sources.notes[-1])
    for change in changes:
        _hand_out_lines(change, by_commit.authorship[change.path], [*works, uncommitted])
    if span.source is not Source.COMMITS:
        works.append(uncommitted)
    builder = _Builder(store, by_commit, notes[0].format if notes else "aider")
    for work in works:
        builder.add(work)
    _add_checks(builder.result, by_commit, notes, store, span.head)
    _add_counts(builder.result, by_commit, notes)
    return builder.result


def _hand_out_lines(change: FileChange, authorship: Authorship, works: list[_Work]) -> None:
    """Lines that no commit wrote go to the last of `works`."""
    works[-1].lines_of(change).is_last = True
    if authorship.last_step is not None:
        works[authorship.last_step].lines_of(change).is_last = True
    for hunk in change.hunks:
        for line in hunk.new:
            works[authorship.added.get(line, -1)].lines_of(change).added.append(line)
        for line in hunk.old:
            works[authorship.deleted.get(line, -1)].lines_of(change).deleted.append(line)


class _Builder:
    def __init__(self, store: Store, by_commit: Trajectory, format_name: str) -> None:
        self._store = store
        self._number_by_id: dict[str, int] = {}
        self.result = Trajectory(format_name, [], remarks=by_commit.remarks)
        for path, by in by_commit.authorship.items():
            self.result.authorship[path] = Authorship(
                replacements=by.replacements,
                others_added=set(by.others_added),
                others_deleted=set(by.others_deleted),
            )

    def add(self, work: _Work) -> None:
        numbers = [self._add_steps(note) for note in work.notes]
        own_step = None
        if work.step:
            own_step = len(self.result.steps)
            self.result.steps.append(work.step)
        for lines in work.files.values():
            self._attribute(work, lines, numbers, own_step)

    def _add_steps(self, note: Note) -> list[int]:
        """Each step's number. One that went into an earlier commit too is there already."""
        steps = self.result.steps
        numbers = []
        for noted, paths in zip(note.steps, _paths_by_step(note), strict=True):
            number = self._number_by_id.get(noted.id, len(steps))
            if number == len(steps):
                steps.append(_as_step(noted, paths))
                if noted.id:
                    self._number_by_id[noted.id] = number
            changed = [path for path in paths if path in self.result.authorship]
            steps[number].paths = sorted({*steps[number].paths, *changed})
            numbers.append(number)
        return numbers

    def _attribute(
        self, work: _Work, lines: _Lines, numbers: list[list[int]], own_step: int | None
    ) -> None:
        change = lines.change
        authorship = self.result.authorship[change.path]
        path, new = self._find(work.commit, change.path, change.old_path)
        entries = []
        for note, note_numbers in zip(work.notes, numbers, strict=True):
            file = note.files.get(path)
            # A note that was copied to a rewritten commit may speak of another version.
            if file and (not file.blob or (new and file.blob == new.object_id)):
                entries.append(_Entry(file, note.steps, note_numbers))
        rest_by_person = any(note.rest_by_person for note in work.notes)

        for line, in_commit in self._numbers(lines.added, change.new_lines, new, entries).items():
            step, by_person = _writer(entries, [e.file.added.get(in_commit) for e in entries])
            _set_step(authorship.added, line, step, own_step)
            if work.by_person or by_person or (step is None and rest_by_person):
                authorship.others_added.add(line)

        # Whoever attests only added lines says nothing of deletions in an agent's file.
        rest_by_person = rest_by_person and not any(map(_has_agent, entries))
        old = self._find(work.parent, change.old_path, change.path)[1]
        for line, in_parent in self._numbers(lines.deleted, change.old_lines, old, entries).items():
            step, by_person = _writer(entries, [e.file.deleted.get(in_parent) for e in entries])
            _set_step(authorship.deleted, line, step, own_step)
            if work.by_person or by_person or (step is None and rest_by_person):
                authorship.others_deleted.add(line)

        if lines.is_last:
            last = _writer(entries, [entry.file.last_step for entry in entries])[0]
            steps = [own_step if last is None else last, authorship.last_step]
            steps += [*authorship.added.values(), *authorship.deleted.values()]
            authorship.last_step = max((step for step in steps if step is not None), default=None)

    def _find(self, commit: str, path: str, other_path: str) -> tuple[str, Entry | None]:
        """A renamed file has one of its two names."""
        entry = self._store.entry(commit, path)
        if entry:
            return path, entry
        return other_path, self._store.entry(commit, other_path)

    def _numbers(
        self, wanted: list[int], lines: list[bytes], version: Entry | None, entries: list[_Entry]
    ) -> dict[int, int]:
        """The number of each wanted line in the version that the notes speak of, or -1."""
        numbers = dict.fromkeys(wanted, -1)
        if wanted and entries:
            for line, there in enumerate(numbers_in(self._store.text_of(version), b"".join(lines))):
                if line in numbers and there is not None:
                    numbers[line] = there
        return numbers


def _writer(entries: list[_Entry], claims: list[int | None]) -> tuple[int | None, bool]:
    """The step that the first note claims, and whether any note says that a person made it."""
    made = [(entry, step) for entry, step in zip(entries, claims, strict=True) if step is not None]
    if not made:
        return None, False
    first, first_step = made[0]
    return first.numbers[first_step], any(entry.steps[step].by_person for entry, step in made)


def _set_step(steps: dict[int, int], line: int, noted: int | None, commits: int | None) -> None:
    if noted is not None:
        steps[line] = noted
    elif commits is not None:
        steps[line] = commits


def _has_agent(entry: _Entry) -> bool:
    return any(not entry.steps[step].by_person for step in entry.file.steps)


def _paths_by_step(note: Note) -> list[list[str]]:
    paths: list[list[str]] = [[] for _ in note.steps]
    for path, file in sorted(note.files.items()):
        for step in file.steps:
            paths[step].append(path)
    return paths


def _as_step(noted: NotedStep, paths: list[str]) -> Step:
    if noted.title:
        title = noted.title
    elif paths:
        title = f"Edit {first_few(paths)}" + (" by hand" if noted.by_person else "")
    else:
        title = "Run the tests" if noted.runs else "Checkpoint"
    title = shorten(visible(title), _TITLE_WIDTH)
    return Step(title, commit=noted.snapshot, runs=list(noted.runs), by_agent=not noted.by_person)


def _add_checks(
    result: Trajectory, by_commit: Trajectory, notes: list[Note], store: Store, head: str
) -> None:
    # A checkpoint's scripts were made in this worktree. A note's come from anyone.
    foreign = set()
    for note in notes:
        is_ours = note.format == "checkpoints"
        for path, text in note.scripts.items():
            if (is_ours or _SCRIPT_NAME.search(path)) and store.is_vacant(head, path):
                result.deleted_scripts[path] = text
                if not is_ours:
                    foreign.add(path)
    result.deleted_scripts.update(by_commit.deleted_scripts)
    commands = [command for note in notes for command in note.commands]
    runs = [run for step in result.steps for run in step.runs]
    result.checks = choose_checks(commands, runs, foreign)


def _add_counts(result: Trajectory, by_commit: Trajectory, notes: list[Note]) -> None:
    counts = [note.counts for note in notes if note.counts]
    for edits, failed_edits, commands in counts:
        result.edits += edits
        result.failed_edits += failed_edits
        result.commands += commands
    if not counts:  # Then a file that a step changed counts as one edit.
        noted_edits = sum(len(step.paths) for step in result.steps) - by_commit.edits
        result.edits = max(noted_edits, by_commit.edits)
        result.commands = sum(len(step.runs) for step in result.steps)
