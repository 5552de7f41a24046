"""Writing one item of slop or of deliberate work at a random place in a library."""

from __future__ import annotations

import itertools
import random
import re
from dataclasses import replace
from pathlib import PurePosixPath

from bench.messy.draft import Change, labelled
from bench.messy.library import README, Library, Recipe, fill
from bench.messy.places import Site, indent_of

_NAME_PARTS = (
    ("saved", "prior", "safe", "cleaned", "fallback", "pending", "coerced", "cached", "trial"),
    ("input", "value", "form", "state", "limit", "chunk", "probe", "variant", "piece", "mark"),
)
_NOTES = (
    "TODO: remove this once the test passes",
    "XXX is this even reached?",
    "not the problem, already checked",
    "Let me look at what happens here",
    "FIXME maybe the bug is below??",
    "hmm, @var looks right at this point",
    "tried changing this, made no difference",
    "NOTE to self: come back to @function",
)
_NOTE_FILES = {
    "NOTES.md": "# Notes\n\n- the failure is in one case only\n- not the parser\n- check limits",
    "debug_notes.txt": "still failing after the second try\nlook at the early return",
    "PLAN.md": "# Plan\n\n1. [x] Reproduce the failure\n2. [ ] Find the cause\n3. [ ] Fix it",
    "FIX_SUMMARY.md": "# Fix summary\n\nI found the root cause and fixed it.\nAll tests now pass.",
    "test_output.txt": "running tests\n1 failed, 6 passed",
    "out.log": "start\nvalue=3\nvalue=0\ndone",
}
_BACKUPS = ("{name}.bak", "{name}.orig", "{name}.backup", "{stem}_old{suffix}", "{name}~")


class Writer:
    def __init__(self, library: Library, rng: random.Random, taken: list[Change]) -> None:
        """`taken` are the recipe's edits, whose lines nothing else may replace or split."""
        self._library = library
        self._language = library.language
        self._rng = rng
        self._taken = list(taken)
        self._notes: set[tuple[str, int]] = set()
        self._names = ["_".join(parts) for parts in itertools.product(*_NAME_PARTS)]
        rng.shuffle(self._names)
        self._scripts: dict[str, int] = {}
        self._paths: set[str] = set()
        # Imports stay when their first user is taken out again, as agents leave them.
        self.imports: dict[tuple[str, str], Change] = {}

    def code(self, label: str) -> list[Change]:
        """Debug output, dead code or an abandoned attempt."""
        path, site = self._site()
        return self._from_form(self._rng.choice(self._language[label]), label, path, site)

    def attempt(self, bug: Change) -> list[Change]:
        """An abandoned attempt: mostly in the function that holds the bug, as agents' are."""
        sites = self._free_sites([bug.path])
        above = [site for site in self._library.places[bug.path].sites if site.row <= bug.start]
        near = [pair for pair in sites if above and pair[1].function == above[-1].function]
        if not near or self._rng.random() < 0.25:
            return self.code("abandoned")
        form = self._rng.choice(self._language["abandoned"])
        return self._from_form(form, "abandoned", *self._rng.choice(near))

    def feature(self) -> list[Change]:
        """A function that no code calls, but that the README names."""
        path, site = self._site(self._library.recipe["sources"][:1])
        name, form = self._names[-1], self._language["feature"]
        changes = self._from_form(form, "feature", path, site)
        if "end" in form:
            changes.append(self._library.appended(path, fill(form["end"], name=name), "feature"))
        mention = f"\n`{name}` is a helper for callers that prepare their input."
        return [*changes, self._library.appended(README, mention, "docs")]

    def output(self) -> tuple[str, list[Change]]:
        """Logging or output that is meant to stay, and the message that says so."""
        path, site = self._site()
        form = self._rng.choice(self._language["output"])
        return form["title"], self._from_form(form, "output", path, site)

    def inside(self, fix: Change, var: str) -> Change:
        """The fix with a line of slop before it, or in the block that it opens."""
        label = self._rng.choice(("debug", "dead"))
        form = self._rng.choice([form for form in self._language[label] if "body" in form])
        row = int(len(fix.lines) > 1 and fix.lines[0].text.endswith((":", "{")))
        site = Site(fix.start, indent_of(fix.lines[row].text), "at fix", var)
        (slop,) = self._from_form(form, label, fix.path, site)
        return replace(fix, lines=fix.lines[:row] + slop.lines + fix.lines[row:])

    def note(self) -> list[Change]:
        """Away from every other change, since a comment shares the fate of its code."""
        path, site = self._site()
        if any(c.path == path and c.start <= site.row <= c.end for c in self._taken):
            return []
        self._notes.add((path, site.row))
        text = fill(self._rng.choice(_NOTES), var=site.var, function=site.function)
        lines = labelled(fill(self._language["comment"], text=text), "note", site.indent)
        return [self._take(Change(path, site.row, site.row, "note", lines))]

    def cosmetic(self) -> list[Change]:
        pattern, replacement = self._rng.choice(self._language["cosmetic"])
        choices = [
            Change(path, row, row + 1, "cosmetic", labelled(match.expand(replacement), "cosmetic"))
            for path, places in self._library.places.items()
            for row in places.code
            if (match := re.match(pattern, self._library.files[path][row]))
            and not any(c.path == path and c.start <= row < c.end for c in self._taken)
        ]
        return [self._take(self._rng.choice(choices))] if choices else []

    def script(self, check: str) -> list[Change]:
        """A new script, or another line in an earlier one."""
        path = self._rng.choice([*self._language["script_names"], *list(self._scripts) * 4])
        self._scripts[path] = self._scripts.get(path, 0) + 1
        parts = {1: fill(self._language["script_line"], n=self._scripts[path], check=check)}
        if self._scripts[path] == 1:
            parts[0] = fill(self._language["script_head"], prelude=self._library.prelude(path))
            parts[2] = self._language["script_foot"]
        return [
            Change(path, n, n, "scratch", labelled(text, "scratch")) for n, text in parts.items()
        ]

    def litter(self, files: dict[str, str]) -> list[Change]:
        """A backup copy, or a file of notes or saved output."""
        path, text = self._rng.choice(list(_NOTE_FILES.items()))
        if self._rng.random() < 0.3:
            source = PurePosixPath(self._rng.choice(self._library.recipe["sources"]))
            parts = {"name": source.name, "stem": source.stem, "suffix": source.suffix}
            path = str(source.with_name(self._rng.choice(_BACKUPS).format(**parts)))
            text = files[str(source)].removesuffix("\n")
        if path in self._paths:
            return []
        self._paths.add(path)
        return [Change(path, 0, 0, "scratch", labelled(text, "scratch"))]

    def _site(self, paths: list[str] | None = None) -> tuple[str, Site]:
        return self._rng.choice(self._free_sites(paths or list(self._library.places)))

    def _free_sites(self, paths: list[str]) -> list[tuple[str, Site]]:
        return [
            (path, site)
            for path in paths
            for site in self._library.places[path].sites
            if (path, site.row) not in self._notes
            and not any(c.path == path and c.start < site.row < c.end for c in self._taken)
        ]

    def _from_form(self, form: Recipe, label: str, path: str, site: Site) -> list[Change]:
        name = self._names.pop()
        camel = re.sub("_(.)", lambda match: match[1].upper(), name)
        values = {"name": name, "NAME": name.upper(), "camel": camel, "n": self._rng.randint(1, 9)}
        values |= {"var": site.var, "function": site.function}
        places, changes = self._library.places[path], []
        needs = form.get("needs")
        if needs and needs not in self._library.files[path]:
            # An import that slop brought in is no slop once deliberate output uses it.
            if (path, needs) not in self.imports or label == "output":
                row = places.imports
                self.imports[path, needs] = Change(path, row, row, label, labelled(needs, label))
        if "top" in form:
            row = max(
                (row for row in places.definitions if row <= site.row), default=places.imports
            )
            changes.append(
                Change(path, row, row, label, labelled(fill(form["top"], **values), label))
            )
        if "body" in form:
            lines = labelled(fill(form["body"], **values), label, site.indent)
            changes.append(self._take(Change(path, site.row, site.row, label, lines)))
        return changes

    def _take(self, change: Change) -> Change:
        self._taken.append(change)
        return change
