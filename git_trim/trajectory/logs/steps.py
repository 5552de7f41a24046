"""Cutting an agent's activity into steps: the edits between two runs of checks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from typing import NamedTuple

from git_trim.report.wording import first_few
from git_trim.roles import is_test
from git_trim.trajectory.checks import Portable
from git_trim.trajectory.logs.activity import Activity, Boundary, Check, Installation
from git_trim.trajectory.logs.edits import is_loose, is_restore
from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.logs.places import Places
from git_trim.trajectory.model import CheckRun, Step


@dataclass
class CheckHistory:
    """All runs of one check."""

    portable: Portable
    last: Check
    position: int = 0  # Of the last run, among the activity's actions.
    step: int = -1  # Of the last run.
    has_failed: bool = False
    was_repeated: bool = False  # In a later step.
    #: Where the failures since its last pass are recorded: a list of runs, and an index in it.
    failures: list[tuple[list[CheckRun], int]] = field(default_factory=list)


class _Edit(NamedTuple):
    position: int
    step: int
    edit: TextEdit


class Timeline:
    """Paths here are those of the tree, unless a comment says otherwise."""

    def __init__(
        self, activity: Activity, places: Places, is_tracked: Callable[[str], bool]
    ) -> None:
        self.steps: list[Step] = []
        self.first_runs: list[CheckRun] = []
        self.checks: dict[str, CheckHistory] = {}
        #: Scripts from outside the repository: the path that each is given, and its own.
        self.outside_scripts: dict[str, str] = {}
        self._activity, self._places, self._is_tracked = activity, places, is_tracked
        self._edits: dict[str, list[_Edit]] = {}
        self._removals: list[tuple[str, _Edit]] = []  # Each may name a folder or a pattern.
        self._failing: dict[str, CheckHistory] = {}
        self._portable = lru_cache(maxsize=1024)(partial(Portable, place=self._place_of_argument))
        self._step_is_open = False

        for position, action in enumerate(activity.actions):
            if isinstance(action, Boundary):
                self._step_is_open = False
                if action.title:
                    self._start_step(action.title)
            elif isinstance(action, Check):
                self._add_run(position, action)
            elif isinstance(action, Installation):
                self._discount_failures(self._failing.values())
            else:
                self._add_edit(position, action)
        for step in self.steps:
            step.paths = list(dict.fromkeys(step.paths))
            step.title = step.title or f"Edit {first_few(step.paths)}"

    def edits_of(self, *paths: str) -> list[tuple[int, TextEdit]]:
        """Each edit of a file that had these names, with its step, oldest first."""
        found = {one.position: one for path in paths for one in self._edits.get(path, ())}
        for pattern, removal in self._removals:
            if any(_covers(pattern, path) for path in paths):
                found[removal.position] = removal
        return [(found[position].step, found[position].edit) for position in sorted(found)]

    def _start_step(self, title: str = "") -> None:
        self.steps.append(Step(title, by_agent=True))
        self._step_is_open = True

    def _add_edit(self, position: int, edit: TextEdit) -> None:
        path = self._places(edit.moved_to or edit.path)
        if self._failing and not edit.deleted:
            name = path or self._name_in_tree(edit.path)
            edits_a_test = is_test(path or posixpath.basename(edit.path))
            self._discount_failures(
                check
                for check in self._failing.values()
                if edits_a_test or name in check.portable.paths
            )
        if path is None or not self._matters(path, edit):
            return
        if not self._step_is_open:
            self._start_step()
        self.steps[-1].paths.append(path)
        logged = _Edit(position, len(self.steps) - 1, edit)
        if edit.moved_to:
            self._add_move(logged, path)
        elif edit.deleted or is_restore(edit):
            self._removals.append((path, logged))
        else:
            self._edits.setdefault(path, []).append(logged)

    def _add_move(self, move: _Edit, target: str) -> None:
        """The file takes its edits along. One from outside the repository arrives whole."""
        source = self._places(move.edit.path)
        edits = self._edits.setdefault(target, [])
        arrival = TextEdit(target)
        if source is not None:
            earlier = self._edits.setdefault(source, [])
            edits[:] = {one.position: one for one in edits + earlier}.values()
            earlier.append(move._replace(edit=TextEdit(source)))
        elif text := self._activity.written.get(move.edit.path):
            arrival = TextEdit(target, new=text, whole=True)
        edits.append(move._replace(edit=arrival))

    def _matters(self, path: str, edit: TextEdit) -> bool:
        """A path that was only guessed from a command counts if there is such a file."""
        if is_restore(edit):
            return any(_covers(path, edited) for edited in self._edits)
        if path == ".":
            return False
        is_guess = edit.deleted or is_loose(edit)
        return not is_guess or path in self._edits or self._is_tracked(path)

    def _add_run(self, position: int, run: Check) -> None:
        portable = self._portable(run.invocation)
        step = len(self.steps) - 1
        history = self.checks.setdefault(portable.text, CheckHistory(portable, run))
        if history.last is not run and history.step < step:
            history.was_repeated = True
        history.last, history.position, history.step = run, position, step
        runs = self.steps[-1].runs if self.steps else self.first_runs
        runs.append(CheckRun(portable.text, run.passed, run.failure))
        self._step_is_open = False
        if run.passed is False:
            history.has_failed = True
            history.failures.append((runs, len(runs) - 1))
            self._failing[portable.text] = history
            if not run.failure:
                self._discount_failures([history])
        elif run.passed:
            history.failures.clear()
            self._failing.pop(portable.text, None)

    def _discount_failures(self, histories: Iterable[CheckHistory]) -> None:
        """The check itself changed. If it passes later, that shows nothing about earlier steps."""
        for history in list(histories):
            for runs, index in history.failures:
                runs[index] = replace(runs[index], failure="")
            history.failures.clear()
            del self._failing[history.portable.text]

    def _place_of_argument(self, agents_path: str) -> str | None:
        path = self._places(agents_path)
        if path is None and agents_path in self._activity.written:
            path = self._name_in_tree(agents_path)
            self.outside_scripts[path] = agents_path
        return path

    def _name_in_tree(self, agents_path: str) -> str:
        """At the root, where the project can be imported, under a name that shadows nothing."""
        name = "logged_" + re.sub(r"[^A-Za-z0-9_.]", "_", posixpath.basename(agents_path))[-100:]
        while self.outside_scripts.get(name, agents_path) != agents_path:
            name = f"logged_{name}"
        return name


def _covers(pattern: str, path: str) -> bool:
    if "*" in pattern:
        return pattern.count("/") == path.count("/") and fnmatchcase(path, pattern)
    return pattern in (".", path) or path.startswith(f"{pattern}/")
