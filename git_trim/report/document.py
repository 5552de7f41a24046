"""A result as a JSON document, and back.

The document's fields are those of `Result`, so both directions follow its declared types. A field
that a stored document lacks takes its default, and one that this release does not know is ignored.
"""

from __future__ import annotations

import json
import os
import re
from dataclasses import fields, is_dataclass
from enum import StrEnum
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from git_trim.errors import TrimError
from git_trim.result import PieceResult, Result

SCHEMA = 1
_LARGEST_NUMBER = 10**9
_field_types = cache(get_type_hints)


def render_json(result: Result) -> str:
    return json.dumps(to_document(result)) + "\n"


def to_document(result: Result) -> dict[str, Any]:
    document = {"schema": SCHEMA, **_write(result)}
    document["lines"] = {
        "before": document.pop("lines_before"),
        "after": document.pop("lines_after"),
    }
    document["seconds"] = round(result.seconds, 3)
    return document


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
        lines = document["lines"]
        values = {**document, "lines_before": lines["before"], "lines_after": lines["after"]}
        result: Result = _read(Result, values)
        for commit in (result.base, result.head):
            if not re.fullmatch("[0-9a-f]{40}", commit):
                raise ValueError("its base or head is not a commit's id")
        return result
    except (KeyError, TypeError, ValueError) as error:
        raise TrimError(
            f"This is not a result of git trim ({type(error).__name__}: {error}).",
            "Make one with `git trim --json`.",
        ) from None


def _write(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_write(item) for item in value]
    if isinstance(value, bytes):
        return os.fsdecode(value)
    if not is_dataclass(value):
        return value
    written = {field.name: _write(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, PieceResult):
        written["lines"] = value.lines
    return written


def _read(kind: Any, value: Any) -> Any:
    """The value as the declared type. Raises TypeError or ValueError if it is not one."""
    if isinstance(kind, UnionType):
        if value is None and NoneType in get_args(kind):
            return None
        return _read(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(_read(get_args(kind)[0], item) for item in _expect(list, value))
    if isinstance(kind, type) and is_dataclass(kind):
        given, types = _expect(dict, value), _field_types(kind)
        return kind(**{name: _read(types[name], given[name]) for name in types if name in given})
    if kind is bytes:
        return os.fsencode(_expect(str, value))
    if issubclass(kind, StrEnum):
        return kind(value)
    if kind in (int, float):
        if not 0 <= value < _LARGEST_NUMBER:
            raise ValueError("it has a number that git trim never writes")
        return kind(value)
    return _expect(kind, value)


def _expect(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"it has {type(value).__name__} in place of {kind.__name__}")
    return value
