"""A project of any size whose branch raises one limit per edit, in live code.

Nothing in an edit's text says whether it is needed. A needed edit's test asks for an amount
above the old limit; the other tests ask for one below it, and pass either way.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.downloads import built_once
from bench.repositories import Commit, create
from bench.tools import Branch

_OLD_LIMIT, _NEW_LIMIT = 100, 2500
_EDITS_PER_MODULE = 10


@dataclass(frozen=True)
class Tariffs:
    edits: int
    steps: int
    needed: tuple[int, ...]
    #: named: a test per function. status: a silent script that calls the needed functions.
    #: opaque: the same, but it builds their names, so that nothing shows what it reaches.
    check: str = "opaque"
    suite_seconds: float = 0
    lines_per_edit: int = 1  # Replaced, so that an edit changes twice as many.
    other_files: int = 0

    @property
    def minimum(self) -> int:
        return 2 * self.lines_per_edit * len(self.needed)

    def branch(self, name: str, work: Path) -> Branch:
        version = hashlib.sha256(repr(self).encode() + Path(__file__).read_bytes()).hexdigest()[:8]
        repo = built_once(work / f"{name}-{version}", self._build)
        # Without -B, slopcut can judge a candidate by the bytecode of the one before.
        test = "python -B -m unittest" if self.check == "named" else "python -B -S check.py"
        return Branch(name, repo, (test,))

    @property
    def _modules(self) -> int:
        return max(1, self.edits // _EDITS_PER_MODULE)

    def _build(self, repo: Path) -> None:
        files = {f"data/{n // 100}/{n}.txt": f"record {n}\n" for n in range(self.other_files)}
        files |= self._sources(range(self._modules), edits_made=0)
        files |= {"tariffs/__init__.py": ""}
        files |= self._suite() if self.check == "named" else self._check()
        create(repo, files, self._commits())

    def _commits(self) -> Iterator[Commit]:
        for step in range(self.steps):
            first, end = (self.edits * n // self.steps for n in (step, step + 1))
            modules = sorted({edit % self._modules for edit in range(first, end)})
            yield Commit(f"Step {step + 1}", self._sources(modules, edits_made=end))

    def _sources(self, modules: range | list[int], edits_made: int) -> dict[str, str]:
        return {
            f"tariffs/zone_{module}.py": "\n\n".join(
                self._function(edit, _NEW_LIMIT if edit < edits_made else _OLD_LIMIT)
                for edit in range(module, self.edits, self._modules)
            )
            for module in modules
        }

    def _function(self, edit: int, limit: int) -> str:
        limits = (
            f"    amount = min(amount, {limit + edit + n})\n" for n in range(self.lines_per_edit)
        )
        return f"def charge_{edit}(amount):\n{''.join(limits)}    return amount\n"

    def _expectation(self, edit: int) -> tuple[str, int]:
        amount = edit + (_OLD_LIMIT + _NEW_LIMIT) // 2 if edit in self.needed else _OLD_LIMIT // 2
        module = f"zone_{edit % self._modules}"
        if self.check == "opaque":
            return f"getattr({module}, 'charge_%d' % {edit})({amount})", amount
        return f"{module}.charge_{edit}({amount})", amount

    def _suite(self) -> dict[str, str]:
        files = {"tests/__init__.py": ""}
        for module in range(self._modules):
            text = (
                f"import time\nimport unittest\n\nfrom tariffs import zone_{module}\n\n\n"
                "class ChargeTest(unittest.TestCase):\n"
                f"    def setUp(self):\n        time.sleep({self.suite_seconds / self.edits})\n"
            )
            for edit in range(module, self.edits, self._modules):
                call, amount = self._expectation(edit)
                text += f"\n    def test_charge_{edit}(self):\n"
                text += f"        self.assertEqual({call}, {amount})\n"
            files[f"tests/test_zone_{module}.py"] = text
        return files

    def _check(self) -> dict[str, str]:
        modules = ", ".join(sorted({f"zone_{edit % self._modules}" for edit in self.needed}))
        rows = "".join("    {} == {},\n".format(*self._expectation(edit)) for edit in self.needed)
        return {
            "check.py": f"import sys\nimport time\n\nfrom tariffs import {modules}\n\n"
            f"time.sleep({self.suite_seconds})\nresults = [\n{rows}]\n"
            "sys.exit(0 if all(results) else 1)\n"
        }
