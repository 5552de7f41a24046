"""A verdict for each piece, from what the plan and the search found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from git_trim.change.building import is_gone
from git_trim.change.model import Kind, Piece
from git_trim.change.needs import Pieces
from git_trim.git.store import SUBMODULE
from git_trim.plan import Plan
from git_trim.result import Note, PieceResult, Reason, Status, Verdict
from git_trim.search.state import Ruling

_NEEDED = (Reason.TESTS_FAIL, Reason.OUTPUT_DIFFERS, Reason.STRUCTURE, Reason.TIMEOUT)
_STRENGTH = (Verdict.SLOP, Verdict.UNTESTED, Verdict.NEEDED, Verdict.PROTECTED)
_LONGEST_SUMMARY = 120

Judgement = tuple[Verdict, Reason, str]


@dataclass
class Evidence:
    tests: list[str]
    environments: list[str]
    removed: Pieces = frozenset()
    rulings: dict[int, Ruling] = field(default_factory=dict)
    is_blind: bool = False
    status: Status | None = None  # Set if the search was cut short.
    notes: list[Note] = field(default_factory=list)


def piece_results(plan: Plan, evidence: Evidence) -> list[PieceResult]:
    judgements: dict[Piece, Judgement] = {}
    for piece in plan.pieces:
        if piece not in plan.leaders:
            judgements[piece] = _judge(piece, plan, evidence, judgements)
    for piece, leaders in plan.leaders.items():
        judged = (judgements[leader] for leader in leaders if leader in judgements)
        judgements[piece] = max(judged, key=lambda judgement: _STRENGTH.index(judgement[0]))
    blanks = _blank_lines(plan, evidence.removed)
    return [
        PieceResult(
            piece.path,
            _added(piece, blanks.get(piece, ())),
            _deleted(piece),
            None if piece.step is None else piece.step + 1,
            *judgements[piece],
            removed=piece.number in evidence.removed,
            summary=_summary(piece),
        )
        for piece in plan.pieces
    ]


def _judge(
    piece: Piece, plan: Plan, evidence: Evidence, known: dict[Piece, Judgement]
) -> Judgement:
    if protection := plan.protected.get(piece):
        return Verdict.PROTECTED, *protection
    ruling, suspicion = evidence.rulings.get(piece.number), plan.suspects.get(piece)
    is_removed = piece.number in evidence.removed
    if suspicion and is_removed and not (suspicion.needs_sight and evidence.is_blind):
        return Verdict.SLOP, suspicion.reason, suspicion.evidence
    if suspicion and ruling and ruling.reason is Reason.STRUCTURE:
        return (
            Verdict.UNTESTED,
            Reason.STRUCTURE,
            f"{suspicion.evidence} But {ruling.evidence.lower()}",
        )
    if ruling and ruling.reason in _NEEDED and not is_removed:
        return Verdict.NEEDED, ruling.reason, ruling.evidence
    if piece.file.change.new is None:
        return (
            Verdict.UNTESTED,
            Reason.DELETED_FILE,
            "Deletes the file, and no test is known to care.",
        )
    if is_removed and not (ruling and ruling.passed):
        return Verdict.UNTESTED, Reason.TESTS_PASS, "The tests pass without it."
    if ruling:
        return Verdict.UNTESTED, ruling.reason, ruling.evidence
    if evidence.is_blind:
        return Verdict.UNTESTED, Reason.BLIND, "No test notices this branch."
    if any(known[outer][0] is Verdict.NEEDED for outer in piece.enclosing[:1] if outer in known):
        return Verdict.NEEDED, Reason.NOT_TRIED, "Not tried alone; the tests need its block."
    return Verdict.UNTESTED, Reason.NOT_TRIED, "Not tried."


def _added(piece: Piece, blanks: Sequence[int]) -> tuple[int, ...]:
    file = piece.file
    spacing = (line for spacer in file.spacers for line in spacer.lines)
    converted = _converted(piece, file.change.new_lines, chain(file.adders, spacing))
    return tuple(line + 1 for line in sorted({*piece.added, *blanks, *converted}))


def _deleted(piece: Piece) -> tuple[int, ...]:
    converted = _converted(piece, piece.file.change.old_lines, piece.file.deleters)
    return tuple(line + 1 for line in sorted({*piece.deleted, *converted}))


def _converted(piece: Piece, lines: Sequence[bytes], taken: Iterable[int]) -> set[int]:
    """A conversion of line endings is shown on all the lines that no other piece has."""
    if not (piece.file.change.endings and piece.kind in (Kind.ENDINGS, Kind.FILE)):
        return set()
    return {number for number, line in enumerate(lines) if line.endswith(b"\n")}.difference(taken)


def _blank_lines(plan: Plan, removed: Pieces) -> dict[Piece, list[int]]:
    """Count each blank line with a piece beside it that shares its fate."""
    gone = {plan.pieces[number] for number in removed}
    lines: dict[Piece, list[int]] = {}
    for spacer in (spacer for file in plan.files for spacer in file.spacers):
        went = is_gone(spacer, gone)
        host = next(piece for group in spacer.hosts for piece in group if (piece in gone) == went)
        lines.setdefault(host, []).extend(spacer.lines)
    return lines


def _summary(piece: Piece) -> str:
    change = piece.file.change
    if piece.kind is Kind.RENAME:
        return f"renamed from {change.old_path}"
    if piece.kind is Kind.MODE and change.new:
        return f"mode {change.new.mode:o}"
    if piece.kind is Kind.ENDINGS and change.endings:
        return f"line endings converted to {'LF' if len(change.endings[1]) == 1 else 'CRLF'}"
    if piece.kind is Kind.FILE:
        noun = "submodule" if change.new and change.new.mode == SUBMODULE else "file"
        return f"{'new' if not change.old else 'changed' if change.new else 'deleted'} {noun}"
    added, deleted = piece.added_code or piece.added, piece.deleted_code or piece.deleted
    lines = [change.new_lines[n] for n in added] + [change.old_lines[n] for n in deleted]
    texts = filter(None, map(bytes.strip, lines))
    first = min(texts, key=lambda text: text.startswith((b"@", b"#[")), default=b"blank lines")
    return first.decode(errors="replace")[:_LONGEST_SUMMARY]
