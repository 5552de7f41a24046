"""What is said of each piece and each finding, given what the search found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece, numbers
from git_trim.change.needs import Pieces
from git_trim.choices import name_of
from git_trim.plan import Plan
from git_trim.result import FindingResult, PieceResult, Reason, Strength, Verdict
from git_trim.rules.finding import Finding
from git_trim.search.found import Found
from git_trim.search.state import Ruling
from git_trim.search.structure import kept_pieces, pieces_of_tests

_NEEDED = (Reason.TESTS_FAIL, Reason.OUTPUT_DIFFERS, Reason.STRUCTURE, Reason.TIMEOUT)
_FROM_WEAKEST = (Verdict.SLOP, Verdict.UNTESTED, Verdict.NEEDED, Verdict.PROTECTED)


class Judgement(NamedTuple):
    verdict: Verdict
    reason: Reason
    evidence: str


_COMMENT = Judgement(Verdict.PROTECTED, Reason.DOCS, "Tests cannot judge a comment.")
_DELETION = Judgement(
    Verdict.UNTESTED, Reason.DELETED_FILE, "Deletes the file, and no test is known to care."
)
_BLIND = Judgement(Verdict.UNTESTED, Reason.BLIND, "No test notices this branch.")
_RUN = Judgement(Verdict.NEEDED, Reason.NOT_TRIED, "The tests run it. It was not tried alone.")
_IN_A_NEEDED_BLOCK = Judgement(
    Verdict.NEEDED, Reason.NOT_TRIED, "Not tried alone; the tests need its block."
)
_NOT_TRIED = Judgement(Verdict.UNTESTED, Reason.NOT_TRIED, "Not tried.")


class Verdicts:
    def __init__(self, plan: Plan, found: Found, checks_suggestions: bool = True) -> None:
        """Finding what a suggestion takes along is slow, so a hook does without."""
        self._plan = plan
        self._found = found
        #: The findings to show, each with the numbers of the pieces that must go with it.
        self.along: dict[Finding, Pieces] = {}
        self._causes: dict[int, Finding] = {}  # What took each piece out.
        self._marks: dict[int, Finding] = {}  # What names each piece that stays.
        self._trace_removals()
        self._trace_the_rest(checks_suggestions)
        self._shown_as: dict[Piece, str] = {}
        self.pieces = self._piece_results()

    def finding_result(self, finding: Finding, patch: bytes = b"") -> FindingResult:
        pieces = self._plan.change.pieces
        ruling = self._found.on_findings.get(finding)
        named = dict.fromkeys(self._shown_as[piece] for piece in finding.pieces)
        along = dict.fromkeys(self._shown_as[pieces[n]] for n in sorted(self.along[finding]))
        return FindingResult(
            drop=name_of(finding),
            rule=finding.rule or None,
            strength=finding.strength,
            why=finding.why,
            pieces=tuple(named),
            along=tuple(name for name in along if name not in named),
            removed=self._has_gone(finding),
            evidence=ruling.evidence if ruling else "",
            patch=patch,
            rank=finding.rank,
        )

    def _has_gone(self, finding: Finding) -> bool:
        return numbers(finding.pieces) <= self._found.removed

    def _trace_removals(self) -> None:
        removed = self._found.removed
        gone = [
            finding
            for finding in self._found.findings
            if finding.strength is not Strength.SUGGESTED and self._has_gone(finding)
        ]
        for finding in reversed(gone):
            self._causes.update(dict.fromkeys(numbers(finding.pieces), finding))
        so_far: Pieces = frozenset()
        for finding in gone:
            if all(self._causes[piece.number] is not finding for piece in finding.pieces):
                continue  # It went inside a choice.
            along: Pieces = frozenset()
            if len(self._causes) < len(removed):
                extra = self._plan.change.choice_needs.close(so_far, numbers(finding.pieces))
                so_far |= extra or frozenset()
                along = frozenset(n for n in extra or () if n in removed and n not in self._causes)
            self._causes.update(dict.fromkeys(along, finding))
            self.along[finding] = along

    def _trace_the_rest(self, checks_suggestions: bool) -> None:
        barred = numbers(kept_pieces(self._plan) | pieces_of_tests(self._plan))
        for finding in self._found.findings:
            if self._has_gone(finding):
                continue
            along: Pieces | None = frozenset()
            if finding.strength is Strength.SUGGESTED and checks_suggestions:
                along = self._along_with_suggestion(finding, barred)
            if along is not None:
                self.along[finding] = along
                for piece in finding.pieces:
                    self._marks.setdefault(piece.number, finding)

    def _along_with_suggestion(self, finding: Finding, barred: Pieces) -> Pieces | None:
        """None if taking it is known to fail: then it is no help to suggest it."""
        named = numbers(finding.pieces)
        extra = self._plan.change.choice_needs.close(self._found.removed, named)
        if extra is None:
            return None
        if not barred.isdisjoint(named) or finding in self._found.on_findings:
            return extra - named  # The tests that need it may go with it.
        rulings = [self._found.on_pieces.get(number) for number in named]
        is_needed = any(one and one.reason is Reason.TESTS_FAIL for one in rulings)
        return None if is_needed or not barred.isdisjoint(extra) else extra - named

    def _piece_results(self) -> list[PieceResult]:
        change = self._plan.change
        judgements: dict[Piece, Judgement] = {}
        for piece in sorted(change.pieces, key=lambda piece: piece in change.described):
            judgements[piece] = self._judge(piece, judgements)
        lines = change.shown_lines(self._found.removed)
        results = []
        for file in change.files:
            of_file = [self._result(one, judgements[one], *lines[one]) for one in file.pieces]
            if self._is_one_thing(file, of_file):
                of_file = [_as_one(file, of_file)]
                self._shown_as.update(dict.fromkeys(file.pieces, file.id))
            else:
                self._shown_as.update({piece: piece.id for piece in file.pieces})
            results += of_file
        return results

    def _result(
        self, piece: Piece, judgement: Judgement, added: Sequence[int], deleted: Sequence[int]
    ) -> PieceResult:
        is_removed = piece.number in self._found.removed
        finding = (self._causes if is_removed else self._marks).get(piece.number)
        return PieceResult(
            piece.path,
            tuple(added),
            tuple(deleted),
            None if piece.step is None else piece.step + 1,
            *judgement,
            removed=is_removed,
            summary=piece.summary,
            id=piece.id,
            rule=(finding.rule or None) if finding else None,
            suggested=bool(finding and finding.strength is Strength.SUGGESTED),
            within=piece.within,
        )

    def _is_one_thing(self, file: CutFile, results: Sequence[PieceResult]) -> bool:
        """A scratch script or a protected file is shown whole, however finely it was cut."""
        if len(results) < 2:
            return False
        findings = {self._causes.get(p.number) or self._marks.get(p.number) for p in file.pieces}
        if (
            len(findings) > 1
            or len({(one.verdict, one.reason, one.removed) for one in results}) > 1
        ):
            return False
        if findings != {None}:
            return file.is_new
        return all(piece in self._plan.protected for piece in file.pieces)

    def _judge(self, piece: Piece, known: Mapping[Piece, Judgement]) -> Judgement:
        found, number = self._found, piece.number
        cause, protection = self._causes.get(number), self._plan.protected.get(piece)
        if cause:
            reason = Reason.CHOSEN if cause.strength is Strength.CHOSEN else cause.reason
            return Judgement(Verdict.SLOP, reason, cause.why or "It was chosen.")
        if protection:
            return Judgement(Verdict.PROTECTED, protection.reason, protection.evidence)
        mark = self._marks.get(number)
        refusal = found.on_findings.get(mark) if mark and number not in found.removed else None
        if mark and refusal and not refusal.passed:
            return _of_refusal(mark, refusal)
        if piece.is_prose and not (mark and mark.strength is not Strength.SUGGESTED):
            code = [
                known[one] for one in self._plan.change.described.get(piece, ()) if one in known
            ]
            if number in found.removed or any(one.verdict is not Verdict.SLOP for one in code):
                return max(code, key=lambda one: _FROM_WEAKEST.index(one.verdict), default=_COMMENT)
            return _COMMENT
        return self._by_the_tests(piece, known)

    def _by_the_tests(self, piece: Piece, known: Mapping[Piece, Judgement]) -> Judgement:
        ruling = self._found.on_pieces.get(piece.number)
        if ruling and ruling.reason in _NEEDED:
            return Judgement(Verdict.NEEDED, ruling.reason, ruling.evidence)
        if piece.file.change.new is None:
            return _DELETION
        if ruling:
            return Judgement(Verdict.UNTESTED, ruling.reason, ruling.evidence)
        if self._found.is_blind:
            return _BLIND
        if piece.number in self._found.reached:
            return _RUN
        around = known.get(piece.outer) if self._found.reversal and piece.outer else None
        return _IN_A_NEEDED_BLOCK if around and around.verdict is Verdict.NEEDED else _NOT_TRIED


def _of_refusal(finding: Finding, ruling: Ruling) -> Judgement:
    if ruling.reason is Reason.STRUCTURE and finding.strength is Strength.SURE:
        evidence = f"{finding.why} But {ruling.evidence.lower()}"
        return Judgement(Verdict.UNTESTED, ruling.reason, evidence)
    verdict = Verdict.NEEDED if ruling.reason in _NEEDED else Verdict.UNTESTED
    return Judgement(verdict, ruling.reason, ruling.evidence)


def _as_one(file: CutFile, results: Sequence[PieceResult]) -> PieceResult:
    return replace(
        results[0],
        added=tuple(sorted(line for result in results for line in result.added)),
        deleted=tuple(sorted(line for result in results for line in result.deleted)),
        step=max((result.step for result in results if result.step), default=None),
        summary="new file" if file.is_new else "changed file",
        id=file.id,
        within=None,
    )
