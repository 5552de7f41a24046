"""Findings on the lines, for CI services and editors: SARIF, GitHub's and GitLab's formats.

None of them needs a token. What goes is a warning, and what is suggested or was refused is a note.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import quote

from git_trim import __version__
from git_trim.diffs import FileDiff, read_diff
from git_trim.report.excerpts import BranchLines, Edit, line_edits
from git_trim.report.sections import Entry, by_path, command_with, sections_of
from git_trim.report.wording import headline, line_runs, shorten, visible
from git_trim.result import Result, Status

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MOST_RELATED_PLACES = 50


class _Place(NamedTuple):
    path: str
    first: int  # Lines of the tip.
    last: int


@dataclass(frozen=True)
class _Annotation:
    entry: Entry
    goes: bool
    message: str
    places: list[_Place]
    fingerprint: str  # The same on each push, for as long as the finding is.


def render_github(result: Result) -> str:
    """Workflow commands. GitHub shows ten of each level from one step, so the order matters."""
    lines = []
    for note in sections_of(result).leading_notes:
        lines.append(f"::warning title=git trim::{_command_text(visible(note.text))}")
    for annotation in _annotations(result):
        place = annotation.places[0]
        properties = {
            "file": visible(place.path),
            "line": str(place.first),
            "endLine": str(place.last),
            "title": f"git trim: {visible(annotation.entry.kind)}",
        }
        joined = ",".join(f"{name}={_property_text(value)}" for name, value in properties.items())
        level = "warning" if annotation.goes else "notice"
        lines.append(f"::{level} {joined}::{_command_text(annotation.message)}")
    lines.append(headline(result))
    return "".join(f"{line}\n" for line in lines)


def _command_text(line: str) -> str:
    return line.replace("%", "%25")  # `visible` has left no line break to escape.


def _property_text(line: str) -> str:
    return _command_text(line).replace(":", "%3A").replace(",", "%2C")


def render_gitlab(result: Result) -> str:
    """A Code Quality report."""
    issues = []
    for annotation in _annotations(result):
        place = annotation.places[0]
        lines = {"begin": place.first, "end": place.last}
        issues.append(
            {
                "description": annotation.message,
                "check_name": f"git-trim/{visible(annotation.entry.kind)}",
                "fingerprint": annotation.fingerprint,
                "severity": "minor" if annotation.goes else "info",
                "location": {"path": visible(place.path), "lines": lines},
            }
        )
    return json.dumps(issues) + "\n"


def render_sarif(result: Result) -> str:
    annotations = list(_annotations(result))
    removal = _edits_by_path(read_diff(result.removal_patch))
    kinds = dict.fromkeys(visible(annotation.entry.kind) for annotation in annotations)
    rules = [{"id": kind, "shortDescription": _message(f"git trim: {kind}")} for kind in kinds]
    remarks = [note.text for note in result.notes]
    run = {
        "tool": {"driver": {"name": "git trim", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": result.status in (Status.TRIMMED, Status.CLEAN),
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(visible(text))}
                    for text in (headline(result), *remarks)
                ],
            }
        ],
        "results": [_sarif_result(annotation, removal) for annotation in annotations],
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _sarif_result(annotation: _Annotation, removal: dict[str, list[Edit]]) -> dict[str, Any]:
    first, *others = map(_sarif_location, annotation.places[: _MOST_RELATED_PLACES + 1])
    found: dict[str, Any] = {
        "ruleId": visible(annotation.entry.kind),
        "level": "warning" if annotation.goes else "note",
        "message": _message(annotation.message),
        "locations": [first],
        "partialFingerprints": {"gitTrimFinding/v1": annotation.fingerprint},
    }
    if others:
        found["relatedLocations"] = others
    if annotation.goes:
        edits = _own_edits(annotation.entry, removal)
    else:
        edits = _edits_by_path(read_diff(annotation.entry.patch))
    if edits and all(edits.values()):  # Half of a removal could break the code.
        changes = [_sarif_change(path, own) for path, own in edits.items()]
        found["fixes"] = [{"description": _message("Remove it."), "artifactChanges": changes}]
    return found


def _edits_by_path(files: list[FileDiff]) -> dict[str, list[Edit]]:
    """A file has no edits if the patch changes more of it than lines."""
    return {file.path: line_edits(file) or [] for file in files}


def _own_edits(entry: Entry, removal: dict[str, list[Edit]]) -> dict[str, list[Edit]]:
    """The entry's part of the whole removal. Nothing, if its lines cannot tell that part."""
    if not all(piece.added and not piece.deleted for piece in entry.all_pieces):
        return {}
    own = {}
    for path, pieces in by_path(entry.all_pieces).items():
        lines = {line for piece in pieces for line in piece.added}
        edits = removal.get(path, [])
        own[path] = [e for e in edits if not lines.isdisjoint(range(e.first, e.last + 1))]
    return own


def _sarif_change(path: str, edits: list[Edit]) -> dict[str, Any]:
    replacements = []
    for edit in edits:
        # From the start of one line to the start of another, so that the line breaks go too.
        region = {"startLine": edit.first, "startColumn": 1, "endLine": edit.last + 1}
        inserted = "".join(f"{text}\n" for text in edit.texts)
        replacements.append(
            {"deletedRegion": region | {"endColumn": 1}, "insertedContent": {"text": inserted}}
        )
    return {"artifactLocation": _sarif_file(path), "replacements": replacements}


def _sarif_location(place: _Place) -> dict[str, Any]:
    region = {"startLine": place.first, "endLine": place.last}
    return {"physicalLocation": {"artifactLocation": _sarif_file(place.path), "region": region}}


def _sarif_file(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces mark a placeholder and `[a](b)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _annotations(result: Result) -> Iterator[_Annotation]:
    found = sections_of(result)
    messages = []
    for entry in found.removed:
        messages.append((entry, True, "git trim can remove this."))
    for entry in found.refused:
        messages.append((entry, False, ""))
    for entry in found.suggested:
        take = command_with(result, "--drop", entry.drop)
        messages.append((entry, False, f"To take this suggestion: {take}"))

    branch = BranchLines(result.original_patch)
    seen: Counter[tuple[str, ...]] = Counter()
    for entry, goes, advice in messages:
        if not entry.pieces:
            continue
        first = entry.pieces[0]
        identity = (entry.kind, first.path, first.id or first.summary)
        seen[identity] += 1  # Services merge findings whose fingerprints are equal.
        fingerprint = sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest()[:32]
        message = visible(f"{shorten(entry.explanation, 600)} {advice}".strip())
        yield _Annotation(entry, goes, message, _places(entry, branch), fingerprint)


def _places(entry: Entry, branch: BranchLines) -> list[_Place]:
    places = []
    for path, pieces in by_path(entry.pieces).items():
        lines = [line for piece in pieces for line in piece.added]
        if not lines:  # The pieces only delete, or change a name, a mode or binary content.
            lines = [line.number for line in branch.excerpt(pieces)][:1] or [1]
        places += [_Place(path, first, last) for first, last in line_runs(lines)]
    return places
