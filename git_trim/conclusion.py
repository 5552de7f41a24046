"""From what the search found to a result: plain values, from which every report is made."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from git_trim.branch import Branch
from git_trim.change.model import numbers
from git_trim.git.changes import read_changes
from git_trim.plan import Plan
from git_trim.report.wording import first_few
from git_trim.result import (
    FindingResult,
    Note,
    PieceResult,
    Reason,
    Result,
    Status,
    StepResult,
    Strength,
)
from git_trim.roles import is_test
from git_trim.rules.callouts import weakened_tests
from git_trim.search.found import Found
from git_trim.search.structure import pieces_of_tests
from git_trim.verdicts import Verdicts

_MOST_PATCHES = 50  # Each suggestion's patch takes a call of git.


def conclude(
    branch: Branch, plan: Plan, found: Found, in_full: bool = True
) -> tuple[Result, str | None]:
    """The result, whose commit is still the head, and its tree if anything came out.

    Unless `in_full`, suggestions are listed without their patches and what they take along.
    """
    store, base, head = branch.store, branch.span.base, branch.span.shown_head
    before = after = sum(change.lines for change in branch.changes)
    tree = branch.shown(found.tree) if found.tree else None
    if tree:
        after = sum(change.lines for change in read_changes(store, base, tree))
    if tree and (after > before or tree == store.tree_of(head)):
        tree, after = None, before
        text = "What could go would leave the diff no smaller, so it stays."
        found = replace(found, removed=frozenset()).with_note("no-smaller", text)
    verdicts = Verdicts(plan, found, checks_suggestions=in_full)
    original = store.patch(base, head) if in_full else b""
    result = Result(
        status=found.status or (Status.TRIMMED if tree else Status.CLEAN),
        base=base,
        head=head,
        commit=head,
        lines_before=before,
        lines_after=after,
        runs=0,
        seconds=0,
        tests=found.tests,
        environments=(),
        pieces=tuple(verdicts.pieces),
        steps=_steps(branch),
        notes=(*found.notes, *plan.notes, *_callouts(branch, plan, verdicts.pieces)),
        original_patch=original,
        patch=store.patch(base, tree) if tree and in_full else original,
        removal_patch=store.patch(head, tree) if tree else b"",
        findings=_findings(branch, plan, verdicts, _MOST_PATCHES if in_full else 0),
    )
    return result, tree


def _steps(branch: Branch) -> tuple[StepResult, ...]:
    return tuple(
        StepResult(step.title, step.commit, step.runs[-1].passed if step.runs else None)
        for step in branch.trajectory.steps
    )


def _findings(
    branch: Branch, plan: Plan, verdicts: Verdicts, patches: int
) -> tuple[FindingResult, ...]:
    results = []
    for finding, along in verdicts.along.items():
        patch = b""
        if finding.strength is Strength.SUGGESTED and patches:
            patches -= 1
            tree = plan.change.tree(numbers(finding.pieces) | along)
            patch = branch.store.patch(branch.span.shown_head, branch.shown(tree))
        results.append(verdicts.finding_result(finding, patch))
    return tuple(sorted(results, key=lambda one: one.strength is Strength.SUGGESTED))


def _callouts(branch: Branch, plan: Plan, pieces: Sequence[PieceResult]) -> list[Note]:
    """What a reviewer should know, whatever was removed."""
    tests = pieces_of_tests(plan)
    for file in plan.change.files:
        if is_test(file.change.path):
            tests.update(file.pieces)
    notes = list(weakened_tests(sorted(tests, key=lambda piece: piece.number)))
    messages = "\n".join(step.message for step in branch.trajectory.steps)
    deleted = [one.path for one in pieces if one.reason is Reason.DELETED_FILE]
    unexplained = [path for path in deleted if path not in messages]
    if unexplained:
        text = f"The branch deletes {first_few(unexplained, 5)} for no visible reason."
        notes.append(Note("deleted-file", text))
    return notes + [Note("trajectory", remark) for remark in branch.trajectory.remarks]
