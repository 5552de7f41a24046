"""Keeps the test that is running, and writes the records that runners/records.py reads."""

from __future__ import annotations

import atexit
import os

# Tests may replace these in `os`, and count the calls.
from os import O_APPEND, O_CREAT, O_WRONLY, close, environ, write
from os import open as open_descriptor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: Tells child processes which test started them. It is empty between tests.
_TEST = "GIT_TRIM_TEST"


class Recorder:
    def __init__(self, request: dict[str, Any]) -> None:
        self.tree: str = request["tree"]
        self.report: str = request["report"]
        self.fail_fast: bool = request["fail_fast"]
        self.only_tests: list[str] = request["only_tests"]
        self.watched: dict[str, list[int]] = request["watched"]
        self._records: str = request["records"]
        #: None outside a runner's session.
        self.test = environ.get(_TEST)
        #: By path and a line that starts to run: the watched lines that have then run.
        self.credits: dict[tuple[str, int], list[int]] = {}
        self.on_new_test: Callable[[], None] = lambda: None
        self._seen: set[tuple[str, int]] = set()
        self._unwritten: list[tuple[str, int]] = []
        # Only a runner's own process is sure to end in order. Others write at once.
        self._writes_late = False
        os.register_at_fork(after_in_child=self._forked)
        atexit.register(self._finish)

    def write(self, *records: tuple[str, ...]) -> None:
        lines = ("\t".join(map(one_line, record)) + "\n" for record in records)
        try:
            descriptor = open_descriptor(self._records, O_WRONLY | O_APPEND | O_CREAT, 0o666)
            try:
                write(descriptor, "".join(lines).encode(errors="replace"))
            finally:
                close(descriptor)
        except OSError:
            pass  # A test has used up the descriptors or dropped its rights. It must not notice.

    def start_session(self, runner: str) -> None:
        self.write(("session", runner))
        self.switch_to("")
        self._writes_late = True

    def end_session(self) -> None:
        self.switch_to(None)
        self._writes_late = False

    def switch_to(self, test: str | None) -> None:
        self._write_lines()
        self._seen.clear()
        self.on_new_test()
        self.test = test
        if test is None:
            environ.pop(_TEST, None)
        else:
            environ[_TEST] = one_line(test).encode(errors="replace").decode()

    def ran(self, place: tuple[str, int]) -> None:
        if place not in self._seen:
            self._seen.add(place)
            self._unwritten.append(place)
            if not self._writes_late:
                self._write_lines()

    def _write_lines(self) -> None:
        lines: dict[str, set[int]] = {}
        while self._unwritten:
            place = self._unwritten.pop()
            lines.setdefault(place[0], set()).update(self.credits.get(place, ()))
        test = self.test or ""
        if lines:
            self.write(*(("ran", path, test, ",".join(map(str, lines[path]))) for path in lines))

    def _forked(self) -> None:
        self._writes_late = False

    def _finish(self) -> None:
        self._write_lines()
        self._writes_late = False


def one_line(text: str) -> str:
    """A name as the records and reports give it."""
    if text.isprintable():
        return text
    return "".join("?" if character < " " else character for character in text)
