"""From the evidence to a result."""

from __future__ import annotations

from collections.abc import Sequence

from git_trim.budget import Budget
from git_trim.deciding.verdicts import Evidence, piece_results
from git_trim.delivery.commits import propose
from git_trim.delivery.message import squash_message
from git_trim.git.changes import read_changes
from git_trim.plan import Plan
from git_trim.report.wording import first_few
from git_trim.result import Note, PieceResult, Reason, Result, Status, StepResult
from git_trim.subject import Subject
from git_trim.suspects.callouts import weakened_tests
from git_trim.suspects.roles import role_of


def conclude(
    subject: Subject, plan: Plan, evidence: Evidence, budget: Budget, message: str | None
) -> tuple[Result, str]:
    """The result, with its proposal kept under refs/trim/, and the squashed commit's message."""
    store, span = subject.store, subject.span
    before = after = sum(change.lines for change in subject.changes)
    tree = plan.builder.tree(evidence.removed) if evidence.removed else None
    if tree:
        after = sum(change.lines for change in read_changes(store, span.base, tree))
    if after > before or tree == store.tree_of(span.head):
        tree, after, evidence.removed = None, before, frozenset()
    pieces = piece_results(plan, evidence)
    steps = [
        StepResult(step.title, step.commit, step.runs[-1].passed if step.runs else None)
        for step in subject.trajectory.steps
    ]
    message = message.rstrip() + "\n" if message else squash_message(span.commits, steps, pieces)
    commit = propose(store, span, tree, message)
    original = store.patch(span.base, span.head)
    result = Result(
        status=evidence.status or (Status.TRIMMED if tree else Status.CLEAN),
        base=span.base,
        head=span.head,
        commit=commit,
        lines_before=before,
        lines_after=after,
        runs=budget.runs,
        seconds=budget.seconds_spent,
        tests=tuple(evidence.tests),
        environments=tuple(evidence.environments),
        pieces=tuple(pieces),
        steps=tuple(steps),
        notes=(*evidence.notes, *_callouts(subject, plan, pieces)),
        original_patch=original,
        patch=store.patch(span.base, commit) if tree else original,
        removal_patch=store.patch(span.head, commit),
    )
    return result, message


def _callouts(subject: Subject, plan: Plan, pieces: Sequence[PieceResult]) -> list[Note]:
    tests = [
        piece
        for piece in plan.pieces
        if role_of(piece.path) is Reason.TEST
        or (piece in plan.protected and plan.protected[piece].reason is Reason.TEST)
    ]
    messages = "\n".join(step.message for step in subject.trajectory.steps)
    deleted = [p.path for p in pieces if p.reason is Reason.DELETED_FILE and p.path not in messages]
    notes = list(weakened_tests(tests))
    if deleted:
        shown = first_few(deleted, 5)
        notes.append(Note("deleted-file", f"The branch deletes {shown} for no visible reason."))
    return notes + [Note("trajectory", remark) for remark in subject.trajectory.remarks]
