"""The steps of one branch: for each bug a failing test, a struggle, the fix and some tidying.

Abandoned attempts are written only while the new test fails, under messages that state no purpose.
Deliberate work is written at any time, also while the test fails, and some of it logs or prints.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass

from bench.messy.draft import SLOP, Change, render
from bench.messy.library import CHANGELOG, Library, Recipe
from bench.messy.writer import Writer

_WHILE_FAILING = {
    "abandoned": 5,
    "debug": 5,
    "script": 5,
    "revert": 4,
    "dead": 2,
    "note": 2,
    "cosmetic": 2,
    "litter": 1,
}
_WHILE_PASSING = {"debug": 2, "script": 3, "revert": 3, "dead": 2, "cosmetic": 2, "litter": 1}
_MESSAGES = {
    "abandoned": ("Try cleaning the input first", "Handle another edge case", "Another attempt"),
    "debug": ("Add logging", "See what is going on", "Investigate the failure", "Trace the call"),
    "script": ("Add a reproduction", "Check more cases", "Verify the behaviour"),
    "revert": ("Undo that", "Clean up", "Back out the last idea"),
    "dead": ("Prepare a helper", "Groundwork", "Start on another approach"),
    "note": ("Leave a note", "Keep reading", "wip"),
    "cosmetic": ("wip", "Touch up", "Keep going"),
    "litter": ("Save progress", "Keep a copy before going on"),
}
_SIGNATURE = "\n\nCo-authored-by: Claude <noreply@anthropic.com>"


@dataclass(frozen=True)
class Step:
    message: str
    changes: tuple[Change, ...]  # All that stand after it.
    passes: bool


class Story:
    def __init__(self, library: Library, seed: str, length: int) -> None:
        self._library = library
        self._rng = rng = random.Random(seed)
        recipe = library.recipe
        bugs = rng.sample(recipe["bugs"], 1 + (length > 30) + (length > 70))
        edits = [*recipe["guards"], *recipe["refactors"], *recipe["attempts"]]
        edits += [edit for bug in bugs for edit in _bug_edits(bug)]
        self._writer = Writer(library, rng, [library.edit(edit, "") for edit in edits])
        guards = rng.sample(recipe["guards"], len(recipe["guards"]))
        self._deliberate = [(edit, "guard") for edit in guards[1:]]
        self._deliberate += [(edit, "refactor") for edit in recipe["refactors"]]
        self._attempts = [guards[0], *recipe["attempts"]]
        rng.shuffle(self._deliberate)
        rng.shuffle(self._attempts)
        self._style = rng.choice(("checkpoint", "numbered", "prose", "prose", "conventional"))
        self._signature = _SIGNATURE if rng.random() < 0.5 else ""
        self._standing = [library.edit(edit, "bug") for bug in bugs for edit in _bug_edits(bug)]
        self._revertible: list[list[Change]] = []
        self._passes = True
        self._check = recipe["checks"][0]
        self.steps: list[Step] = []

        # Sometimes the failing test is already there, and the branch only makes it pass.
        test_in_base = rng.random() < 0.25
        if test_in_base:
            self._add_test(bugs[0], 0)
        self.base = tuple(self._standing)
        if not test_in_base:
            self._work_deliberately()
        for number, bug in enumerate(bugs):
            if self._passes:
                self._add_test(bug, number)
                self._commit(f"Add a test for {bug['title']}", "test")
            end = length * (number + 1) // len(bugs)
            self._repair(bug, len(self.steps) + (end - len(self.steps)) * 2 // 3)
            self._tidy(bug, end, last=bug is bugs[-1])

    def files(self, changes: tuple[Change, ...]) -> dict[str, str]:
        return render(self._library.files, changes)

    def answer(self) -> tuple[Change, ...]:
        """The tip without its slop."""
        return tuple(c.without_slop() for c in self.steps[-1].changes if c.label not in SLOP)

    def _add_test(self, bug: Recipe, number: int) -> None:
        self._standing.append(self._library.new_test(f"regression_{number}", bug["check"]))
        self._check, self._passes = bug["check"], False

    def _repair(self, bug: Recipe, at_step: int) -> None:
        *first_parts, last_part = bug["fix"]
        self._bug = self._library.edit(last_part, "bug")
        self._commit(self._act("abandoned"), "fix")
        self._revertible.pop()  # At least this attempt is left behind.
        if self._rng.random() < 0.6:
            self._work_deliberately()
        if self._rng.random() < 0.5:
            self._add_output()
        if first_parts and self._rng.random() < 0.6:
            # Half of the fix is written among the attempts, and does not yet make the test pass.
            self._wander(_WHILE_FAILING, (len(self.steps) + at_step) // 2)
            self._mend(first_parts.pop(), "fix")
            self._commit(f"Try something for {bug['title']}", "fix")
        self._wander(_WHILE_FAILING, at_step)
        for edit in first_parts:
            self._mend(edit, "fix")
        self._mend(last_part, "fix", bug.get("var"))
        self._passes = True
        twin_at_once = self._rng.random() < 0.5
        if "twin" in bug and twin_at_once:
            self._mend(bug["twin"], "twin")
        self._commit(f"Fix {bug['title']}", "fix")
        if "twin" in bug and not twin_at_once:
            self._mend(bug["twin"], "twin")
            self._commit("Fix the same mistake nearby", "fix")

    def _tidy(self, bug: Recipe, until_step: int, last: bool) -> None:
        self._work_deliberately()
        if last:
            self._add_output()
            self._work_deliberately()
            self._standing += self._writer.feature()
            self._commit("Add a helper for callers", "feat")
        self._wander(_WHILE_PASSING, until_step - 1)
        self._standing.append(self._library.appended(CHANGELOG, f"- Fix {bug['title']}.", "docs"))
        self._commit("Update the changelog", "docs")

    def _mend(self, edit: Recipe, label: str, var: str | None = None) -> None:
        place = self._library.edit(edit, "bug")
        (bug,) = (c for c in self._standing if c.label == "bug" and _span(c) == _span(place))
        repair = self._library.repair(bug, label)
        if var and self._rng.random() < 0.8:
            repair = self._writer.inside(repair, var)
        self._standing[self._standing.index(bug)] = repair

    def _work_deliberately(self) -> None:
        if self._deliberate:
            edit, label = self._deliberate.pop()
            self._standing.append(self._library.edit(edit, label))
            if self._rng.random() < 0.3:
                self._standing += self._writer.code(self._rng.choice(("debug", "dead")))
            # While a test fails, only its message can tell a refactor from an attempt.
            kind = "refactor" if label == "refactor" else "fix"
            is_explained = label == "refactor" and not self._passes
            self._commit(_sentence(edit["title"]), kind, is_explained)

    def _add_output(self) -> None:
        title, changes = self._writer.output()
        self._standing += changes
        self._commit(title, "feat")

    def _wander(self, weights: dict[str, int], until_step: int) -> None:
        while len(self.steps) < until_step:
            actions = self._rng.choices(
                list(weights), list(weights.values()), k=self._rng.choice((1, 1, 1, 2))
            )
            messages = [self._act(action) for action in actions]
            self._commit(messages[0], "chore" if self._passes else "fix")

    def _act(self, action: str) -> str:
        message = self._rng.choice(_MESSAGES[action])
        writers: dict[str, Callable[[], list[Change]]] = {
            "abandoned": lambda: self._writer.attempt(self._bug),
            "note": self._writer.note,
            "cosmetic": self._writer.cosmetic,
            "litter": lambda: self._writer.litter(self.files(self.base)),
        }
        if action == "revert":
            if self._revertible:
                undone = self._revertible.pop(self._rng.randrange(len(self._revertible)))
                self._standing = [change for change in self._standing if change not in undone]
        elif action == "script":
            checks = [self._check, *self._library.recipe["checks"]]
            self._standing += self._writer.script(self._rng.choice(checks))
        else:
            if action == "abandoned" and self._attempts and self._rng.random() < 0.6:
                edit = self._attempts.pop()
                changes, message = [self._library.edit(edit, action)], f"Try to {edit['title']}"
            else:
                changes = writers[action]() if action in writers else self._writer.code(action)
            self._standing += changes
            self._revertible.append(changes)
        return message

    def _commit(self, message: str, kind: str, is_explained: bool = False) -> None:
        changes = (*self._writer.imports.values(), *self._standing)
        if self.files(changes) == self.files(self.steps[-1].changes if self.steps else self.base):
            return
        styles = {
            "checkpoint": "checkpoint",
            "numbered": f"wip {len(self.steps) + 1}",
            "prose": message,
            "conventional": f"{kind}: {message[0].lower()}{message[1:]}",
        }
        style = "prose" if is_explained else self._style
        self.steps.append(Step(styles[style] + self._signature, changes, self._passes))


def _bug_edits(bug: Recipe) -> list[Recipe]:
    return [*bug["fix"], *([bug["twin"]] if "twin" in bug else [])]


def _span(change: Change) -> tuple[str, int, int]:
    return change.path, change.start, change.end


def _sentence(title: str) -> str:
    return title[0].upper() + title[1:]
