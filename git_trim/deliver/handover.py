"""Doing with a result what was asked."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from git_trim.branch import Branch
from git_trim.deliver import Delivery
from git_trim.deliver.commits import commit_for_a_branch, propose
from git_trim.deliver.message import squash_message
from git_trim.deliver.refusals import refusal_to_apply, short_name
from git_trim.deliver.rewriting import rewrite_branch, rewrite_uncommitted
from git_trim.errors import TrimError
from git_trim.git.span import Source
from git_trim.result import Result
from git_trim.settings import Settings


def check_delivery(branch: Branch, settings: Settings, delivery: Delivery) -> None:
    """Refuse before the search whatever would be refused after it."""
    repository = branch.repository
    if delivery.apply and delivery.branch:
        raise TrimError("--apply and --branch cannot be combined.", "Choose one.")
    if delivery.apply and (refusal := refusal_to_apply(repository, branch.span, delivery.force)):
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


def deliver(
    branch: Branch, result: Result, tree: str | None, settings: Settings, delivery: Delivery
) -> Result:
    """Make commits of `tree`, which is None if nothing came out, and put them where asked."""
    store, span = branch.store, branch.span
    if delivery.message:
        message = delivery.message.rstrip() + "\n"
    else:
        message = squash_message(span.commits, result.steps, result.pieces)
    result = replace(result, commit=propose(store, span, tree, message))
    tree = store.tree_of(result.commit)
    if delivery.output:
        Path(delivery.output).write_bytes(result.patch)
        result = replace(result, next_command=None)
    if name := delivery.branch:
        is_new = result.removed or span.source is not Source.COMMITS
        commit = commit_for_a_branch(store, span, tree, message) if is_new else result.commit
        branch.repository.git.locking.run(
            "update-ref", "-m", "trim: create", f"refs/heads/{name}", commit, ""
        )
        return replace(result, commit=commit, applied_to=name, next_command=f"git switch {name}")
    if not (delivery.apply and result.removed):
        return result
    check_delivery(
        branch, settings, delivery._replace(force=True)
    )  # The search may have taken an hour.
    if span.source is Source.COMMITS:
        name = short_name(span.branch or "HEAD")
        undo = "git trim undo" + f" {name}" * (span.branch != branch.repository.branch)
        commit = rewrite_branch(store, span, tree, message)
        return replace(result, commit=commit, applied_to=name, next_command=undo)
    rewrite_uncommitted(store, span, tree)
    place = "the index" if span.source is Source.STAGED else "the working tree"
    return replace(result, applied_to=place, next_command="git trim undo")
