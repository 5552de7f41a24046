"""A story as a repository, with its answer key checked against the tests."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from bench.downloads import built_once
from bench.messy.draft import SLOP
from bench.messy.library import RECIPES, Library, read_recipe
from bench.messy.story import Story
from bench.processes import Measured, git, measure
from bench.repositories import Commit, add_branch, create, difference
from bench.tools import Branch
from bench.trees import Change, changes

_ANSWER = "answer"


class MessyBranch:
    def __init__(self, name: str, library: str, seed: int, length: int, work: Path) -> None:
        self._library, self._seed, self._length = library, f"{name} {seed}", length
        self._folder = work / f"{name}-{seed}-{_generator_version()}"
        repo = self._folder / "repo"
        self.branch = Branch(name, repo, (read_recipe("libraries", library)["test"],))
        built_once(self._folder, self._build)
        self.steps = int(git(repo, "rev-list", "--count", "main..HEAD"))
        rows = json.loads((self._folder / "labels.json").read_text())
        self._labels = {(path, sign, line): labels for path, sign, line, labels in rows}
        # The answer lives in a clone, where no tool can come across it.
        self._judge = self._folder / "judge"
        self._slop = changes(self._judge, "agent", _ANSWER)

    def slop(self) -> Counter[str]:
        """Lines by label."""
        return self._by_label(self._slop, slop=True)

    def removed(self, result: str) -> tuple[Counter[str], Counter[str]]:
        """Lines by label: the slop that `result` is rid of, and what else it has lost."""
        removed = changes(self.branch.repo, "HEAD", result)
        found, lost = removed & self._slop, removed - self._slop
        return self._by_label(found, slop=True), self._by_label(lost, slop=False)

    def found(self, result: str, pieces: Iterable[Mapping[str, Any]]) -> Counter[str]:
        """Lines by label: the slop that `result` is rid of, or that is in a suggested piece."""
        lines = changes(self.branch.repo, "HEAD", result)
        text_at = cache(lambda commit, path: git(self.branch.repo, "show", f"{commit}:{path}"))
        for piece in pieces:
            if piece.get("suggested") and not piece["removed"]:
                for sign, commit, side in (("-", "HEAD", "added"), ("+", "main", "deleted")):
                    for number in piece[side]:
                        text = text_at(commit, piece["path"]).split("\n")[number - 1]
                        lines[piece["path"], sign, text] += 1
        return self._by_label(lines & self._slop, slop=True)

    def passes(self, result: str) -> bool:
        """Whether the tip's tests pass on `result`, even if it has dropped some of them."""
        test_file = Library(self._library).language["test_file"]
        return self._test(result, tests=("agent", test_file)).status == 0

    def _by_label(self, lines: Counter[Change], slop: bool) -> Counter[str]:
        """The same text may stand in several places, as a fix and its untested twin do.

        Text cannot show which copy went. The tests need the fix, so that copy is counted last.
        """
        counts: Counter[str] = Counter()
        for line, copies in lines.items():
            fitting = [label for label in self._labels.get(line, ()) if (label in SLOP) == slop]
            fitting.sort(key=lambda label: label == "fix")
            counts.update((*fitting, *["other"] * copies)[:copies])
        return counts

    def _build(self, folder: Path) -> None:
        library, repo = Library(self._library), self.branch.repo
        story = Story(library, self._seed, self._length)
        base = story.files(story.base)
        states = [base, *(story.files(step.changes) for step in story.steps)]
        commits = [
            Commit(step.message, difference(old, new))
            for step, (old, new) in zip(story.steps, itertools.pairwise(states), strict=True)
        ]
        create(repo, base, commits)
        self._judge = folder / "judge"
        git(folder, "clone", "--quiet", "--shared", repo, self._judge)
        answer = Commit(
            "The tip without its slop", difference(states[-1], story.files(story.answer()))
        )
        add_branch(self._judge, _ANSWER, [answer], parent="agent")
        git(self._judge, "checkout", "--quiet", "--detach")
        self._check_key(story)

        labels: dict[Change, list[str]] = {}
        for change in story.steps[-1].changes:
            for line in change.lines:
                labels.setdefault((change.path, "-", line.text), []).append(line.label)
            replaced = library.files.get(change.path, [])[change.start : change.end]
            for bug in story.base:
                if (bug.path, bug.start, bug.end) == (change.path, change.start, change.end):
                    replaced = [line.text for line in bug.lines]
            for text in replaced:
                labels.setdefault((change.path, "+", text), []).append(change.label)
        (folder / "labels.json").write_text(json.dumps([[*k, v] for k, v in labels.items()]))

    def _check_key(self, story: Story) -> None:
        """Runs the tests on the answer, the tip, and both sides of each turn in their outcome."""
        expected = {_ANSWER: True, "agent": True}
        for back, (later, earlier) in enumerate(itertools.pairwise(reversed(story.steps))):
            if later.passes != earlier.passes:
                expected |= {f"agent~{back}": later.passes, f"agent~{back + 1}": earlier.passes}
        for commit, should_pass in expected.items():
            tested = self._test(commit)
            if (tested.status == 0) != should_pass:
                raise SystemExit(
                    f"The key of {self.branch.name} is wrong: the tests should "
                    f"{'pass' if should_pass else 'fail'} at {commit} in {self._judge}.\n"
                    f"{tested.stdout[-2000:]}{tested.stderr[-2000:]}"
                )

    def _test(self, tree: str, tests: tuple[str, str] | None = None) -> Measured:
        git(self._judge, "read-tree", "-u", "--reset", tree)
        if tests:
            git(self._judge, "checkout", tests[0], "--", tests[1])
        # With no bytecode, two trees written within a second cannot be mistaken for each other.
        command = f"export PYTHONDONTWRITEBYTECODE=1; {self.branch.tests[0]}"
        return measure(["sh", "-c", command], self._judge)


def _generator_version() -> str:
    """A kept repository is rebuilt once the generator or a recipe changes."""
    files = sorted([*RECIPES.glob("[!_]*.py"), *RECIPES.glob("*/*.toml")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
