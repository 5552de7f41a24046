"""A real library with its recipe: the base's files, and the edits that the recipe describes."""

from __future__ import annotations

import tomllib
from pathlib import Path
from string import Template
from typing import Any

from bench import downloads
from bench.messy.draft import Change, Line, labelled
from bench.messy.places import find_places, indent_of

RECIPES = Path(__file__).parent
CHANGELOG, README = "CHANGELOG.md", "README.md"
Recipe = dict[str, Any]


class _Form(Template):
    delimiter = "@"  # Dollars and braces are taken by the languages themselves.


def fill(form: str, **values: object) -> str:
    return _Form(form).substitute(values)


def read_recipe(folder: str, name: str) -> Recipe:
    return tomllib.loads((RECIPES / folder / f"{name}.toml").read_text(encoding="utf-8"))


class Library:
    def __init__(self, name: str) -> None:
        self.recipe = read_recipe("libraries", name)
        self.language = read_recipe("languages", self.recipe["language"])
        root = _fetch(*self.recipe["package"])
        texts = {
            str(file.relative_to(root)): file.read_text(encoding="utf-8")
            for pattern in self.recipe["copy"]
            for file in root.glob(pattern)
        }
        texts |= self.language["files"] | self.recipe.get("files", {})
        texts[README] = f"# {name}\n\nRun the tests with `{self.recipe['test']}`.\n"
        texts[CHANGELOG] = "# Changes\n\n## Unreleased\n\n"
        head = fill(self.language["test_head"], prelude=self.prelude(self.language["test_file"]))
        cases = (self._test(f"basic_{n}", check) for n, check in enumerate(self.recipe["checks"]))
        suite = "\n".join([head, *cases]) + "\n"
        self._new_tests_row = suite.count("\n")
        texts[self.language["test_file"]] = suite + self.language["test_foot"]
        self.files = {path: text.removesuffix("\n").split("\n") for path, text in texts.items()}
        self.places = {p: find_places(self.files[p], self.language) for p in self.recipe["sources"]}

    def prelude(self, path: str) -> str:
        return fill(self.recipe["prelude"], root=".." if "/" in path else ".")

    def new_test(self, name: str, check: str) -> Change:
        lines = labelled(self._test(name, check), "test")
        row = self._new_tests_row
        return Change(self.language["test_file"], row, row, "test", lines)

    def appended(self, path: str, text: str, label: str) -> Change:
        end = len(self.files[path])
        return Change(path, end, end, label, labelled(text, label))

    def edit(self, edit: Recipe, label: str) -> Change:
        path = edit.get("path", self.recipe["sources"][0])
        lines = self.files[path]
        wanted = (edit.get("old") or edit["before"]).split("\n")
        first = next(row for row, line in enumerate(lines) if edit.get("within", "") in line)
        for row in range(first, len(lines)):
            if [line.strip() for line in lines[row : row + len(wanted)]] == wanted:
                new = labelled(edit["new"], label, indent_of(lines[row]))
                return Change(path, row, row + len(wanted) * ("old" in edit), label, new)
        raise SystemExit(f"{path} of {self.recipe['package']} no longer holds {wanted[0]!r}.")

    def repair(self, bug: Change, label: str) -> Change:
        """The library's own lines, where `bug` has replaced them."""
        lines = tuple(Line(text, label) for text in self.files[bug.path][bug.start : bug.end])
        return Change(bug.path, bug.start, bug.end, label, lines)

    def _test(self, name: str, check: str) -> str:
        return fill(self.language["test_case"], name=name, check=check)


def _fetch(registry: str, name: str, *rest: str) -> Path:
    if registry == "debian":
        return downloads.debian(name).joinpath(*rest)
    fetch = downloads.sdist if registry == "pypi" else downloads.crate
    return fetch(name, rest[0]).joinpath(*rest[1:])
