"""Which tests reach each piece, by the map from the tip's own run.

A map misses things: caches, session fixtures, tests that read source. So it labels pieces and
chooses which tests run first, and never removes anything by itself.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from git_trim.change.model import Piece
from git_trim.environment import Coverage
from git_trim.testing.check import Check, SingleTest

_MOST_TESTS_FOR_A_PIECE = 20
_MOST_TESTS = 200


def watched_lines(pieces: Iterable[Piece]) -> dict[str, list[int]]:
    """The lines to map, by path and counted from 1."""
    lines: dict[str, set[int]] = {}
    for piece in pieces:
        if piece.run_lines:
            lines.setdefault(piece.path, set()).update(piece.run_lines)
    return {path: sorted(line + 1 for line in found) for path, found in lines.items()}


class Reach:
    def __init__(
        self,
        maps: Mapping[Check, Coverage],
        visible: Mapping[Check, Collection[str]],
        changed_tests: Iterable[str],
    ) -> None:
        """`visible` has the changed paths that each check could judge, by folder and language."""
        self._maps = maps
        self._visible = visible
        self._loaded = {path for coverage in maps.values() for path in coverage.reached}
        self._loaded_folders = {posixpath.dirname(path) for path in self._loaded}
        self._changed_tests = [posixpath.basename(path).partition(".")[0] for path in changed_tests]
        self.tests = cache(self._tests)
        self._is_new_test = cache(self._is_in_a_changed_file)

    def _tests(self, piece: Piece) -> frozenset[SingleTest]:
        found: set[SingleTest] = set()
        for check, coverage in self._maps.items():
            lines = coverage.reached.get(piece.path)
            if lines:
                names = set[str]().union(*(lines.get(line + 1, ()) for line in piece.run_lines))
                found.update(SingleTest(check, name) for name in names)
        return frozenset(found)

    def named_tests(self, pieces: Iterable[Piece]) -> set[SingleTest]:
        return {test for piece in pieces for test in self.tests(piece) if test.name}

    def likeliest(self, tests: Iterable[SingleTest]) -> list[SingleTest]:
        """A few that may well fail. The branch's own tests were written for this code."""
        ordered = sorted(tests, key=lambda test: (not self._is_new_test(test.name), test.name))
        return ordered[:_MOST_TESTS_FOR_A_PIECE]

    def first_tests(self, pieces: Iterable[Piece]) -> set[SingleTest]:
        """The tests to run first on a candidate that lacks these pieces."""
        chosen: set[SingleTest] = set()
        for piece in pieces:
            if len(chosen) < _MOST_TESTS:
                chosen.update(self.likeliest(self.named_tests([piece])))
        return chosen

    def is_measured(self, path: str) -> bool:
        """Whether every check that could run the file has told which of its lines ran."""
        checks = [check for check, paths in self._visible.items() if path in paths]
        return bool(checks) and all(
            check in self._maps and path in self._maps[check].measured for check in checks
        )

    def never_runs(self, piece: Piece) -> bool:
        if not self.is_measured(piece.path) or self.tests(piece):
            return False
        # Outside a function, a line may be a declaration, which matters without ever running.
        return piece.path not in self._loaded or bool(piece.function and piece.run_lines)

    def is_unseen(self, path: str) -> bool:
        """Whether it is in a language or a folder that no command loads."""
        if path in self._loaded:
            return False
        if not any(path in paths for paths in self._visible.values()):
            return True
        if not self.is_measured(path):
            return False
        # A new module beside or below loaded ones is merely untested.
        folder = posixpath.dirname(path)
        while folder not in self._loaded_folders and "/" in folder:
            folder = posixpath.dirname(folder)
        return folder not in self._loaded_folders

    def _is_in_a_changed_file(self, test: str) -> bool:
        return any(stem in test for stem in self._changed_tests)
