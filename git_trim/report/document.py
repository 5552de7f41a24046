"""A result as a JSON document, and back."""

from __future__ import annotations

import os
import re
from dataclasses import asdict, is_dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from git_trim.errors import TrimError
from git_trim.result import Note, PieceResult, Reason, Result, Status, StepResult, Verdict

SCHEMA = 1
_PATCHES = ("original_patch", "patch", "removal_patch")
_field_types = cache(get_type_hints)


def to_document(result: Result) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "status": result.status,
        "base": result.base,
        "head": result.head,
        "commit": result.commit,
        "lines": {"before": result.lines_before, "after": result.lines_after},
        "runs": result.runs,
        "seconds": round(result.seconds, 3),
        "tests": list(result.tests),
        "environments": list(result.environments),
        "pieces": [{**vars(piece), "lines": piece.lines} for piece in result.pieces],
        "steps": [asdict(step) for step in result.steps],
        "notes": [asdict(note) for note in result.notes],
        "applied_to": result.applied_to,
        "next_command": result.next_command,
        **{name: os.fsdecode(getattr(result, name)) for name in _PATCHES},
    }


def error_document(error: TrimError) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "status": "error",
        "error": {"cause": error.cause, "next_step": error.next_step, "output": error.output},
    }


def from_document(document: Any) -> Result:
    """Checks every value, as the document may be a fork's work."""
    try:
        if document["schema"] != SCHEMA:
            raise TrimError(
                f"The result has schema {document['schema']!r}; this release reads {SCHEMA}.",
                "Upgrade git trim.",
            )
        if document["status"] == "error":
            raise TrimError(**document["error"])
        result = Result(
            status=Status(document["status"]),
            lines_before=int(document["lines"]["before"]),
            lines_after=int(document["lines"]["after"]),
            runs=int(document["runs"]),
            seconds=float(document["seconds"]),
            tests=tuple(document["tests"]),
            environments=tuple(document["environments"]),
            pieces=tuple(map(_piece, document["pieces"])),
            steps=tuple(StepResult(**step) for step in document["steps"]),
            notes=tuple(Note(**note) for note in document["notes"]),
            original_patch=os.fsencode(document["original_patch"]),
            patch=os.fsencode(document["patch"]),
            removal_patch=os.fsencode(document["removal_patch"]),
            **{k: document[k] for k in ("base", "head", "commit", "applied_to", "next_command")},
        )
        if not _is_a(result, Result) or not re.fullmatch("[0-9a-f]{80}", result.base + result.head):
            raise ValueError("it has a value that git trim never writes")
        return result
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise TrimError(
            f"This is not a result of git trim ({type(error).__name__}: {error}).",
            "Make one with `git trim --json`.",
        ) from None


def _piece(piece: dict[str, Any]) -> PieceResult:
    return PieceResult(
        added=tuple(map(int, piece["added"])),
        deleted=tuple(map(int, piece["deleted"])),
        verdict=Verdict(piece["verdict"]),
        reason=Reason(piece["reason"]),
        **{key: piece[key] for key in ("path", "step", "evidence", "removed", "summary")},
    )


def _is_a(value: Any, kind: Any) -> bool:
    """Whether the value has its declared type throughout, and only plausible numbers."""
    if get_origin(kind) is tuple:
        item_kind = get_args(kind)[0]
        return all(_is_a(item, item_kind) for item in value)
    if is_dataclass(value):
        fields = _field_types(kind)
        return all(_is_a(getattr(value, name), fields[name]) for name in fields)
    return isinstance(value, kind) and (not isinstance(value, int | float) or 0 <= value < 1e9)
