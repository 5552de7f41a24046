"""Building the trees that the tests run on, and saying how each may differ from the tip."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache, partial

from git_trim.branch import Branch
from git_trim.change.model import Piece
from git_trim.change.needs import Pieces
from git_trim.deliver.formatter import formatted
from git_trim.git.store import FILE, Entry
from git_trim.plan import Plan
from git_trim.result import Reason
from git_trim.suite import Suite
from git_trim.testing.candidate import StoredCandidate
from git_trim.testing.observation import Allowances

# The words of a string: what a print shows, or the title of a test.
_QUOTED = re.compile(r"""["'`]([^"'`{}%$\\\n]{4,})""")


class Candidates:
    def __init__(self, branch: Branch, plan: Plan, suite: Suite, formatter: str | None) -> None:
        self._branch = branch
        self._plan = plan
        self._formatter = formatter
        self._formatted = lru_cache(8)(partial(formatted, branch))
        self._restored = {
            path: Entry(FILE, branch.store.write_blob(text))
            for path, text in suite.restored.items()
        }
        self._prints: dict[int, tuple[str, ...]] = {}
        for finding in plan.findings:
            if finding.prints:
                self._prints[finding.pieces[0].number] = finding.prints
        #: The agent's own scripts, which are there for the search and not in the result.
        self.borrowed_paths = {*suite.restored, *(piece.path for piece in plan.scratch_checks)}
        self.borrowed_modules = _module_names(self.borrowed_paths)

    def tree(self, removed: Pieces) -> str:
        """As it would be committed."""
        tree = self._plan.change.tree(removed)
        return self._formatted(tree, self._formatter) if self._formatter else tree

    def exactly(self, tree: str) -> StoredCandidate:
        return StoredCandidate(self._branch.store, self._branch.span.base, tree)

    def with_scripts(self, revision: str) -> StoredCandidate:
        """Any commit or tree, with the deleted scripts that the commands name put back."""
        store = self._branch.store
        missing = {}
        for path, entry in self._restored.items():
            if not store.entry(revision, path):
                missing[path] = entry
        return self.exactly(store.edit_tree(revision, missing))

    def allowances(self, removed: Pieces, chosen: Pieces = frozenset()) -> Allowances:
        """Debug output goes with its code. So do the output and the tests that were chosen."""
        printed: set[str] = set()
        for number in removed & self._prints.keys():
            printed.update(self._prints[number])
        tests: set[str] = set()
        for number in removed & chosen:
            piece = self._plan.change.pieces[number]
            quoted = _quoted_texts(piece)
            printed.update(quoted)
            if self._may_hold_a_test(piece):
                tests.update(quoted, _module_names([piece.path]))
                if piece.within:
                    tests.add(piece.within.rpartition(".")[2])
        return Allowances(printed, tests)

    def _may_hold_a_test(self, piece: Piece) -> bool:
        """Examples in comments and docs are run as tests too."""
        protection = self._plan.protected.get(piece)
        return piece.is_prose or bool(
            protection and protection.reason in (Reason.TEST, Reason.DOCS)
        )


def _module_names(paths: Iterable[str]) -> list[str]:
    """What the names of each file's tests contain."""
    stems = (posixpath.splitext(posixpath.basename(path))[0] for path in paths)
    return [stem for stem in stems if not stem.startswith("__")]


def _quoted_texts(piece: Piece) -> set[str]:
    lines = piece.file.change.new_lines
    text = b"".join(lines[line] for line in piece.added).decode(errors="replace")
    return {words.strip() for words in _QUOTED.findall(text) if re.search(r"\w{3}", words)}
