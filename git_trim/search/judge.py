"""Ruling on sets of removed pieces: by syntax, then by the tests, then by any reviewers."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from git_trim.branch import Branch
from git_trim.change.needs import Pieces
from git_trim.environment import Reviewer
from git_trim.git.store import FILE, Entry
from git_trim.languages.names import WORD
from git_trim.plan import Plan
from git_trim.result import Reason
from git_trim.search.state import Ruling
from git_trim.testing.candidate import StoredCandidate
from git_trim.testing.observation import Allowances
from git_trim.testing.oracle import Oracle
from git_trim.testing.reference import Finding, Trial

_BROKEN_SYNTAX = Ruling(Reason.STRUCTURE, "The file does not parse without it.")
_PASSED = Ruling(Reason.TESTS_PASS, "The tests pass without it.")
_TEST_AFFIX = re.compile(r"^[Tt]est_?|_?[Tt]ests?$")


class Trials:
    """Builds what the oracle is to run."""

    def __init__(self, branch: Branch, plan: Plan, restored: Mapping[str, bytes]) -> None:
        self._store, self._base, self._plan = branch.store, branch.span.base, plan
        self._restored = {
            path: Entry(FILE, self._store.write_blob(text)) for path, text in restored.items()
        }
        self._prints = {
            p.number: found.prints for p, found in plan.suspects.items() if found.prints
        }
        #: Files that are there for the search and not in the result.
        self.borrowed_paths = {*restored, *(piece.path for piece in plan.scratch_checks)}
        self.borrowed_modules = [
            posixpath.splitext(posixpath.basename(path))[0]
            for path in self.borrowed_paths
            if not path.endswith("__init__.py")
        ]

    def of_tree(self, revision: str) -> StoredCandidate:
        """Any tree, with the deleted scripts that the commands name put back."""
        store = self._store
        missing = {p: entry for p, entry in self._restored.items() if not store.entry(revision, p)}
        tree = store.edit_tree(revision, missing) if missing else store.tree_of(revision)
        return StoredCandidate(store, self._base, tree)

    def without(self, removed: Pieces) -> Trial:
        return Trial(
            self.of_tree(self._plan.change.tree(removed)), Allowances(self._texts(removed))
        )

    def exactly(self, removed: Pieces) -> Trial:
        """The very tree that would be committed."""
        candidate = StoredCandidate(self._store, self._base, self._plan.change.tree(removed))
        return Trial(candidate, Allowances(self._texts(removed), self.borrowed_modules))

    def _texts(self, removed: Pieces) -> set[str]:
        return {text for number in removed & self._prints.keys() for text in self._prints[number]}


class PieceJudge:
    def __init__(
        self,
        branch: Branch,
        plan: Plan,
        trials: Trials,
        oracle: Oracle,
        reviewers: Sequence[Reviewer],
        accepted: Callable[[], Pieces],
    ) -> None:
        self._branch, self._plan, self._trials = branch, plan, trials
        self._oracle, self._reviewers, self._accepted = oracle, reviewers, accepted
        self.on_ruling: Callable[[], None] = lambda: None
        self.next_may_be_final = False

    def __call__(self, candidates: Sequence[Pieces]) -> Iterator[Ruling]:
        accepted = self._accepted()
        sound = list(map(self._plan.change.parses, candidates))
        runnable = [removed for removed, parses in zip(candidates, sound, strict=True) if parses]
        findings = self._oracle.judge(map(self._trial, runnable), len(runnable))
        for removed, parses in zip(candidates, sound, strict=True):
            if not parses:
                ruling = _BROKEN_SYNTAX
            elif finding := next(findings):
                ruling = self._rejection(finding, removed, removed - accepted)
            else:
                ruling = self.review(accepted, removed)
            self.on_ruling()
            yield ruling

    def _trial(self, removed: Pieces) -> Trial:
        may_be_final, self.next_may_be_final = self.next_may_be_final, False
        return self._trials.without(removed)._replace(may_be_final=may_be_final)

    def review(self, before: Pieces, after: Pieces) -> Ruling:
        """Ask the reviewers about a removal that the tests accept."""
        if not self._reviewers:
            return _PASSED
        store, span, build = self._branch.store, self._branch.span, self._plan.change.tree
        change = store.patch(span.base, span.head).decode(errors="replace")
        removal = store.patch(build(before), build(after)).decode(errors="replace")
        evidence = _PASSED.evidence
        for reviewer in self._reviewers:
            opinion = reviewer.review(change, removal)
            evidence += f" {reviewer.name}: {opinion.why}"
            if opinion.veto:
                return Ruling(Reason.VETOED, evidence)
        return Ruling(Reason.TESTS_PASS, evidence)

    def _rejection(self, finding: Finding, removed: Pieces, extra: Pieces) -> Ruling:
        pieces, suspects = self._plan.pieces, self._plan.suspects
        if len(extra) == 1 and pieces[min(extra)] in suspects:
            self._oracle.doubt(self._trials.without(removed), finding)
            if self._oracle.reference.is_flaky:
                return Ruling(Reason.FLAKY, "The tests both passed and failed without it.")
        evidence = f"Without it, {finding}"
        return Ruling(finding.objection.reason, evidence, self._named_in(finding) & extra)

    def _named_in(self, finding: Finding) -> Pieces:
        """The pieces in functions that a failure names, itself or as `test_NAME`."""
        seen = finding.seen
        failures = (line for line in seen.tail.splitlines() if not line.endswith(("ok", "PASSED")))
        text = " ".join(seen.tally.failed if seen.tally and seen.tally.failed else failures)
        words = set(WORD.findall(text))
        words |= {_TEST_AFFIX.sub("", word) for word in words}
        words |= {word[:end] for word in words for end, letter in enumerate(word) if letter == "_"}
        return frozenset(n for word in words for n in self._pieces_by_function.get(word, ()))

    @cached_property
    def _pieces_by_function(self) -> Mapping[str, Iterable[int]]:
        found: dict[str, list[int]] = {}
        for piece in self._plan.open_pieces:
            if piece.file.new:
                for name in piece.file.new.names.scopes[piece.position][-1:]:
                    found.setdefault(name, []).append(piece.number)
        return found
