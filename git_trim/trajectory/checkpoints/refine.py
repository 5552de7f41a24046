"""Splitting each commit's step by the notes on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from git_trim.git.changes import FileChange
from git_trim.git.span import Source, Span
from git_trim.git.store import Entry, Store, count_lines
from git_trim.report.wording import first_few, shorten, visible
from git_trim.trajectory.authors import is_aider_users_own, is_aiders
from git_trim.trajectory.checkpoints.commands import choose_checks
from git_trim.trajectory.checkpoints.lines import carry_labels
from git_trim.trajectory.checkpoints.note import Note, NotedFile, NotedStep
from git_trim.trajectory.checkpoints.sources import Sources
from git_trim.trajectory.model import Authorship, Step, Trajectory

_TITLE_WIDTH = 100
_MOST_REMARKS = 5
# A file that a command names is put back, so a stranger's pytest.py would be `python -m pytest`.
_SCRIPT_NAME = re.compile(
    r"(?:^|/)(?:(?:repro|(?:test|check|verify|debug)_)[\w-]*|[\w-]+[_.]test)\.\w+$"
)


@dataclass
class _Share:
    """The changed lines of one file that one commit is the last to have touched."""

    change: FileChange
    added: list[int] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    is_last: bool = False


@dataclass(frozen=True)
class _Work:
    """A commit, or the uncommitted work."""

    parent: str
    commit: str
    own_step: Step | None
    notes: list[Note]
    by_person: bool


def refine(
    store: Store, span: Span, changes: Sequence[FileChange], by_commit: Trajectory, refs: list[str]
) -> Trajectory:
    sources = Sources(store, span, refs)
    remarks = list(dict.fromkeys(sources.remarks))
    by_commit.remarks += remarks[:_MOST_REMARKS]
    notes = [note for group in sources.notes for note in group]
    aider_is_at_work = any(map(is_aiders, span.commits))
    works = [
        _Work(
            (*commit.parents, span.base)[0],
            commit.id,
            step,
            group,
            is_aider_users_own(commit, aider_is_at_work and not group),
        )
        for commit, step, group in zip(span.commits, by_commit.steps, sources.notes, strict=False)
    ]
    if not (notes or aider_is_at_work or any(work.by_person for work in works)):
        return by_commit
    if span.source is not Source.COMMITS:
        works.append(_Work(span.last_commit, span.head, None, sources.notes[-1], False))
    builder = _Builder(store, by_commit, notes[0].format if notes else "aider")
    for work, shares in zip(works, _shares(changes, by_commit, len(span.commits)), strict=False):
        builder.add(work, shares)
    return builder.finish(span, notes)


def _shares(
    changes: Sequence[FileChange], by_commit: Trajectory, commits: int
) -> list[list[_Share]]:
    """For each commit, and then for what no commit wrote."""
    shares: list[list[_Share]] = [[] for _ in range(commits + 1)]
    for change in changes:
        by = by_commit.authorship[change.path]
        own = {n: _Share(change) for n in {*by.added.values(), *by.deleted.values(), commits}}
        own[commits].is_last = True
        if by.last_step is not None:
            own.setdefault(by.last_step, _Share(change)).is_last = True
        for hunk in change.hunks:
            for line in hunk.new:
                own[by.added.get(line, commits)].added.append(line)
            for line in hunk.old:
                own[by.deleted.get(line, commits)].deleted.append(line)
        for number, share in own.items():
            shares[number].append(share)
    return shares


class _Builder:
    def __init__(self, store: Store, by_commit: Trajectory, format_name: str) -> None:
        self._store, self._by_commit = store, by_commit
        self._result = Trajectory(format_name, [], remarks=by_commit.remarks)
        self._result.authorship = {
            path: Authorship(
                replacements=by.replacements,
                others_added=set(by.others_added),
                others_deleted=set(by.others_deleted),
            )
            for path, by in by_commit.authorship.items()
        }
        self._placed: dict[str, int] = {}  # By NotedStep.id.

    def add(self, work: _Work, shares: list[_Share]) -> None:
        places = [list(self._place(note)) for note in work.notes]
        own = None
        if work.own_step:
            own = len(self._result.steps)
            self._result.steps.append(work.own_step)
        for share in shares:
            self._attribute(work, share, places, own)

    def _place(self, note: Note) -> Iterator[int]:
        """Add the note's steps that are new, and give every step's number."""
        steps = self._result.steps
        for noted, paths in zip(note.steps, _paths_by_step(note), strict=True):
            number = self._placed.get(noted.id, len(steps))
            if number == len(steps):
                title = shorten(visible(noted.title or _title(noted, paths)), _TITLE_WIDTH)
                steps.append(
                    Step(title, "", noted.snapshot, [], list(noted.runs), not noted.by_person)
                )
                if noted.id:
                    self._placed[noted.id] = number
            known = (path for path in paths if path in self._result.authorship)
            steps[number].paths = sorted({*steps[number].paths, *known})
            yield number

    def _attribute(
        self, work: _Work, share: _Share, places: list[list[int]], own: int | None
    ) -> None:
        change, by = share.change, self._result.authorship[share.change.path]
        path, entry = self._locate(work.commit, change.path, change.old_path)
        # A note that was copied to a rewritten commit may speak of another version.
        accounts = [
            (note, file, numbers)
            for note, numbers in zip(work.notes, places, strict=True)
            if (file := note.files.get(path)) and file.blob in ("", entry and entry.object_id)
        ]
        rest_by_person = work.by_person or any(note.rest_by_person for note in work.notes)

        def owner(claims: Iterable[tuple[Note, int | None, list[int]]]) -> tuple[int | None, bool]:
            made = [(note.steps[n], numbers[n]) for note, n, numbers in claims if n is not None]
            if not made:
                return own, rest_by_person
            return made[0][1], work.by_person or any(step.by_person for step, _ in made)

        if share.added:
            lines = self._lines_in(entry, change.new_lines, bool(accounts))
            for line in share.added:
                step, by_person = owner((n, f.added.get(lines[line]), p) for n, f, p in accounts)
                _assign(by.added, by.others_added, line, step, by_person)
        if share.deleted:
            old_entry = self._locate(work.parent, change.old_path, change.path)[1]
            lines = self._lines_in(old_entry, change.old_lines, bool(accounts))
            # Whoever attests only added lines says nothing of deletions in an agent's file.
            rest_by_person &= work.by_person or not any(_has_agent(n, f) for n, f, _ in accounts)
            for line in share.deleted:
                step, by_person = owner((n, f.deleted.get(lines[line]), p) for n, f, p in accounts)
                _assign(by.deleted, by.others_deleted, line, step, by_person)
        if share.is_last:
            last = owner((note, file.last_step, numbers) for note, file, numbers in accounts)[0]
            steps = [last, by.last_step, *by.added.values(), *by.deleted.values()]
            by.last_step = max((step for step in steps if step is not None), default=None)

    def _locate(self, commit: str, path: str, other_path: str) -> tuple[str, Entry | None]:
        """A renamed file has one of its two names."""
        if entry := self._store.entry(commit, path):
            return path, entry
        return other_path, self._store.entry(commit, other_path)

    def _lines_in(self, entry: Entry | None, lines: list[bytes], wanted: bool) -> Sequence[int]:
        """For each of `lines`, its number in another version, or -1."""
        if not wanted:
            return range(len(lines))
        text = self._store.text_of(entry)
        carried = carry_labels(range(count_lines(text)), text, b"".join(lines))
        return [-1 if number is None else number for number in carried]

    def finish(self, span: Span, notes: list[Note]) -> Trajectory:
        result = self._result
        scripts = {
            path: text
            for note in notes
            for path, text in note.scripts.items()
            if (note.format == "checkpoints" or _SCRIPT_NAME.search(path))
            and self._store.is_vacant(span.head, path)
        }
        result.deleted_scripts = scripts | self._by_commit.deleted_scripts
        # A checkpoint's scripts were made in this worktree; a note's come from anyone.
        foreign = {path for n in notes if n.format != "checkpoints" for path in n.scripts}
        runs = [run for step in result.steps for run in step.runs]
        commands = [command for note in notes for command in note.commands]
        result.checks = choose_checks(commands, runs, foreign & scripts.keys())
        if counted := [note.counts for note in notes if note.counts]:
            result.edits, result.failed_edits, result.commands = map(
                sum, zip(*counted, strict=True)
            )
        else:
            own_steps = set(map(id, self._by_commit.steps))
            noted = sum(len(step.paths) for step in result.steps if id(step) not in own_steps)
            result.edits, result.commands = max(noted, self._by_commit.edits), len(runs)
        return result


def _assign(
    steps: dict[int, int], others: set[int], line: int, step: int | None, by_person: bool
) -> None:
    if step is not None:
        steps[line] = step
    if by_person:
        others.add(line)


def _has_agent(note: Note, file: NotedFile) -> bool:
    return any(not note.steps[step].by_person for step in file.steps)


def _paths_by_step(note: Note) -> list[list[str]]:
    paths: list[list[str]] = [[] for _ in note.steps]
    for path, file in sorted(note.files.items()):
        for step in file.steps:
            paths[step].append(path)
    return paths


def _title(step: NotedStep, paths: list[str]) -> str:
    if not paths:
        return "Run the tests" if step.runs else "Checkpoint"
    return f"Edit {first_few(paths)}" + (" by hand" if step.by_person else "")
