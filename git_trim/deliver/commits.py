"""Making the squashed commit: quietly for a proposal, as git itself would for a branch."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import suppress

from git_trim.errors import TrimError
from git_trim.git.command import Git
from git_trim.git.repository import Repository
from git_trim.git.snapshot import commit_snapshot
from git_trim.git.span import Source, Span
from git_trim.git.store import Store

PROPOSALS = "refs/trim/proposals/"
_MOST_PROPOSALS = 50


def propose(store: Store, span: Span, tree: str | None, message: str) -> str:
    """Keep the result, or with no `tree` the head, readable under refs/trim/. No hook fires."""
    if span.source is not Source.COMMITS:
        _keep(store, span.head, span.last_commit)
    if tree is None:
        return span.head
    if span.commits:
        author = _author(span)
        git = store.git.using(**author)
        # A CI job has no identity of its own, and a proposal needs none.
        stand_in = {name.replace("AUTHOR", "COMMITTER"): value for name, value in author.items()}
        del stand_in["GIT_COMMITTER_DATE"]
        try:
            commit = _commit(git, tree, span.base, message, "--no-gpg-sign")
        except TrimError:
            commit = _commit(git.using(**stand_in), tree, span.base, message, "--no-gpg-sign")
    else:
        commit = commit_snapshot(store.git, tree, message, span.base)
    _keep(store, commit, span.last_commit)
    return commit


def commit_for_a_branch(store: Store, span: Span, tree: str, message: str) -> str:
    """With the user's identity, commit-msg hook and signature."""
    repository = store.repository
    draft = store.directory / "COMMIT_EDITMSG"
    draft.write_bytes(os.fsencode(message))
    if not run_hook(repository, "commit-msg", str(draft)):
        raise TrimError(
            "The commit-msg hook rejected the squashed commit's message. Nothing was changed.",
            "Give the message with --message.",
            message,
        )
    signs = repository.git.optional("config", "--type=bool", "commit.gpgsign") == "true"
    git = repository.git.using(**_author(span)) if span.commits else repository.git
    return _commit(
        git, tree, span.base, os.fsdecode(draft.read_bytes()), "-S" if signs else "--no-gpg-sign"
    )


def run_hook(repository: Repository, name: str, *args: str, stdin: str = "") -> bool:
    hook = repository.root / repository.git.text("rev-parse", "--git-path", f"hooks/{name}")
    if not os.access(hook, os.X_OK):
        return True
    done = subprocess.run(
        ("sh", "-c", '"$0" "$@"', hook, *args),  # As git does, so that it needs no #! line.
        cwd=repository.root,
        env={
            k: v
            for k, v in repository.git.variables.items()
            if k not in ("GIT_DIR", "GIT_WORK_TREE")
        },
        input=stdin.encode(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    sys.stderr.write(done.stdout.decode(errors="replace"))
    return done.returncode == 0


def _author(span: Span) -> dict[str, str]:
    first = next((commit for commit in span.commits if len(commit.parents) == 1), span.commits[0])
    return {
        "GIT_AUTHOR_NAME": first.author_name,
        "GIT_AUTHOR_EMAIL": first.author_email,
        "GIT_AUTHOR_DATE": f"@{first.author_date}",
    }


def _commit(git: Git, tree: str, parent: str, message: str, signing: str) -> str:
    # The messages were read as UTF-8, whatever encoding they were written in.
    return git.using("-c", "i18n.commitEncoding=UTF-8").text(
        "commit-tree", signing, "-p", parent, tree, stdin=os.fsencode(message)
    )


def _keep(store: Store, commit: str, known: str) -> None:
    """Each commit has a ref of its own, so that two calls never wait for one lock."""
    git = store.repository.git
    store.export(commit, known)
    listing = git.text("for-each-ref", "--sort=-committerdate", "--format=%(refname)", PROPOSALS)
    refs, ours = listing.split(), PROPOSALS + commit[:12]
    if ours not in refs:
        with suppress(TrimError):  # A twin call may hold the lock.
            store.repository.keep(ours, commit)
    if len(refs) > _MOST_PROPOSALS:
        with suppress(TrimError):
            git.delete_refs([ref for ref in refs[_MOST_PROPOSALS // 2 :] if ref != ours])
