"""What is known of one commit's making, and its form as a git note. See docs/checkpoints.md."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from git_trim.git.changes import MAX_CHANGED_LINES
from git_trim.report.wording import line_ranges
from git_trim.trajectory.model import CheckRun

VERSION = 1
MAX_NOTE_BYTES = 16 << 20
_MAX_STEPS = 10_000
_MAX_COMMAND_LENGTH = 10_000
_RANGE = re.compile(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?")
_Value = TypeVar("_Value")


class BadNote(ValueError):
    """Completes the sentence "The note ..."."""


@dataclass
class NotedStep:
    title: str = ""
    id: str = ""  # Equal in the notes of two commits that one step went into.
    by_person: bool = False
    runs: list[CheckRun] = field(default_factory=list)
    snapshot: str | None = None  # Known only where the checkpoint is; never in a stored note.


@dataclass
class NotedFile:
    """Steps count from 0 within the note, and lines from 0."""

    blob: str = ""  # The version that `added` speaks of, if the note says.
    added: dict[int, int] = field(default_factory=dict)  # By line in the commit.
    deleted: dict[int, int] = field(default_factory=dict)  # By line in its first parent.
    last_step: int | None = None

    @property
    def steps(self) -> set[int]:
        steps = {*self.added.values(), *self.deleted.values(), self.last_step}
        return {step for step in steps if step is not None}

    def renumber(self, numbers: Mapping[int, int]) -> None:
        self.added = {line: numbers[step] for line, step in self.added.items()}
        self.deleted = {line: numbers[step] for line, step in self.deleted.items()}
        if self.last_step is not None:
            self.last_step = numbers[self.last_step]


@dataclass
class Note:
    format: str
    steps: list[NotedStep] = field(default_factory=list)
    files: dict[str, NotedFile] = field(default_factory=dict)
    scripts: dict[str, bytes] = field(default_factory=dict)  # Written, but not in the commit.
    commands: list[str] = field(default_factory=list)  # Checks that belong to no step.
    rest_by_person: bool = False  # The added lines that `files` leaves out are a person's.
    counts: tuple[int, int, int] | None = None  # Edits, failed edits and commands, if it has calls.


class LineRanges:
    """Reads "1-4,9". One allowance for a whole note keeps a short text from naming billions."""

    def __init__(self) -> None:
        self._allowance = 2 * MAX_CHANGED_LINES

    def read(self, text: str) -> list[int]:
        lines: list[int] = []
        for part in filter(None, text.split(",")):
            match = _RANGE.fullmatch(part.strip())
            if not match or int(match[2] or match[1]) < int(match[1]):
                raise BadNote("has a line range that is not of the form 1-4,9")
            span = range(int(match[1]) - 1, int(match[2] or match[1]))
            self._allowance -= len(span)
            if self._allowance < 0:
                raise BadNote("names too many lines")
            lines += span
        return lines


def member(table: object, key: str, kind: type[_Value]) -> _Value:
    """A JSON object's member; the empty value of its kind if it is absent or null."""
    if not isinstance(table, dict):
        raise BadNote(f"has no object where '{key}' belongs")
    value = table.get(key)
    if value is None:
        return kind()
    if type(value) is not kind:
        raise BadNote(f"has a value of the wrong type for '{key}'")
    return value


def json_documents(text: str) -> list[object]:
    """Git joins the notes of commits that are squashed, so there may be several."""
    documents, decoder, position = [], json.JSONDecoder(), 0
    content = re.compile(r"\S")
    try:
        while start := content.search(text, position):
            document, position = decoder.raw_decode(text, start.start())
            documents.append(document)
    except (ValueError, RecursionError):
        raise BadNote("is not valid JSON") from None
    return documents


def parse_notes(data: bytes) -> list[Note]:
    ranges = LineRanges()
    return [_parse(one, ranges) for one in json_documents(data.decode("utf-8-sig", "replace"))]


def _parse(document: object, ranges: LineRanges) -> Note:
    version = member(document, "version", int)
    if version != VERSION:
        raise BadNote(f"has version {version}, and this release reads {VERSION}")
    steps = member(document, "steps", list)
    if len(steps) > _MAX_STEPS:
        raise BadNote(f"has more than {_MAX_STEPS:,} steps")
    note = Note("notes")
    for number, step in enumerate(steps):
        runs = [_parse_run(run) for run in member(step, "runs", list)]
        title, step_id, by = (member(step, key, str) for key in ("title", "id", "by"))
        note.steps.append(NotedStep(title, step_id, by == "person", runs))
        for path, lines in member(step, "files", dict).items():
            file = note.files.setdefault(path, NotedFile())
            file.added |= dict.fromkeys(ranges.read(member(lines, "added", str)), number)
            file.deleted |= dict.fromkeys(ranges.read(member(lines, "deleted", str)), number)
            file.last_step = number
    blobs, scripts = member(document, "blobs", dict), member(document, "scripts", dict)
    for path, file in note.files.items():
        file.blob = member(blobs, path, str)
    for path in scripts:
        note.scripts[path] = member(scripts, path, str).encode(errors="replace")
    return note


def fits_a_shell(command: str) -> bool:
    return len(command) <= _MAX_COMMAND_LENGTH and not re.search("[\0\ud800-\udfff]", command)


def _parse_run(run: Any) -> CheckRun:
    command = member(run, "command", str)
    if not fits_a_shell(command):
        raise BadNote("has a command that no shell would take")
    passed = None if run.get("passed") is None else member(run, "passed", bool)
    return CheckRun(command, passed, member(run, "failure", str))


def write_note(note: Note) -> bytes:
    steps = [
        _present(
            id=step.id,
            title=step.title,
            by="person" if step.by_person else "",
            files=files,
            runs=[_run_document(run) for run in step.runs],
        )
        for step, files in zip(note.steps, _files_by_step(note), strict=True)
    ]
    document = _present(
        version=VERSION,
        steps=steps,
        blobs={path: file.blob for path, file in sorted(note.files.items()) if file.blob},
        scripts={path: text.decode(errors="replace") for path, text in note.scripts.items()},
    )
    return json.dumps(document, indent=1).encode() + b"\n"


def _files_by_step(note: Note) -> list[dict[str, dict[str, str]]]:
    files: list[dict[str, dict[str, str]]] = [{} for _ in note.steps]
    for path, file in sorted(note.files.items()):
        for step in file.steps:
            files[step][path] = {}
        for side, steps in (("added", file.added), ("deleted", file.deleted)):
            lines_by_step: dict[int, list[int]] = {}
            for line, step in steps.items():
                lines_by_step.setdefault(step, []).append(line + 1)
            for step, lines in lines_by_step.items():
                files[step][path][side] = ",".join(line_ranges(lines))
    return files


def _run_document(run: CheckRun) -> dict[str, object]:
    return {"passed": run.passed} | _present(command=run.command, failure=run.failure)


def _present(**members: object) -> dict[str, object]:
    return {key: value for key, value in members.items() if value}
