"""A log on disk, as a stream of JSON records."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO, Any

from git_trim.errors import TrimError

#: One JSON value is parsed whole. A log of many lines may be of any length.
MAX_RECORD_CHARACTERS = 256 << 20
_HEAD_RECORDS, _HEAD_CHARACTERS = 200, 16 << 20
_OPENERS = {".gz": "gzip", ".xz": "lzma"}


class Record:
    """A JSON value from a log. Whatever is missing or of another type reads as empty.

    The formats are undocumented and keep changing, so no reader may rely on a record's shape.
    """

    __slots__ = ("value",)

    def __init__(self, value: Any = None) -> None:
        self.value = value

    def __getitem__(self, key: str) -> Record:
        return Record(self.value.get(key) if type(self.value) is dict else None)

    def __contains__(self, key: str) -> bool:
        return type(self.value) is dict and key in self.value

    def __iter__(self) -> Iterator[Record]:
        return map(Record, self.value if type(self.value) is list else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    def items(self) -> Iterator[tuple[str, Record]]:
        for key, value in self.value.items() if type(self.value) is dict else ():
            yield key, Record(value)

    @property
    def number(self) -> int | None:
        """A whole number, which an export may have turned into `1.0` or `"1"`."""
        value = self.parsed.value
        return int(value) if type(value) in (int, float) and value % 1 == 0 else None

    @property
    def text(self) -> str:
        """A string, or the strings of a list of `{"text": ...}` parts."""
        if type(self.value) is str:
            return self.value
        parts = (part["text"].value for part in self)
        return "\n".join(part for part in parts if type(part) is str)

    @property
    def parsed(self) -> Record:
        """The value, which may have been stored as a string of JSON."""
        return Record(_parse(self.value)) if type(self.value) is str else self


class LogFile:
    """A file of JSON or JSON Lines, or a folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _opening(self) -> tuple[list[Any], bool]:
        """The first values, and whether they are all."""
        values: list[Any] = []
        total = 0
        for value, size in self._values():
            values.append(value)
            if len(values) == _HEAD_RECORDS or total > _HEAD_CHARACTERS:
                return values, False
            total += size
        return values, True

    @property
    def head(self) -> list[Record]:
        """The first records: enough to tell the format by."""
        return list(islice(_flatten(self._opening[0]), _HEAD_RECORDS))

    @property
    def first(self) -> Record:
        """The first record, read without the rest of the head."""
        return next(self.records(), Record())

    def records(self) -> Iterator[Record]:
        """Each line, or the one document, or the members of a list. A folder has none."""
        values, is_all = vars(self).get("_opening", ([], False))
        return _flatten(values if is_all else (value for value, _ in self._values()))

    def text(self) -> str:
        with self._open() as stream:
            return self._checked(stream.read(MAX_RECORD_CHARACTERS))

    def _values(self) -> Iterator[tuple[Any, int]]:
        if self.path.is_dir():
            return
        with self._open() as stream:
            first = True
            while line := self._checked(stream.readline(MAX_RECORD_CHARACTERS)):
                value = _parse(line)
                if value is None and first and line.lstrip().startswith(("{", "[")):
                    # An indented document, unless the first of many lines is damaged.
                    second = stream.readline(MAX_RECORD_CHARACTERS)
                    if type(value := _parse(second)) is not dict or second[:1].isspace():
                        rest = stream.read(MAX_RECORD_CHARACTERS)
                        value = _parse(self._checked(line + second + rest))
                first = first and line.isspace()
                if type(value) in (dict, list):
                    yield value, len(line)

    def _open(self) -> IO[str]:
        opener = import_module(_OPENERS.get(self.path.suffix, "io")).open
        stream: IO[str] = opener(
            self.path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="\n"
        )
        return stream

    def _checked(self, text: str) -> str:
        if len(text) >= MAX_RECORD_CHARACTERS:
            raise TrimError(
                f"{self.path} holds a record of over {MAX_RECORD_CHARACTERS >> 20} MB, "
                "the most that git trim reads.",
                "Give the log of a single run.",
            )
        return text


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _flatten(values: Iterator[Any] | list[Any]) -> Iterator[Record]:
    for value in values:
        yield from map(Record, value if type(value) is list else (value,))
