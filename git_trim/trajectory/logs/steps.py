"""Cutting an agent's activity into steps: the edits between two runs of checks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial

from git_trim.report.wording import first_few
from git_trim.trajectory.checks import Portable
from git_trim.trajectory.logs.activity import Activity, Boundary, Checking, Installation
from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.logs.places import Places
from git_trim.trajectory.logs.shell_edits import ShellEdit
from git_trim.trajectory.model import CheckRun, Step

_TEST_FILE = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|conftest|fixtures?|testdata)(?:[/_.-]|$)")


@dataclass
class CheckHistory:
    """All runs of one check."""

    portable: Portable
    last: Checking
    order: int = 0
    step: int = -1  # Of the last run.
    has_failed: bool = False
    was_repeated: bool = False  # In a later step.
    # Where the failures since its last pass are recorded.
    failures: list[tuple[list[CheckRun], int]] = field(default_factory=list)


class Timeline:
    def __init__(
        self, activity: Activity, places: Places, is_tracked: Callable[[str], bool]
    ) -> None:
        self.steps: list[Step] = []
        self.first_runs: list[CheckRun] = []
        #: By path in the tree: the position in the log, the step and the edit.
        self.edits: dict[str, list[tuple[int, int, TextEdit]]] = {}
        self.checks: dict[str, CheckHistory] = {}
        #: Scripts from outside the repository, by the path in the tree that they are given.
        self.lodged: dict[str, str] = {}
        self._activity, self._places, self._is_tracked = activity, places, is_tracked
        self._sweeps: list[tuple[int, int, TextEdit, str]] = []
        self._failing: dict[str, CheckHistory] = {}
        self._portable = lru_cache(maxsize=1024)(partial(Portable, place=self._place_or_lodge))
        self._is_open = False
        for order, deed in enumerate(activity.deeds):
            if isinstance(deed, Boundary):
                self._is_open = False
                if deed.title:
                    self._start_step(deed.title)
            elif isinstance(deed, Checking):
                self._run(order, deed)
            elif isinstance(deed, Installation):
                self._doubt(self._failing.values())
            else:
                self._edit(order, deed)
        for step in self.steps:
            step.paths = list(dict.fromkeys(step.paths))
            step.title = step.title or f"Edit {first_few(step.paths)}"

    def edits_of(self, *paths: str) -> list[tuple[int, TextEdit]]:
        found = {order: (s, edit) for p in paths for order, s, edit in self.edits.get(p, ())}
        for order, step, edit, pattern in self._sweeps:
            if any(_covers(pattern, path) for path in paths):
                found[order] = step, edit
        return [found[order] for order in sorted(found)]

    def _start_step(self, title: str = "") -> None:
        self.steps.append(Step(title, by_agent=True))
        self._is_open = True

    def _edit(self, order: int, edit: TextEdit) -> None:
        source = self._places(edit.path)
        path = self._places(edit.moved_to) if edit.moved_to else source
        if self._failing and not edit.deleted:
            name = path or self._lodging(edit.path)
            is_test = bool(_TEST_FILE.search(name))
            self._doubt(c for c in self._failing.values() if is_test or name in c.portable.paths)
        if path is None or not self._matters(path, edit):
            return
        if not self._is_open:
            self._start_step()
        step = len(self.steps) - 1
        self.steps[step].paths.append(path)
        if edit.moved_to:
            history = self.edits.setdefault(path, [])
            if source is not None:
                history[:] = {e[0]: e for e in (*history, *self.edits.get(source, ()))}.values()
                self.edits.setdefault(source, []).append((order, step, TextEdit(source)))
            text = None if source else self._activity.written.get(edit.path)
            edit = TextEdit(path, new=text, whole=True) if text else TextEdit(path)
        if edit.deleted or (isinstance(edit, ShellEdit) and edit.restored):
            self._sweeps.append((order, step, edit, path))
        else:
            self.edits.setdefault(path, []).append((order, step, edit))

    def _matters(self, path: str, edit: TextEdit) -> bool:
        """A path that was only guessed from a command counts if there is such a file."""
        if isinstance(edit, ShellEdit) and edit.restored:
            return any(_covers(path, edited) for edited in self.edits)
        is_guess = edit.deleted or (isinstance(edit, ShellEdit) and edit.loose)
        return path != "." and (not is_guess or path in self.edits or self._is_tracked(path))

    def _run(self, order: int, run: Checking) -> None:
        portable = self._portable(run.invocation)
        history = self.checks.setdefault(portable.text, CheckHistory(portable, run))
        history.was_repeated |= history.last is not run and history.step < len(self.steps) - 1
        history.last, history.order, history.step = run, order, len(self.steps) - 1
        runs = self.steps[-1].runs if self.steps else self.first_runs
        runs.append(CheckRun(portable.text, run.passed, run.failure))
        self._is_open = False
        if run.passed is False:
            history.has_failed = True
            history.failures.append((runs, len(runs) - 1))
            self._failing[portable.text] = history
            if not run.failure:
                self._doubt([history])
        elif run.passed:
            history.failures.clear()
            self._failing.pop(portable.text, None)

    def _doubt(self, histories: Iterable[CheckHistory]) -> None:
        """The check itself changed. If it passes later, that shows nothing about earlier steps."""
        for history in list(histories):
            for runs, at in history.failures:
                runs[at] = replace(runs[at], failure="")
            history.failures.clear()
            del self._failing[history.portable.text]

    def _place_or_lodge(self, path: str) -> str | None:
        placed = self._places(path)
        if placed is None and path in self._activity.written:
            placed = self._lodging(path)
            self.lodged[placed] = path
        return placed

    def _lodging(self, path: str) -> str:
        """At the root, where the project can be imported, under a name that shadows nothing."""
        name = "logged_" + re.sub(r"[^A-Za-z0-9_.]", "_", posixpath.basename(path))[-100:]
        while self.lodged.get(name, path) != path:
            name = f"logged_{name}"
        return name


def _covers(pattern: str, path: str) -> bool:
    if "*" in pattern:
        return pattern.count("/") == path.count("/") and fnmatchcase(path, pattern)
    return pattern in (".", path) or path.startswith(f"{pattern}/")
