"""The size of a patch, as Table IV of the TRIM paper counts it."""

from __future__ import annotations

import os
import re
from collections import Counter
from itertools import chain, groupby

from git_trim.report.patch import PatchFile, read_patch

KINDS = ("source", "tests", "docs", "build", "scratch")
# The first that fits. These are the paper's, not the verdicts', so that figures can be compared.
_KIND_BY_PATH = {
    "build": r"(^|/)(setup\.py|conftest\.py|Makefile|MANIFEST\.in|requirements[^/]*)$"
    r"|\.(cfg|ini|toml|ya?ml)$",
    "tests": r"(^|/)(tests?|testing)/|(^|/)test_[^/]*$|_test\.py$",
    "docs": r"(^|/)docs?/|\.(rst|md|txt)$|(^|/)(CHANGELOG|CHANGES)[^/]*$",
}


def patch_size(patch: str) -> Counter[str]:
    """Lines by kind of file, and `edits`: their unbroken runs in the files that the base has."""
    counts: Counter[str] = Counter()
    for file in read_patch(os.fsencode(patch)):
        edits, is_new = _edits(file), file.has_header("new file")
        fitting = (kind for kind, paths in _KIND_BY_PATH.items() if re.search(paths, file.path))
        counts["scratch" if is_new else next(fitting, "source")] += sum(map(len, edits))
        counts["edits"] += 0 if is_new else len(edits)
    return counts


def same_change(patch: str, other: str) -> bool:
    """Whether both add and delete the same lines of the same files, whatever the context."""

    def changes(text: str) -> dict[str, list[str]]:
        return {
            file.path: sorted(chain.from_iterable(_edits(file)), key=lambda line: line[0])
            for file in read_patch(os.fsencode(text))
            if file.hunks
        }

    return changes(patch) == changes(other)


def _edits(file: PatchFile) -> list[list[str]]:
    """The added and deleted lines, with their signs."""
    bodies = ([x.sign + x.text for x in hunk.lines if x.sign != "\\"] for hunk in file.hunks)
    runs = (run for body in bodies for run in groupby(body, lambda line: line[0] != " "))
    return [list(lines) for is_changed, lines in runs if is_changed]
