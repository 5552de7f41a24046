"""Turning the result's tree into commits, in one of three forms.

`squash` makes one commit on the base, `keep` takes the removals out of the commits that held them,
and `cleanup` adds one commit on top. In each, the last commit has exactly the result's tree.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from git_trim.deliver.absorb import absorb
from git_trim.deliver.commits import Committer
from git_trim.deliver.message import cleanup_message, makes_a_claim, squash_message
from git_trim.git.span import Commit, Source, Span, read_commits
from git_trim.report.sections import Entry, sections_of
from git_trim.report.wording import count, first_few
from git_trim.result import Note, Result


@dataclass
class History:
    tip: str
    #: Each old commit that is not below `tip`, and the new one that has its work, if one does.
    rewritten: dict[str, str | None] = field(default_factory=dict)
    #: For some of those, where a branch that points to the old commit belongs now.
    counterparts: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


class HistoryMaker:
    def __init__(
        self, committer: Committer, span: Span, result: Result, tree: str, message: str | None
    ) -> None:
        """`message` is the user's, for the commit that the trim makes."""
        self._committer = committer
        self._store = committer.store
        self._span = span
        self._result = result
        self._tree = tree
        self._message = message.rstrip() + "\n" if message else None

    def make(self, form: str, stops: Collection[str] = ()) -> History:
        """A squash makes a commit of its own up to each of `stops`: the tips of inner branches."""
        if form == "squash" or not self._span.commits:
            history = self._squash(stops)
        elif form == "keep":
            history = self._keep()
        else:
            removed = sections_of(self._result).removed
            history = History(self._on_top(self._span.last_commit, removed))
        if self._span.commits and history.tip == self._span.base:
            text = "Nothing is left of the range, so the result is its base, with no new commit."
            history.notes = [Note("history", text)]
        return history

    @cached_property
    def _commits(self) -> Sequence[Commit]:
        """With those that merges brought in. Parents come first."""
        span = self._span
        if all(len(commit.parents) == 1 for commit in span.commits):
            return span.commits
        selection = f"{span.base}..{span.last_commit}"
        return read_commits(self._store.repository, "--topo-order", selection)

    def _absorbed(self) -> dict[str, str]:
        commits, span = list(self._commits), self._span
        if span.source is not Source.COMMITS:
            commits.append(Commit(span.shown_head, (span.last_commit,), "", "", "", "", ""))
        return absorb(self._store, commits, self._tree)

    def _is_emptied(self, commit: Commit, trees: dict[str, str]) -> bool:
        """A commit that was empty from the start stays, as in a rebase."""
        if len(commit.parents) != 1:
            return False
        before = self._store.tree_of(commit.parents[0])
        if before == self._store.tree_of(commit.id):
            return False
        return trees[commit.id] == trees.get(commit.parents[0], before)

    def _squash(self, stops: Collection[str]) -> History:
        span = self._span
        trees: dict[str, str] = {}
        if stops or (len(span.commits) > 1 and any(map(makes_a_claim, span.commits))):
            trees = self._absorbed()
        emptied = {c.id for c in span.commits if c.id in trees and self._is_emptied(c, trees)}
        history = History(span.base)
        group: list[Commit] = []
        above_base = self._above_base()
        for commit in span.commits:
            group.append(commit)
            if commit.id in stops and commit.id in above_base and commit.id != span.head:
                message = squash_message(group, self._result, emptied)
                self._add_squashed(history, group, trees[commit.id], message)
                group = []
        message = self._message or squash_message(group, self._result, emptied)
        self._add_squashed(history, group, self._tree, message)
        return history

    def _above_base(self) -> set[str]:
        """Commits from before the default branch was merged in lack some of the base."""
        above = {self._span.base}
        for commit in self._commits:
            if above.intersection(commit.parents):
                above.add(commit.id)
        return above

    def _add_squashed(self, history: History, group: list[Commit], tree: str, message: str) -> None:
        squashed = None
        if tree != self._store.tree_of(history.tip):
            not_merges = [commit for commit in group if len(commit.parents) == 1]
            author = next(iter(not_merges or group), None)
            history.tip = squashed = self._committer.new(tree, history.tip, message, author)
        for commit in group:
            history.rewritten[commit.id] = squashed
        if group:
            history.counterparts[group[-1].id] = history.tip

    def _keep(self) -> History:
        trees = self._absorbed()
        history = History(self._span.last_commit)
        counterparts = history.counterparts
        for commit in self._commits:
            tree = trees[commit.id]
            parents = list(dict.fromkeys(counterparts.get(p, p) for p in commit.parents))
            if tuple(parents) == commit.parents and tree == self._store.tree_of(commit.id):
                continue
            # Both sides of a merge may have shrunk to one commit.
            merges_nothing = len(parents) == 1 < len(commit.parents)
            if self._is_emptied(commit, trees) or (
                merges_nothing and tree == self._store.tree_of(parents[0])
            ):
                history.rewritten[commit.id] = None
                counterparts[commit.id] = parents[0]
            else:
                copy = self._committer.copy(commit, tree, parents)
                history.rewritten[commit.id] = counterparts[commit.id] = copy
        absorbed = counterparts.get(history.tip, history.tip)
        history.tip = self._on_top(absorbed, [])
        if history.rewritten:
            counterparts[self._span.last_commit] = history.tip
        history.notes = self._notes_on_keeping(history, absorbed)
        return history

    def _notes_on_keeping(self, history: History, absorbed: str) -> list[Note]:
        sentences = []
        if history.rewritten:
            dropped = list(history.rewritten.values()).count(None)
            changed = f"The result rewrites {count(len(history.rewritten), 'commit')}"
            if dropped:
                changed += f", and drops {dropped:,} of them as empty"
            sentences.append(f"{changed}. Only the last commit's tree was tested.")
        if history.tip != absorbed and self._span.source is Source.COMMITS:
            paths = [path for path, _, _ in self._store.differences(absorbed, self._tree)]
            sentences.append(
                f"Some of what leaves {first_few(paths)} could not be taken out of the commits "
                "that held it, so it goes in one last commit."
            )
        return [Note("history", " ".join(sentences))] if sentences else []

    def _on_top(self, parent: str, listed: list[Entry]) -> str:
        """A commit that makes what is still missing of the result, if anything is."""
        paths = [path for path, _, _ in self._store.differences(parent, self._tree)]
        if not paths:
            return parent
        if self._message:
            message = self._message
        elif self._span.source is Source.COMMITS:
            message = cleanup_message(self._span.commits, paths, listed)
        else:
            message = squash_message((), self._result, ())
        return self._committer.new(self._tree, parent, message)
