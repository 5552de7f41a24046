"""Maps of the lines that ran, from reports that name no tests: lcov and Cobertura.

A report lists only the files that its tool looked at, so a file that it leaves out is not
measured. Within a file it lists only some lines, such as each statement's first.
"""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from git_trim.environment import Coverage
from git_trim.errors import TrimError

Hits = dict[int, bool]  # By line: whether it ran.


def merged(maps: Sequence[Coverage]) -> Coverage:
    reached: dict[str, dict[int, set[str]]] = {}
    for one in maps:
        for path, tests_by_line in one.reached.items():
            lines = reached.setdefault(path, {})
            for line, tests in tests_by_line.items():
                lines.setdefault(line, set()).update(tests)
    return Coverage(reached, {path for one in maps for path in one.measured})


def lines_that_ran(hits: Hits, watched: Iterable[int]) -> list[int]:
    """A line that the report leaves out has not run only if it lies between two that have not."""
    listed = sorted(hits)
    ran = []
    for line in watched:
        if line in hits:
            has_run = hits[line]
        else:
            at = bisect_left(listed, line)
            is_outside = at in (0, len(listed))
            has_run = is_outside or hits[listed[at - 1]] or hits[listed[at]]
        if has_run:
            ran.append(line)
    return ran


def read_coverage_report(
    report: Path, tree: Path, watched: Mapping[str, Collection[int]], project: str = ""
) -> Coverage:
    """`project` is the folder that its paths start from, if that is known."""
    content = report.read_bytes()
    try:
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            files, sources = _read_cobertura(content)
        else:
            files, sources = _read_lcov(content.decode("utf-8-sig", errors="replace")), []
    except (ValueError, KeyError, ElementTree.ParseError) as error:
        raise TrimError(
            f"{report.name} is neither an lcov nor a Cobertura report: {error}.",
            "Correct the `coverage` setting, or remove it.",
        ) from None
    # Relative names start from a folder that the report gives, or from its project's top.
    folders = [*sources, *(str(folder) for folder in report.parents if folder.is_relative_to(tree))]
    reached = {}
    for name, hits in files.items():
        path = _place(name, [project] if project else [*folders, str(tree)], tree)
        # A file in which nothing ran may have run as a built copy.
        if path in watched and any(hits.values()):
            reached[path] = {line: {""} for line in lines_that_ran(hits, watched[path])}
    return Coverage(reached, set(reached))


def _place(name: str, folders: Sequence[str], tree: Path) -> str:
    for folder in folders:
        file = tree / folder / name
        if os.path.isfile(file):
            return os.path.relpath(os.path.realpath(file), os.path.realpath(tree))
    return ""


def _read_lcov(text: str) -> dict[str, Hits]:
    files: dict[str, Hits] = {}
    hits: Hits = {}
    for line in text.splitlines():
        key, _, value = line.partition(":")
        if key == "SF":
            hits = files.setdefault(value, {})
        elif key == "DA":
            number, count = value.split(",")[:2]
            _add_hit(hits, number, count)
    if text.strip() and not files:
        raise ValueError("it names no source file")
    return files


def _read_cobertura(content: bytes) -> tuple[dict[str, Hits], list[str]]:
    root = ElementTree.fromstring(content)
    if root.tag != "coverage":
        raise ValueError(f"its root is <{root.tag}>")
    files: dict[str, Hits] = {}
    for element in root.iter("class"):
        hits = files.setdefault(element.attrib["filename"], {})
        for line in element.iter("line"):
            _add_hit(hits, line.attrib["number"], line.attrib["hits"])
    return files, [source.text.strip() for source in root.iter("source") if source.text]


def _add_hit(hits: Hits, number: str, count: str) -> None:
    hits[int(number)] = hits.get(int(number), False) or float(count) != 0
