"""Doing with a result what was asked."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from git_trim.delivery import Delivery
from git_trim.delivery.commits import commit_for_a_branch
from git_trim.delivery.refusals import refusal_to_apply, short_name
from git_trim.delivery.rewriting import rewrite_branch, rewrite_uncommitted
from git_trim.errors import TrimError
from git_trim.git.span import Source
from git_trim.result import Result
from git_trim.subject import Subject


def check_delivery(subject: Subject, delivery: Delivery) -> None:
    """Refuse before the search whatever would be refused after it."""
    repository = subject.repository
    if delivery.apply and delivery.branch:
        raise TrimError("--apply and --branch cannot be combined.", "Choose one.")
    if delivery.apply and (refusal := refusal_to_apply(repository, subject.span, delivery.force)):
        raise refusal
    if name := delivery.branch:
        if repository.git.optional("check-ref-format", "--branch", name) != name:
            raise TrimError(f"'{name}' is not a valid branch name.", "Choose another.")
        if repository.resolve(f"refs/heads/{name}"):
            raise TrimError(f"The branch {name} exists already.", "Choose another name.")
    if delivery.output and (
        Path(delivery.output).is_dir() or not Path(delivery.output).parent.is_dir()
    ):
        raise TrimError(f"Cannot write {delivery.output}.", "Name a file in a folder that exists.")


def deliver(subject: Subject, result: Result, delivery: Delivery, message: str) -> Result:
    store, span = subject.store, subject.span
    tree = store.tree_of(result.commit)
    if delivery.output:
        Path(delivery.output).write_bytes(result.patch)
        result = replace(result, next_command=None)
    if name := delivery.branch:
        is_new = result.removed or span.source is not Source.COMMITS
        commit = commit_for_a_branch(store, span, tree, message) if is_new else result.commit
        subject.repository.git.locking.run(
            "update-ref", "-m", "trim: create", f"refs/heads/{name}", commit, ""
        )
        return replace(result, commit=commit, applied_to=name, next_command=f"git switch {name}")
    if not (delivery.apply and result.removed):
        return result
    check_delivery(subject, delivery._replace(force=True))  # The search may have taken an hour.
    if span.source is Source.COMMITS:
        name = short_name(span.branch or "HEAD")
        undo = "git trim undo" + f" {name}" * (span.branch != subject.repository.branch)
        commit = rewrite_branch(store, span, tree, message)
        return replace(result, commit=commit, applied_to=name, next_command=undo)
    rewrite_uncommitted(store, span, tree)
    place = "the index" if span.source is Source.STAGED else "the working tree"
    return replace(result, applied_to=place, next_command="git trim undo")
