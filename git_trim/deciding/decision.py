"""The stages of a search, in order, and what they found."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from git_trim.budget import Budget, OutOfBudget
from git_trim.command_lines import named_paths
from git_trim.deciding.abandoned import AbandonedFinder
from git_trim.deciding.grouping import by_depth, by_edit, by_file, by_step
from git_trim.deciding.judge import PieceJudge, Trials
from git_trim.deciding.verdicts import Evidence, piece_results
from git_trim.dialogue import Dialogue, Offer
from git_trim.environment import Reviewer
from git_trim.oracle.oracle import Finding, Oracle
from git_trim.oracle.pool import Check
from git_trim.pieces.model import Piece
from git_trim.plan import Plan
from git_trim.result import Note, Reason, Status, Verdict
from git_trim.search.passes import remove_suspects, remove_untested, survey
from git_trim.search.rules import Pieces
from git_trim.search.state import Ruling, Search
from git_trim.settings import Settings
from git_trim.subject import Subject
from git_trim.suspects.roles import role_of
from git_trim.trajectory.failures import recorded_failures

# Telling needed from untested changes no result, so without a budget it gets only so much.
_SURVEY_SECONDS = 300
_MOST_NESTED_SURVEYED = 40
# A test that passes by luck is unlikely to do so every time.
_FEWEST_REPEATS, _MOST_REPEATS, _REPEAT_SECONDS = 1, 5, 2.5
_BLIND = (
    "The tests pass with every source change reverted, so they say nothing about this branch. "
    "Only what plainly does nothing was considered. Add a test that fails without the change."
)


def _numbers(pieces: Iterable[Piece]) -> Pieces:
    return frozenset(piece.number for piece in pieces)


class Decision:
    def __init__(
        self,
        subject: Subject,
        plan: Plan,
        settings: Settings,
        trials: Trials,
        oracle: Oracle,
        reviewers: Sequence[Reviewer],
        budget: Budget,
        dialogue: Dialogue,
        evidence: Evidence,
    ) -> None:
        self._subject, self._plan, self._settings, self._trials = subject, plan, settings, trials
        self._oracle, self._budget, self._dialogue = oracle, budget, dialogue
        self._evidence = evidence
        self._judge = PieceJudge(
            subject, plan, trials, oracle, reviewers, lambda: self._search.removed
        )
        self._search: Search = Search(plan.rules, self._judge)
        evidence.rulings = self._search.rulings
        self._inert: Pieces = frozenset()  # Removed for reasons that do not rest on the tests.
        self._reversal: Finding | None = None

    def make(self, subdirectory: str) -> None:
        """Fill in the evidence. Whatever ends the search, only a tree that passed is left there."""
        evidence = self._evidence
        try:
            try:
                self._establish(subdirectory)
            except OutOfBudget:
                evidence.status = Status.PARTIAL
                return
            try:
                self._find_removals()
            except OutOfBudget:
                evidence.status = Status.PARTIAL
            wanted = self._search.removed | self._droppable_checks()
            if self._dialogue.is_interactive:
                wanted = self._ask(wanted)
            self._stage("Confirming", 1)
            evidence.removed = self._confirmed(wanted, subdirectory)
        except KeyboardInterrupt:
            evidence.status = Status.INTERRUPTED
            evidence.removed = self._search.removed

    def _establish(self, subdirectory: str) -> None:
        """The full change must pass, and its reversal should fail."""
        plan, oracle = self._plan, self._oracle
        source = [
            p
            for p in (*plan.open_pieces, *plan.leaders)
            if p.file.change.new or not role_of(p.path)
        ]
        is_wanted = not self._settings.check or bool(
            any(suspicion.needs_sight for suspicion in plan.suspects.values())
            or recorded_failures(self._subject.trajectory)
        )
        has_code = any(
            piece not in plan.suspects or plan.suspects[piece].needs_sight for piece in source
        )
        reversal = self._trials.without(_numbers(source)) if has_code and is_wanted else None
        self._stage("Checking the tests", 2)
        base = self._trials.of_tree(self._subject.span.base)
        oracle.establish(reversal, base, self._trials.borrowed_modules, subdirectory)
        self._budget.reserved_runs = 1 + bool(self._trials.borrowed_paths)
        self._budget.reserved_seconds = oracle.seconds
        if not all(check.environment.tests_behaviour for check in oracle.checks):
            self._evidence.is_blind = True
        elif reversal:
            self._reversal = next(oracle.judge([reversal], 1))
            self._note_sight()

    def _note_sight(self) -> None:
        if not self._reversal:
            self._evidence.is_blind = True
            self._evidence.notes.insert(0, Note("blind", _BLIND))
        elif self._reversal.objection.reason is Reason.UNDECIDED:
            text = f"With the change reverted, {self._reversal}"
            self._evidence.notes.insert(0, Note("undecided", text))
            self._evidence.is_blind, self._reversal = True, None

    def _find_removals(self) -> None:
        plan, search = self._plan, self._search
        sees = self._reversal is not None
        suspects = [
            piece
            for piece in plan.open_pieces
            if piece in plan.suspects and (sees or not plan.suspects[piece].needs_sight)
        ]
        self._remove_slop(suspects, "Removing slop")
        self._inert = search.removed
        if not sees or self._oracle.is_flaky:
            return
        rest = [piece for piece in plan.open_pieces if piece.number not in search.removed]
        if self._settings.aggressive and not self._settings.check:
            search.removable = _numbers((*plan.open_pieces, *plan.leaders))
            self._stage("Removing what is untested", len(rest))
            pieces = [number for layer in by_depth(rest) for number in layer]
            remove_untested(search, pieces, [by_step(rest), by_file(rest), by_edit(rest)])
            return
        if self._settings.check:
            failures = recorded_failures(self._subject.trajectory)
            rest = rest if any(piece.step in failures for piece in rest) else []
        self._survey([piece for piece in rest if piece not in suspects])
        if abandoned := self._find_abandoned(rest):
            self._remove_slop([*suspects, *abandoned], "Removing abandoned attempts")

    def _remove_slop(self, suspects: Sequence[Piece], stage: str) -> None:
        self._search.removable = _numbers((*suspects, *self._plan.leaders))
        self._stage(stage, 1)
        remove_suspects(self._search, [piece.number for piece in suspects])

    def _survey(self, pieces: list[Piece]) -> None:
        plan, budget = self._plan, self._budget
        self._search.removable = _numbers((*plan.open_pieces, *plan.leaders))
        outermost, *nested = by_depth(pieces) or [[]]
        deadline = budget.deadline
        if not (self._settings.max_time or self._settings.max_runs):
            budget.deadline = time.monotonic() + _SURVEY_SECONDS + 10 * self._oracle.seconds
            nested = [[n for layer in nested for n in layer][:_MOST_NESTED_SURVEYED]]
        steps = [step for step in by_step(pieces) if 1 < len(step) < len(pieces)]
        self._stage(
            "Finding what the tests need", len(steps) + len(outermost) + sum(map(len, nested))
        )
        try:
            survey(self._search, steps, [outermost, *nested])
        except OutOfBudget:
            self._evidence.status = Status.PARTIAL
        finally:
            budget.deadline = deadline

    def _find_abandoned(self, pieces: list[Piece]) -> list[Piece]:
        assert self._reversal
        ruled = [(p, r) for p in pieces if (r := self._search.rulings.get(p.number))]
        untested = [piece for piece, ruling in ruled if ruling.passed]
        needed = [p for p, ruling in ruled if not ruling.passed and not _only_supports(p)]
        if not untested:
            return []
        self._stage("Replaying steps", len({piece.step for piece in untested}))
        finder = AbandonedFinder(
            self._subject, self._trials, self._oracle, self._reversal, not self._settings.check
        )
        found = finder.find(untested, needed)
        self._plan.suspects = found | self._plan.suspects
        return list(found)

    def _droppable_checks(self) -> Pieces:
        checks, removed = _numbers(self._plan.scratch_checks), self._search.removed
        if checks and not (ruling := self._judge.review(removed, removed | checks)).passed:
            self._search.rulings.update(dict.fromkeys(checks, ruling))
            return frozenset()
        return checks

    def _ask(self, proposed: Pieces) -> Pieces:
        """Let the user choose among the slop and the untested pieces."""
        plan, store = self._plan, self._subject.store
        self._evidence.removed = proposed
        results = piece_results(plan, self._evidence)
        self._evidence.removed = frozenset()
        allowed = _numbers(piece for piece in plan.pieces if piece not in plan.protected)
        offers: dict[Pieces, Offer] = {}
        for piece, result in zip(plan.pieces, results, strict=True):
            if result.verdict in (Verdict.SLOP, Verdict.UNTESTED) and piece not in plan.leaders:
                together = plan.rules.close(frozenset(), [piece.number])
                is_inside_another = any(together and together <= other for other in offers) and (
                    result.verdict is Verdict.SLOP
                )
                if together and together <= allowed and not is_inside_another:
                    patch = store.patch(self._subject.span.head, plan.builder.tree(together))
                    offers.setdefault(together, Offer(result, patch))
        answers = self._dialogue.choose(list(offers.values()))
        chosen = [n for group, yes in zip(offers, answers, strict=True) if yes for n in group]
        self._budget.deadline = self._budget.max_runs = float("inf")
        wanted = plan.rules.close(frozenset(), chosen)
        if wanted is None or not wanted <= allowed or not plan.builder.parses(wanted):
            self._evidence.notes.append(Note("unconfirmed", "The chosen pieces cannot all go."))
            wanted = frozenset(chosen) & self._inert
        self._inert &= wanted
        return wanted

    def _confirmed(self, wanted: Pieces, subdirectory: str) -> Pieces:
        """The most that survives a clean, uncached run."""
        checks = _numbers(self._plan.scratch_checks) & wanted
        inert = self._inert | checks
        self._budget.reserved_runs, self._budget.deadline = 0, float("inf")
        for removed in dict.fromkeys((wanted, wanted - checks, inert, inert - checks)):
            is_inert = removed <= inert
            if not removed or (self._oracle.is_flaky and not is_inert):
                continue
            try:
                finding = self._confirm(removed, is_inert, subdirectory)
            except OutOfBudget:
                self._evidence.status = Status.PARTIAL
                break
            if finding:
                text = f"A smaller result did not survive the final check: {finding}"
                self._evidence.notes.append(Note("unconfirmed", text))
            elif is_inert or not self._oracle.is_flaky:
                self._withdraw(wanted - removed)
                return removed
        self._withdraw(wanted)
        return frozenset()

    def _confirm(self, removed: Pieces, is_inert: bool, subdirectory: str) -> Finding | None:
        oracle, trials = self._oracle, self._trials
        kept = {piece.path for piece in self._plan.scratch_checks if piece.number not in removed}

        def needs_scratch(check: Check) -> bool:
            return bool(named_paths(check.line, subdirectory) & trials.borrowed_paths - kept)

        searched = removed - _numbers(self._plan.scratch_checks)
        finding = oracle.confirm(trials.exactly(removed), lambda check: not needs_scratch(check))
        if not finding and searched:
            finding = oracle.confirm(trials.without(searched), needs_scratch)
        affordable = int(_REPEAT_SECONDS / max(oracle.seconds, 0.01))
        repeats = 0 if is_inert else min(max(affordable, _FEWEST_REPEATS), _MOST_REPEATS)
        with suppress(OutOfBudget):
            for _ in range(repeats):
                finding = finding or oracle.confirm(trials.without(searched), fresh=False)
        return finding

    def _withdraw(self, pieces: Pieces) -> None:
        if self._evidence.status is not Status.PARTIAL:
            reason = Reason.FLAKY if self._oracle.is_flaky else Reason.UNDECIDED
            ruling = Ruling(reason, "The final check did not confirm that it can go.")
            self._search.rulings.update(dict.fromkeys(pieces, ruling))

    def _stage(self, name: str, total: int) -> None:
        done = 0

        def advance() -> None:
            nonlocal done
            self._dialogue.progress(name, done, max(total, done + 1), self._budget.runs)
            done += 1

        self._judge.on_ruling = advance
        advance()


def _only_supports(piece: Piece) -> bool:
    """Whether it is, or is inside, a new import, function or constant, which acts only if used."""
    new = piece.file.new
    if not new or not piece.added_code or piece.deleted_code:
        return False
    line = piece.added_code[0]
    function = new.names.functions[line]
    header = piece.file.adders.get(function.start) if function else piece
    return bool(
        header and header.inserted and (function or any(b.line == line for b in new.names.bindings))
    )
