"""Doing with a result what was asked."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path

from git_trim.branch import Branch
from git_trim.deliver import Delivery, stacks
from git_trim.deliver.applying import apply_to_branch, apply_to_uncommitted
from git_trim.deliver.attempts import forget_attempts, note_attempt
from git_trim.deliver.commits import Committer, keep_proposal, run_hook
from git_trim.deliver.history import History, HistoryMaker
from git_trim.deliver.refusals import read_only, refusal_to_apply
from git_trim.deliver.writer import signals_held
from git_trim.errors import TrimError
from git_trim.git.repository import short_name
from git_trim.git.span import Source, Span
from git_trim.git.untracked import without_users_files
from git_trim.report.wording import count
from git_trim.result import Interrupted, Note, Result
from git_trim.settings import Settings

_NOT_KEPT = Note(
    "not-kept",
    "The repository is read-only here, so the result was not kept as a commit. "
    "`--output FILE` writes it as a patch.",
)
_INTERRUPTED = Note(
    "interrupted",
    "An interrupt came while the result was being written, so the write was finished.",
)


def check_delivery(branch: Branch, settings: Settings, delivery: Delivery) -> None:
    """Refuse before the search whatever would be refused after it."""
    repository = branch.repository
    if settings.check and (delivery.apply or delivery.branch):
        note_attempt(repository, branch.changes)
    if delivery.apply and delivery.branch:
        raise TrimError("--apply and --branch cannot be combined.", "Choose one.")
    if delivery.apply:
        _check_apply(branch, settings.commits, delivery.force)
    if delivery.branch:
        name = delivery.branch
        if repository.git.optional("check-ref-format", "--branch", name) != name:
            raise TrimError(f"'{name}' is not a valid branch name.", "Choose another.")
        if repository.resolve(f"refs/heads/{name}"):
            raise TrimError(f"The branch {name} exists already.", "Choose another name.")
        if not repository.is_writable:
            raise read_only("--branch")
    if delivery.output:
        output = Path(delivery.output)
        if output.is_dir() or not output.parent.is_dir():
            raise TrimError(f"Cannot write {output}.", "Name a file in a folder that exists.")


def deliver(
    branch: Branch, result: Result, tree: str | None, settings: Settings, delivery: Delivery
) -> Result:
    """Make commits of `tree`, which is None if nothing came out, and put them where asked."""
    result = _with_notes(result, _notes_on_the_range(branch.span))
    if delivery.output:
        Path(delivery.output).write_bytes(result.patch)
        result = replace(result, next_command=None)
    if tree:
        tree = without_users_files(branch.store, branch.span, tree)
    handover = _Handover(branch, result, tree, settings.commits, delivery.message)
    if delivery.branch:
        return handover.create_branch(delivery.branch)
    if not (delivery.apply and tree):
        return handover.propose()
    _check_apply(branch, settings.commits, force=True)  # The search may have taken an hour.
    if branch.span.source is Source.COMMITS:
        return handover.apply_to_branch()
    return handover.apply_to_uncommitted()


class _Handover:
    def __init__(
        self, branch: Branch, result: Result, tree: str | None, form: str, message: str | None
    ) -> None:
        self._repository = branch.repository
        self._store = branch.store
        self._span = branch.span
        self._result = result
        self._is_trimmed = tree is not None
        self._tree = tree or branch.store.tree_of(branch.span.shown_head)
        self._form = form
        self._message = message

    def propose(self) -> Result:
        """Keep the result readable under refs/trim/. No hook fires."""
        span, history = self._span, History(self._span.shown_head)
        if self._is_trimmed:
            history = self._history(Committer(self._store, for_a_branch=False))
        notes = history.notes + self._keep_readable(history.tip)
        if span.branch and span.source is Source.COMMITS:
            others = stacks.branches_holding(self._repository, span, history.rewritten)
            notes += stacks.proposed_stack_notes(self._repository, others)
            notes += stacks.published_notes(others, is_applied=False)
        return replace(_with_notes(self._result, notes), commit=history.tip)

    def create_branch(self, name: str) -> Result:
        history = History(self._span.head)
        if self._is_trimmed or self._span.source is not Source.COMMITS:
            history = self._history(Committer(self._store, for_a_branch=True))
        self._keep_readable()
        self._store.export(history.tip, self._span.last_commit)
        with signals_held() as signals:
            ref = f"refs/heads/{name}"
            self._repository.git.locking.run(
                "update-ref", "-m", "trim: create", ref, history.tip, ""
            )
            result = replace(_with_notes(self._result, history.notes), commit=history.tip)
        return _written(result, name, shlex.join(("git", "switch", name)), signals)

    def apply_to_branch(self) -> Result:
        repository, span = self._repository, self._span
        name = short_name(span.branch or "HEAD")
        if self._form != "cleanup" and not run_hook(self._store, "pre-rebase", span.base, name):
            raise TrimError(
                "The pre-rebase hook refused the rewrite. Nothing was changed.",
                "Use --commits cleanup, or --branch NAME.",
            )
        committer = Committer(self._store, for_a_branch=True)
        history = self._history(committer, self._stops())
        others = stacks.branches_holding(repository, span, history.rewritten)
        stack = stacks.move_along(committer, span, history, others)
        undo = "git trim undo"
        if span.branch != repository.branch:
            undo += f" {shlex.quote(name)}"
        notes = history.notes + stacks.applied_stack_notes(repository, span, history, stack, undo)
        notes += stacks.published_notes(others, is_applied=True)
        with signals_held() as signals:
            apply_to_branch(self._store, span, history, stack)
            forget_attempts(repository)
            result = replace(_with_notes(self._result, notes), commit=history.tip)
        return _written(result, name, undo, signals)

    def apply_to_uncommitted(self) -> Result:
        history = self._history(Committer(self._store, for_a_branch=False))
        result = replace(self._result, commit=history.tip)
        result = _with_notes(result, self._keep_readable(history.tip))
        with signals_held() as signals:
            apply_to_uncommitted(self._store, self._span, self._tree)
            forget_attempts(self._repository)
        place = "the index" if self._span.source is Source.STAGED else "the working tree"
        return _written(result, place, "git trim undo", signals)

    def _history(self, committer: Committer, stops: frozenset[str] = frozenset()) -> History:
        maker = HistoryMaker(committer, self._span, self._result, self._tree, self._message)
        return maker.make(self._form, stops)

    def _stops(self) -> frozenset[str]:
        """The branches that are to move along with a squash each need a commit to move to."""
        if self._form != "squash" or not stacks.moves_stacks(self._repository):
            return frozenset()
        commits = [commit.id for commit in self._span.commits]
        others = stacks.branches_holding(self._repository, self._span, commits)
        return frozenset(other.tip for other in others if not other.is_remote)

    def _keep_readable(self, *commits: str) -> list[Note]:
        """The report names these commits and the head, so the user must be able to look at them."""
        new = {self._span.shown_head, *commits} - {self._span.last_commit}
        if new and not self._repository.is_writable:
            return [_NOT_KEPT] if self._is_trimmed else []
        for commit in new:
            keep_proposal(self._store, commit, self._span.last_commit)
        return []


def _check_apply(branch: Branch, form: str, force: bool) -> None:
    refusal = refusal_to_apply(branch.repository, branch.span, form, force)
    if refusal:
        raise refusal


def _notes_on_the_range(span: Span) -> list[Note]:
    notes = []
    if span.stacked_on:
        text = f"The base is {span.stacked_on}, the branch below this one. A range names another."
        notes.append(Note("base", text))
    if span.users_files:
        text = (
            f"Left out {count(len(span.users_files), 'untracked file')} that no agent was seen to "
            "make. The tests had the working tree as it is. `git add -N FILE` includes a file."
        )
        notes.append(Note("untracked", text))
    return notes


def _with_notes(result: Result, notes: list[Note]) -> Result:
    return replace(result, notes=(*result.notes, *notes))


def _written(result: Result, place: str, next_command: str, signals: list[int]) -> Result:
    result = replace(result, applied_to=place, next_command=next_command)
    if signals:
        raise Interrupted(_with_notes(result, [_INTERRUPTED]))
    return result
