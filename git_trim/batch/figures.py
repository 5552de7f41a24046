"""The size of a patch, as Table IV of the TRIM paper counts it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

KINDS = ("source", "tests", "docs", "build", "scratch")
# The first that fits. These are the paper's, not the verdicts', so that figures can be compared.
_KIND_BY_PATH = {
    "build": r"(^|/)(setup\.py|conftest\.py|Makefile|MANIFEST\.in|requirements[^/]*)$"
    r"|\.(cfg|ini|toml|ya?ml)$",
    "tests": r"(^|/)(tests?|testing)/|(^|/)test_[^/]*$|_test\.py$",
    "docs": r"(^|/)docs?/|\.(rst|md|txt)$|(^|/)(CHANGELOG|CHANGES)[^/]*$",
}
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")


@dataclass
class FileDiff:
    path: str
    is_new: bool
    changed: list[str] = field(default_factory=list)  # Added and deleted lines, with their sign.
    edits: int = 0  # Unbroken runs of those.

    @property
    def kind(self) -> str:
        fitting = (kind for kind, paths in _KIND_BY_PATH.items() if re.search(paths, self.path))
        return "scratch" if self.is_new else next(fitting, "source")


def count(patch: str) -> Counter[str]:
    """`edits`, and lines by kind of file. Edits are those to files that the base has."""
    counts: Counter[str] = Counter()
    for file in _files(patch):
        counts[file.kind] += len(file.changed)
        counts["edits"] += 0 if file.is_new else file.edits
    return counts


def same_change(patch: str, other: str) -> bool:
    """Whether both add and delete the same lines of the same files, whatever the context."""

    def changes(text: str) -> dict[str, list[str]]:
        return {file.path: sorted(file.changed, key=lambda line: line[0]) for file in _files(text)}

    return changes(patch) == changes(other)


def _files(patch: str) -> list[FileDiff]:
    files, old_path = [], ""
    lines = iter(patch.split("\n"))
    for line in lines:
        if line.startswith("--- "):
            old_path = _path(line)
        elif line.startswith("+++ "):
            files.append(FileDiff(_path(line) or old_path, is_new=not old_path))
        elif files and (hunk := _HUNK.match(line)):
            old, new, body = int(hunk[1] or 1), int(hunk[2] or 1), []
            while (old > 0 or new > 0) and (row := next(lines, None)) is not None:
                if not row.startswith("\\"):
                    old, new = old - (row[:1] != "+"), new - (row[:1] != "-")
                    body.append(row)
            for changed, run in groupby(body, lambda row: row[:1] in ("+", "-")):
                if changed:
                    files[-1].changed.extend(run)
                    files[-1].edits += 1
    return files


def _path(header: str) -> str:
    name = header[4:].partition("\t")[0].strip('"\r')
    return "" if name == "/dev/null" else name.partition("/")[2]
