"""The stages of a search, in order, and what they found."""

from __future__ import annotations

import time
from collections.abc import Sequence

from git_trim.branch import Branch
from git_trim.budget import Budget, OutOfBudget
from git_trim.change.model import Kind, Piece, numbers
from git_trim.change.needs import Pieces
from git_trim.dialogue import Dialogue
from git_trim.environment import Reviewer
from git_trim.plan import Plan
from git_trim.result import Note, Reason, Status
from git_trim.rules.roles import role_of
from git_trim.search.abandoned import AbandonedFinder
from git_trim.search.choosing import choose
from git_trim.search.confirmation import Confirmation
from git_trim.search.grouping import Groups, by_depth, by_edit, by_file, by_step
from git_trim.search.hunches import hunches
from git_trim.search.judge import PieceJudge, Trials
from git_trim.search.passes import remove_suspects, remove_untested, survey
from git_trim.search.state import Search
from git_trim.search.step_outcomes import StepOutcomes
from git_trim.search.verdicts import Evidence
from git_trim.settings import Settings
from git_trim.testing.oracle import Oracle
from git_trim.testing.reference import Finding, Trial

# Telling needed from untested changes no result, so without a budget it gets only so much.
_SURVEY_SECONDS = 300
_MOST_NESTED_SURVEYED = 40
_BLIND = Note(
    "blind",
    "The tests pass with every source change reverted, so they say nothing about this branch. "
    "Only what plainly does nothing was considered. Add a test that fails without the change.",
)


class Decision:
    def __init__(
        self,
        branch: Branch,
        plan: Plan,
        settings: Settings,
        trials: Trials,
        oracle: Oracle,
        reviewers: Sequence[Reviewer],
        budget: Budget,
        dialogue: Dialogue,
        evidence: Evidence,
        subdirectory: str,
    ) -> None:
        self._branch, self._plan, self._settings, self._trials = branch, plan, settings, trials
        self._oracle, self._budget, self._dialogue = oracle, budget, dialogue
        self._evidence, self._subdirectory = evidence, subdirectory
        self._judge = PieceJudge(
            branch, plan, trials, oracle, reviewers, lambda: self._search.removed
        )
        self._search: Search = Search(plan.needs, self._judge)
        evidence.rulings = self._search.rulings
        self._inert: Pieces = frozenset()  # Removed for reasons that do not rest on the tests.
        self._reversal: tuple[Trial, Finding] | None = None  # Unless the tests are blind.

    def make(self) -> None:
        """Fill in the evidence. Whatever ends the search, only a tree that passed is left there."""
        evidence = self._evidence
        try:
            try:
                self._establish()
            except OutOfBudget:
                evidence.status = Status.PARTIAL
                return
            try:
                self._find_removals()
            except OutOfBudget:
                evidence.status = Status.PARTIAL
            wanted = self._search.removed | self._droppable_checks()
            if self._dialogue.is_interactive:
                wanted = choose(self._branch, self._plan, evidence, wanted, self._dialogue)
            self._budget.release_reserve()
            self._stage("Confirming", 1)
            final = Confirmation(
                self._plan, self._trials, self._oracle, evidence, self._subdirectory
            )
            evidence.removed = final.settle(wanted, self._inert)
        except KeyboardInterrupt:
            evidence.status = Status.INTERRUPTED
            evidence.removed = self._search.removed

    def _establish(self) -> None:
        """The full change must pass, and its reversal should fail."""
        plan, oracle = self._plan, self._oracle
        source = [plan.pieces[number] for number in self._source()]
        is_wanted = not self._settings.check or bool(
            any(suspicion.needs_sight for suspicion in plan.suspects.values())
            or self._branch.failed_steps
        )
        has_code = any(
            piece not in plan.suspects or plan.suspects[piece].needs_sight for piece in source
        )
        reversal = self._trials.without(numbers(source)) if has_code and is_wanted else None
        self._stage("Checking the tests", 2)
        base = self._trials.of_tree(self._branch.span.base)
        oracle.establish(reversal, base, self._trials.borrowed_modules, self._subdirectory)
        self._budget.reserved_runs = 1 + bool(self._trials.borrowed_paths)
        self._budget.reserved_seconds = oracle.reference.seconds
        if not all(check.environment.tests_behaviour for check in oracle.reference.checks):
            self._evidence.is_blind = True
        elif reversal:
            self._look_at_reversal(reversal)

    def _source(self) -> Pieces:
        """What the reversal takes out. Deleted tests and manifests stay deleted."""
        pieces = (*self._plan.open_pieces, *self._plan.leaders)
        return numbers(p for p in pieces if p.file.change.new or not role_of(p.path))

    def _look_at_reversal(self, reversal: Trial) -> None:
        finding = next(self._oracle.judge([reversal], 1))
        if finding and finding.objection.reason is not Reason.UNDECIDED:
            self._reversal = reversal, finding
            return
        note = Note("undecided", f"With the change reverted, {finding}") if finding else _BLIND
        self._evidence.notes.insert(0, note)
        self._evidence.is_blind, self._reversal = True, None

    def _find_removals(self) -> None:
        plan, search = self._plan, self._search
        sees = self._reversal is not None
        suspects = [
            piece
            for piece in plan.open_pieces
            if piece in plan.suspects and (sees or not plan.suspects[piece].needs_sight)
        ]
        try:
            is_all = not (sees and self._may_find_more(suspects))
            self._remove_slop(suspects, "Removing slop", is_all)
        finally:
            self._inert = search.removed
        # The reversal may have failed only for want of a file that looked like scratch.
        used = {p.number for p in suspects if p.kind is Kind.FILE} - search.removed
        if sees and used:
            self._look_at_reversal(self._trials.without(self._source() - used))
        if not self._reversal or self._oracle.reference.is_flaky:
            return
        rest = [piece for piece in plan.open_pieces if piece.number not in search.removed]
        if self._settings.aggressive and not self._settings.check:
            search.removable = numbers((*plan.open_pieces, *plan.leaders))
            self._stage("Removing what is untested", len(rest))
            pieces = [number for layer in by_depth(rest) for number in layer]
            levels = [by_step(rest), by_file(rest), by_edit(rest)]
            remove_untested(search, pieces, levels, self._hunches(rest))
            return
        if self._settings.check:
            rest = rest if any(piece.step in self._branch.failed_steps for piece in rest) else []
        self._survey([piece for piece in rest if piece not in suspects])
        if abandoned := self._find_abandoned(rest):
            self._remove_slop([*suspects, *abandoned], "Removing abandoned attempts")

    def _may_find_more(self, suspects: Sequence[Piece]) -> bool:
        """Whether a later stage could remove something besides these."""
        others = set(self._plan.open_pieces).difference(suspects)
        if self._settings.check:
            return any(piece.step in self._branch.failed_steps for piece in others)
        return len(others if self._settings.aggressive else {p.step for p in others}) > 1

    def _remove_slop(self, suspects: Sequence[Piece], stage: str, is_all: bool = False) -> None:
        self._search.removable = numbers((*suspects, *self._plan.leaders))
        self._stage(stage, 1)
        # The first candidate lacks them all, and usually passes.
        self._judge.next_may_be_final = is_all and not self._plan.scratch_checks
        try:
            remove_suspects(self._search, [piece.number for piece in suspects])
        finally:
            self._judge.next_may_be_final = False

    def _survey(self, pieces: list[Piece]) -> None:
        plan, budget = self._plan, self._budget
        self._search.removable = numbers((*plan.open_pieces, *plan.leaders))
        outermost, *nested = by_depth(pieces) or [[]]
        deadline = budget.deadline
        if not (self._settings.max_time or self._settings.max_runs):
            budget.deadline = (
                time.monotonic() + _SURVEY_SECONDS + 10 * self._oracle.reference.seconds
            )
            nested = [[n for layer in nested for n in layer][:_MOST_NESTED_SURVEYED]]
        self._stage("Finding what the tests need", len(outermost) + sum(map(len, nested)))
        try:
            survey(self._search, by_step(pieces), [outermost, *nested], self._hunches(pieces))
        except OutOfBudget:
            self._evidence.status = Status.PARTIAL
        finally:
            budget.deadline = deadline

    def _hunches(self, pieces: Sequence[Piece]) -> Groups:
        commands = [check.line for check in self._oracle.reference.checks]
        return hunches(self._branch, pieces, commands, self._subdirectory)

    def _find_abandoned(self, pieces: list[Piece]) -> list[Piece]:
        assert self._reversal
        ruled = [(p, r) for p in pieces if (r := self._search.rulings.get(p.number))]
        untested = [piece for piece, ruling in ruled if ruling.passed]
        needed = [p for p, ruling in ruled if not ruling.passed]
        if not untested:
            return []
        self._stage("Replaying steps", len({piece.step for piece in untested}))
        outcomes = StepOutcomes(
            self._branch, self._trials, self._oracle, self._reversal, not self._settings.check
        )
        found = AbandonedFinder(self._plan, outcomes).find(untested, needed)
        self._plan.suspects = found | self._plan.suspects
        return list(found)

    def _droppable_checks(self) -> Pieces:
        checks, removed = numbers(self._plan.scratch_checks), self._search.removed
        if checks and not (ruling := self._judge.review(removed, removed | checks)).passed:
            self._search.rulings.update(dict.fromkeys(checks, ruling))
            return frozenset()
        return checks

    def _stage(self, name: str, total: int) -> None:
        done = 0

        def advance() -> None:
            nonlocal done
            self._dialogue.progress(name, done, max(total, done + 1), self._budget.runs)
            done += 1

        self._judge.on_ruling = advance
        advance()
