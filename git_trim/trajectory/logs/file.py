"""A log on disk, as a stream of JSON records."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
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
        if type(self.value) is dict:
            for key, value in self.value.items():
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
        #: The file and the number of each line that was passed over, because it is not JSON.
        self.damaged: set[tuple[Path, int]] = set()
        self._all_values: list[Any] | None = None

    def part(self, path: Path) -> LogFile:
        """Another file of the same log, such as a sub-agent's."""
        other = LogFile(path)
        other.damaged = self.damaged
        return other

    @property
    def modified(self) -> float:
        return self.path.stat().st_mtime

    @cached_property
    def head(self) -> list[Record]:
        """The first records: enough to tell the format by."""
        values: list[Any] = []
        characters = 0
        for value, size in self._values():
            values.append(value)
            if len(values) == _HEAD_RECORDS or characters > _HEAD_CHARACTERS:
                break
            characters += size
        else:
            self._all_values = values  # So a log that is one large document is parsed only once.
        return list(islice(_flatten(values), _HEAD_RECORDS))

    @property
    def first(self) -> Record:
        """The first record, read without the rest of the head."""
        return next(self.records(), Record())

    def records(self) -> Iterator[Record]:
        """Each line, or the one document, or the members of a list. A folder has none."""
        return _flatten(self._all_values or (value for value, _ in self._values()))

    def text(self) -> str:
        with self._open() as stream:
            return self._checked(stream.read(MAX_RECORD_CHARACTERS))

    def _values(self) -> Iterator[tuple[Any, int]]:
        """Each JSON value, with its length in characters."""
        if self.path.is_dir():
            return
        with self._open() as stream:
            lines = iter(lambda: self._checked(stream.readline(MAX_RECORD_CHARACTERS)), "")
            is_first = True
            for number, line in enumerate(lines, 1):
                if line.isspace():
                    continue
                value = _parse(line)
                if value is None and is_first and line.lstrip().startswith(("{", "[")):
                    value = self._rest_of_document(line, stream)
                is_first = False
                if type(value) in (dict, list):
                    yield value, len(line)
                else:
                    self.damaged.add((self.path, number))

    def _rest_of_document(self, first: str, stream: IO[str]) -> Any:
        """A first line that is not JSON opens an indented document, unless it is just damaged."""
        second = stream.readline(MAX_RECORD_CHARACTERS)
        record = _parse(second)
        if type(record) is dict and not second[:1].isspace():
            self.damaged.add((self.path, 1))
            return record
        return _parse(self._checked(first + second + stream.read(MAX_RECORD_CHARACTERS)))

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


def _flatten(values: Iterable[Any]) -> Iterator[Record]:
    for value in values:
        if type(value) is list:
            yield from map(Record, value)
        else:
            yield Record(value)
