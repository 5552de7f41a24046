"""From the evidence to a result."""

from __future__ import annotations

from collections.abc import Sequence

from git_trim.branch import Branch
from git_trim.budget import Budget
from git_trim.git.changes import read_changes
from git_trim.plan import Plan
from git_trim.report.wording import first_few
from git_trim.result import Note, PieceResult, Reason, Result, Status, StepResult
from git_trim.rules.callouts import weakened_tests
from git_trim.rules.roles import role_of
from git_trim.search.verdicts import Evidence, piece_results


def conclude(
    branch: Branch, plan: Plan, evidence: Evidence, budget: Budget
) -> tuple[Result, str | None]:
    """The result, whose commit is still the head, and its tree if anything came out."""
    store, span = branch.store, branch.span
    before = after = sum(change.lines for change in branch.changes)
    tree = plan.change.tree(evidence.removed) if evidence.removed else None
    if tree:
        after = sum(change.lines for change in read_changes(store, span.base, tree))
    if after > before or tree == store.tree_of(span.head):
        tree, after, evidence.removed = None, before, frozenset()
    pieces = piece_results(plan, evidence)
    steps = [
        StepResult(step.title, step.commit, step.runs[-1].passed if step.runs else None)
        for step in branch.trajectory.steps
    ]
    original = store.patch(span.base, span.head)
    result = Result(
        status=evidence.status or (Status.TRIMMED if tree else Status.CLEAN),
        base=span.base,
        head=span.head,
        commit=span.head,
        lines_before=before,
        lines_after=after,
        runs=budget.runs,
        seconds=budget.seconds_spent,
        tests=tuple(evidence.tests),
        environments=tuple(evidence.environments),
        pieces=tuple(pieces),
        steps=tuple(steps),
        notes=(*evidence.notes, *_callouts(branch, plan, pieces)),
        original_patch=original,
        patch=store.patch(span.base, tree) if tree else original,
        removal_patch=store.patch(span.head, tree) if tree else b"",
    )
    return result, tree


def _callouts(branch: Branch, plan: Plan, pieces: Sequence[PieceResult]) -> list[Note]:
    tests = [
        piece
        for piece in plan.pieces
        if role_of(piece.path) is Reason.TEST
        or (piece in plan.protected and plan.protected[piece].reason is Reason.TEST)
    ]
    messages = "\n".join(step.message for step in branch.trajectory.steps)
    deleted = [p.path for p in pieces if p.reason is Reason.DELETED_FILE and p.path not in messages]
    notes = list(weakened_tests(tests))
    if deleted:
        shown = first_few(deleted, 5)
        notes.append(Note("deleted-file", f"The branch deletes {shown} for no visible reason."))
    return notes + [Note("trajectory", remark) for remark in branch.trajectory.remarks]
