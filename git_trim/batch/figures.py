"""The size of a patch, as the TRIM paper's Table IV and its kernel tables count it."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain, groupby

from git_trim.diffs import FileDiff, read_diff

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
    for file in read_diff(patch):
        edits = _edits(file)
        counts[_kind(file)] += sum(map(len, edits))
        if not file.created:
            counts["edits"] += len(edits)
    return counts


def c_lines(patch: str) -> Counter[str]:
    """By path, the changed lines of the .c and .h files that the base has."""
    counts: Counter[str] = Counter()
    for file in read_diff(patch):
        if file.path.endswith((".c", ".h")) and not file.created:
            counts[file.path] += sum(map(len, _edits(file)))
    return counts


def same_change(patch: str, other: str) -> bool:
    """Whether both add and delete the same lines of the same files, whatever the context."""
    return _changed_lines(patch) == _changed_lines(other)


def _kind(file: FileDiff) -> str:
    if file.created:
        return "scratch"
    for kind, paths in _KIND_BY_PATH.items():
        if re.search(paths, file.path):
            return kind
    return "source"


def _changed_lines(patch: str) -> dict[str, list[str]]:
    """By path, the added lines and then the deleted ones."""
    changed = {}
    for file in read_diff(patch):
        if file.hunks:
            changed[file.path] = sorted(chain.from_iterable(_edits(file)), key=lambda line: line[0])
    return changed


def _edits(file: FileDiff) -> list[list[str]]:
    """Each unbroken run of added and deleted lines, with their signs."""
    edits = []
    for hunk in file.hunks:
        lines = [line for line in hunk.lines if line.sign != "\\"]
        for is_changed, run in groupby(lines, lambda line: line.sign != " "):
            if is_changed:
                edits.append([line.sign + line.text for line in run])
    return edits
