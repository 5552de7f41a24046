"""Making commits: quietly for a proposal, and as git itself would for a branch."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cached_property

from git_trim.errors import TrimError
from git_trim.git.command import Git
from git_trim.git.span import Commit
from git_trim.git.store import Store

PROPOSALS = "refs/trim/proposals/"
_MOST_PROPOSALS = 50
_UNKNOWN_OPTION = 129  # Git's exit status.


class Committer:
    """Commits in the store. Only those for a branch are signed, and shown to the user's hook."""

    def __init__(self, store: Store, for_a_branch: bool) -> None:
        self.store = store
        self._for_a_branch = for_a_branch

    def copy(self, commit: Commit, tree: str, parents: list[str]) -> str:
        """With the author, date and message that `commit` has, as in a rebase."""
        return self._write(tree, parents, commit.message, commit)

    def new(self, tree: str, parent: str, message: str, author: Commit | None = None) -> str:
        """By the user, unless it is to have the author and date of another commit."""
        if self._for_a_branch:
            message = self._shown_to_the_hook(message)
        return self._write(tree, [parent], message, author)

    def _shown_to_the_hook(self, message: str) -> str:
        draft = self.store.directory / "COMMIT_EDITMSG"
        draft.write_bytes(os.fsencode(message))
        if not run_hook(self.store, "commit-msg", str(draft)):
            raise TrimError(
                "The commit-msg hook rejected the new commit's message. Nothing was changed.",
                "Give the message with --message.",
                message,
            )
        return os.fsdecode(draft.read_bytes())

    def _write(self, tree: str, parents: list[str], message: str, author: Commit | None) -> str:
        if self._signs:
            return self._write_signed(tree, parents, message, author)
        # Starting git for each commit would take longer than all the rest of a rewrite.
        if author:
            identity = f"{author.author_name} <{author.author_email}> {author.author_date}"
        else:
            identity = self._identity("AUTHOR")
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"author {identity}", f"committer {self._committer}", "", message]
        return self.store.write_commit(os.fsencode("\n".join(lines)))

    def _write_signed(
        self, tree: str, parents: list[str], message: str, author: Commit | None
    ) -> str:
        # The messages were read as UTF-8, whatever encoding they were written in.
        git = self.store.git.using("-c", "i18n.commitEncoding=UTF-8")
        if author:
            git = git.using(
                GIT_AUTHOR_NAME=author.author_name,
                GIT_AUTHOR_EMAIL=author.author_email,
                GIT_AUTHOR_DATE=f"@{author.author_date}",
            )
        options = [f"-p{parent}" for parent in parents]
        return git.text("commit-tree", "-S", *options, tree, stdin=os.fsencode(message))

    @cached_property
    def _signs(self) -> bool:
        return self._for_a_branch and self.store.repository.is_set("commit.gpgsign")

    @cached_property
    def _committer(self) -> str:
        return self._identity("COMMITTER")

    def _identity(self, role: str) -> str:
        git = self.store.git
        try:
            return git.text("var", f"GIT_{role}_IDENT")
        except TrimError:
            if self._for_a_branch:
                raise
        # A CI job has no identity of its own, and a proposal needs none.
        stand_in = {f"GIT_{role}_NAME": "git trim", f"GIT_{role}_EMAIL": "git-trim@localhost"}
        return git.using(**stand_in).text("var", f"GIT_{role}_IDENT")


def run_hook(store: Store, name: str, *args: str, stdin: str = "") -> bool:
    """Whether the user's hook, if there is one, agreed. What it prints is passed on."""
    repository = store.repository
    variables = dict(repository.git.variables)
    del variables["GIT_DIR"], variables["GIT_WORK_TREE"]  # The hook may enter other repositories.
    git = Git(repository.root, variables)
    options = ["--ignore-missing"]
    if stdin:
        (store.directory / "hook-input").write_text(stdin)
        options.append(f"--to-stdin={store.directory / 'hook-input'}")
    done = git.attempt("hook", "run", *options, name, "--", *args)
    if stdin and done.returncode == _UNKNOWN_OPTION:
        # Before 2.40, `git hook run` can give a hook no input. An alias can.
        start = f'!hook=$(git rev-parse --git-path hooks/{name}); [ ! -x "$hook" ] || "$hook"'
        alias = git.using("-c", f"alias.trim-run-hook={start}")
        done = alias.attempt("trim-run-hook", *args, stdin=stdin.encode())
    sys.stderr.write((done.stdout + done.stderr).decode(errors="replace"))
    return done.returncode == 0


def keep_proposal(store: Store, commit: str, known: str) -> None:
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
