"""What a model is shown: the messages, our findings and the numbered diff, in parts that fit.

This is the only text that leaves the machine, so what must not leave is held back here.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from git_trim.branch import Branch
from git_trim.change.model import CutFile
from git_trim.git.changes import FileChange
from git_trim.plan import Plan
from git_trim.result import Reason
from git_trim.roles import is_lock_file
from git_trim.rules.finding import Finding
from git_trim.rules.protection import GENERATED
from git_trim.secrets import Secrets, is_secret_file

_CONTEXT_LINES = 5
_LONGEST_LINE = 300
_LONGEST_MESSAGE = 500
_SHORTEST_MESSAGE = 72
_MOST_DELETED_LINES = 30  # Of one hunk. They cannot be picked, and only explain what is added.
_MOST_DATA_LINES = 150  # Of a new file that is not code. Its start shows what it is.
_HELD_BACK = (Reason.KEEP, Reason.NOT_THE_AGENTS, Reason.TOO_LARGE)


class Row(NamedTuple):
    """A line of the numbered diff."""

    text: str
    added: range = range(0)  # The added lines that it stands for, from 1.


@dataclass
class Part:
    """One message to the model."""

    message: str = ""
    rows: dict[str, list[Row]] = field(default_factory=dict)  # By path.

    def added_lines(self, path: str) -> list[int]:
        return [line for row in self.rows.get(path, ()) for line in row.added]


@cache
def instructions() -> str:
    return Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")


def write_parts(branch: Branch, plan: Plan, secrets: Secrets, max_chars: int) -> list[Part]:
    """Each message has at most `max_chars` characters. There is none if nothing may be picked."""
    diffs = {}
    for file in plan.change.files:
        if _may_be_sent(file, plan):
            diffs[file.change.path] = _rows(file, secrets)
    share = max_chars // 12  # For each of the three sections before the diff.
    parts = _pack(diffs, max_chars - 3 * share)
    commits = _section("Commit messages, oldest first", _messages(branch, secrets, share), share)
    added = sum(len(hunk.new) for change in branch.changes for hunk in change.hunks)
    files = _section(f"Changed files ({added} added lines)", map(_summary, branch.changes), share)
    for part in parts:
        hints = _section("Hints", map(secrets.mask, _hints(plan.findings, part)), share)
        diff = "".join(_heading(path) + _joined(rows) for path, rows in part.rows.items())
        part.message = commits + files + hints + diff
    return parts


def _may_be_sent(file: CutFile, plan: Plan) -> bool:
    """Lock files and generated ones are left out as they are long, and say little."""
    path = file.change.path
    if is_secret_file(path) or is_lock_file(path):
        return False
    if not any(hunk.new for hunk in file.change.hunks):
        return False
    for piece in file.pieces:
        protection = plan.protected.get(piece)
        if protection is GENERATED:
            return False
        if protection is None or protection.reason not in _HELD_BACK:
            return True
    return False


def _rows(file: CutFile, secrets: Secrets) -> list[Row]:
    change = file.change
    old, new = _masked(change.old_lines, secrets), _masked(change.new_lines, secrets)
    rows: list[Row] = []
    shown = 0  # The lines of the tip before this one are dealt with.
    for hunk in change.hunks:
        if rows:
            end = min(shown + _CONTEXT_LINES, hunk.new.start)
            rows += _unchanged(new, range(shown, end))
            shown = end
        start = max(shown, hunk.new.start - _CONTEXT_LINES)
        if start > shown:
            rows.append(Row("..."))
        rows += _unchanged(new, range(start, hunk.new.start))
        for line in hunk.old[:_MOST_DELETED_LINES]:
            rows.append(Row(f"- {_one_line(old[line])}"))
        if len(hunk.old) > _MOST_DELETED_LINES:
            rows.append(Row(f"- [and {len(hunk.old) - _MOST_DELETED_LINES} more lines]"))
        rows += _added(file, new, hunk.new)
        shown = hunk.new.stop
    end = min(shown + _CONTEXT_LINES, len(change.new_lines))
    return rows + _unchanged(new, range(shown, end))


def _unchanged(text: list[str], lines: range) -> list[Row]:
    return [Row(f"{line + 1}  {_one_line(text[line])}") for line in lines]


def _added(file: CutFile, text: list[str], lines: range) -> list[Row]:
    shown = lines
    if file.new is None and file.change.old is None:
        shown = lines[:_MOST_DATA_LINES]
    rows = []
    for line in shown:
        rows.append(Row(f"{line + 1}+ {_one_line(text[line])}", range(line + 1, line + 2)))
    if shown != lines:
        rest = range(shown.stop + 1, lines.stop + 1)
        rows.append(Row(f"[added lines {rest[0]} to {rest[-1]} are not shown]", rest))
    return rows


def _masked(lines: list[bytes], secrets: Secrets) -> list[str]:
    """The whole file is masked before it is cut, as half of a key is not known for one."""
    return secrets.mask(b"".join(lines).decode("utf-8-sig", "replace")).split("\n")


def _one_line(text: str, longest: int = _LONGEST_LINE) -> str:
    """Line breaks go, so that no text can pass for a heading or a row of ours."""
    line = " ".join(text.rstrip().splitlines())
    if len(line) > longest:
        return line[:longest] + " [...]"
    return line


def _heading(path: str) -> str:
    return f"\n# Diff of {_one_line(path)}\n"


def _joined(rows: Iterable[Row]) -> str:
    return "".join(f"{row.text}\n" for row in rows)


def _pack(diffs: dict[str, list[Row]], room: int) -> list[Part]:
    """A file is split only if it is too long for a part of its own."""
    parts: list[Part] = []
    free = 0
    for path, rows in diffs.items():
        heading = len(_heading(path))
        if free < heading + len(_joined(rows)) <= room:
            free = 0
        for row in rows:
            if free < heading + len(row.text) + 1:
                parts.append(Part())
                free = room
            if path not in parts[-1].rows:
                parts[-1].rows[path] = []
                free -= heading
            parts[-1].rows[path].append(row)
            free -= len(row.text) + 1
    return [part for part in parts if any(map(part.added_lines, part.rows))]


def _section(title: str, entries: Iterable[str], room: int) -> str:
    text = f"# {title}\n"
    ending = "[and more]\n\n"
    for entry in entries:
        line = f"* {_one_line(entry, _LONGEST_MESSAGE)}\n"
        if len(text) + len(line) + len(ending) > room:
            return text + ending
        text += line
    return text + "\n"


def _messages(branch: Branch, secrets: Secrets, room: int) -> list[str]:
    """If they are many, each is shortened, as the last ones say the most."""
    commits = [commit for commit in branch.span.commits if len(commit.parents) < 2]
    longest = max(_SHORTEST_MESSAGE, room // (len(commits) + 1) - 10)
    messages = []
    for commit in commits:
        subject, _, body = secrets.mask(commit.message).strip().partition("\n")
        messages.append(_one_line(" ".join([subject, "|", *body.split()]).rstrip(" |"), longest))
    return messages


def _summary(change: FileChange) -> str:
    if change.new is None:
        return f"{change.path} (deleted)"
    if change.old is None:
        return f"{change.path} (new, {len(change.new_lines)} lines)"
    return change.path


def _hints(findings: Iterable[Finding], part: Part) -> Iterator[str]:
    in_part = {path: set(part.added_lines(path)) for path in part.rows}
    for finding in findings:
        path = finding.pieces[0].path
        lines = [line + 1 for piece in finding.pieces if piece.path == path for line in piece.added]
        if not in_part.get(path, set()).isdisjoint(lines):
            yield f"{path}:{min(lines)}-{max(lines)} {finding.why}"
