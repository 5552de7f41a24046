"""Working out what each commit would hold if the removed lines had never been written.

This starts from two trees, the tip's and the result's, so it needs to know nothing of why they
differ. What it cannot place stays in the tip's tree, and the caller takes it out in a last commit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from git_trim.deliver.definitions import Definition, lost_definitions, missed_by
from git_trim.deliver.edits import (
    Deletion,
    Edit,
    Step,
    deleted_texts,
    diff,
    edited,
    split_into_edits,
    surroundings,
    without_blocks,
)
from git_trim.deliver.files import Entries
from git_trim.git.changes import FileChange, read_changes, rename_origins
from git_trim.git.span import Commit
from git_trim.git.store import DIRECTORY, Entry, Store, split_lines
from git_trim.languages import language_of, syntax_errors

_MOST_EDITS_TRIED = 40  # When looking for the one that breaks an earlier version.


class Version(NamedTuple):
    """A file in one commit."""

    path: str
    entry: Entry | None


def absorb(store: Store, commits: Sequence[Commit], result: str) -> dict[str, str]:
    """The new tree of each commit. Parents come before their children, so the tip is last."""
    graph = _Graph(store, commits)
    removals = read_changes(store, graph.tip, result)
    lost = {definition for removal in removals for definition in lost_definitions(removal)}
    needed: set[Definition] = set()
    while True:  # A helper that stays may need an import in its turn.
        changes = _changes(graph, removals, result, needed)
        missed = _missed(graph, changes, result, lost - needed)
        if not missed:
            return _trees(graph, changes)
        needed |= missed


def _changes(
    graph: _Graph, removals: Sequence[FileChange], result: str, needed: set[Definition]
) -> dict[str, Entries]:
    changes: dict[str, Entries] = {commit.id: {} for commit in graph.commits}
    for change in removals:
        staying = {one.line for one in needed if one.path == change.old_path}
        versions = graph.versions(Version(change.old_path, change.old))
        for commit, new in _new_versions(graph, change, versions, result, staying).items():
            old = versions[commit]
            if new != old:
                changes[commit].setdefault(old.path, None)
                changes[commit][new.path] = new.entry
    return changes


def _missed(
    graph: _Graph, changes: dict[str, Entries], result: str, lost: set[Definition]
) -> set[Definition]:
    """Those that some commit would use after its changes."""
    if not lost:
        return set()
    versions = {(one.path, graph.tip) for one in lost}
    for (parent, _), old_entries in graph.old_entries.items():
        if parent in changes:
            versions.update((path, parent) for path in old_entries if language_of(path))
    text_of = graph.store.text_of
    missed = set()
    for path, commit in versions:
        entry = changes[commit].get(path, graph.file(commit, path))
        missed |= missed_by(path, text_of(entry), text_of(graph.file(result, path)), lost)
    return missed


def _trees(graph: _Graph, changes: dict[str, Entries]) -> dict[str, str]:
    """Each is built on its parent's new tree, from which it differs in few files."""
    store = graph.store
    trees: dict[str, str] = {}
    for commit in graph.commits:
        own = changes[commit.id]
        parent = next(iter(commit.parents), "")
        if not own:
            trees[commit.id] = store.tree_of(commit.id)
        elif parent not in trees:
            trees[commit.id] = store.edit_tree(commit.id, own)
        else:
            paths = {path for path, _ in own.items() ^ changes[parent].items()}
            paths.update(graph.old_entries[parent, commit.id])
            entries = {path: graph.file(commit.id, path) for path in paths - own.keys()}
            entries |= {path: own[path] for path in paths & own.keys()}
            trees[commit.id] = store.edit_tree(trees[parent], entries)
    return trees


class _Graph:
    """The commits that may be rewritten, and what each changed."""

    def __init__(self, store: Store, commits: Sequence[Commit]) -> None:
        self.store = store
        self.commits = commits
        self.tip = commits[-1].id
        self.old_entries: dict[tuple[str, str], Entries] = {}
        self._deletes_a_file: set[tuple[str, str]] = set()
        for commit in commits:
            for parent in commit.parents:
                differences = store.differences(parent, commit.id)
                self.old_entries[parent, commit.id] = {path: old for path, old, _ in differences}
                if any(new is None for _, _, new in differences):
                    self._deletes_a_file.add((parent, commit.id))
        #: The commits just below the range: one, unless there are merges.
        self.bases = {parent for parent, _ in self.old_entries} - {c.id for c in commits}
        self._renames = cache(partial(rename_origins, store))

    def file(self, tree: str, path: str) -> Entry | None:
        entry = self.store.entry(tree, path)
        return None if entry is None or entry.mode == DIRECTORY else entry

    def versions(self, at_tip: Version) -> dict[str, Version]:
        """The file in each commit and base, followed through renames."""
        versions = {self.tip: at_tip}
        for commit in reversed(self.commits):
            for parent in commit.parents:
                if parent not in versions or versions[parent].entry is None:
                    versions[parent] = self._version_before(parent, commit.id, versions[commit.id])
        return versions

    def _version_before(self, parent: str, commit: str, version: Version) -> Version:
        old_entries = self.old_entries[parent, commit]
        path = version.path
        if path not in old_entries:
            return version
        if old_entries[path] is None and (parent, commit) in self._deletes_a_file:
            path = self._renames(parent, commit).get(path, path)
        return Version(path, old_entries[path])


def _new_versions(
    graph: _Graph, change: FileChange, versions: dict[str, Version], result: str, staying: set[int]
) -> dict[str, Version]:
    """`staying` are lines of the tip that no commit may lose."""
    if change.new is None:
        return {} if staying else _without_the_file(graph, versions, result)
    if change.old is None:
        return _with_the_file(graph, versions, change.new)
    blobs = _Text(graph, change, versions).new_blobs(staying) if change.is_text else {}
    new_versions = {}
    for commit in graph.commits:
        path, entry = versions[commit.id]
        if entry is None:
            continue
        if entry == change.old and not change.is_text:
            entry = change.new
        elif entry.is_file and change.new.is_file:
            mode = change.new.mode if entry.mode == change.old.mode else entry.mode
            entry = Entry(mode, blobs.get(commit.id, entry.object_id))
        if change.path != change.old_path and not graph.store.entry(commit.id, change.path):
            path = change.path
        new_versions[commit.id] = Version(path, entry)
    return new_versions


def _without_the_file(
    graph: _Graph, versions: dict[str, Version], result: str
) -> dict[str, Version]:
    """It goes under each of its names, but for one that the base or the result has."""
    names = {version.path for version in versions.values()}
    for tree in (*graph.bases, result):
        names = {name for name in names if not graph.file(tree, name)}
    return {
        commit.id: Version(versions[commit.id].path, None)
        for commit in graph.commits
        if versions[commit.id].path in names
    }


def _with_the_file(graph: _Graph, versions: dict[str, Version], entry: Entry) -> dict[str, Version]:
    """It is there from the commit that deleted it on."""
    restored: dict[str, Version] = {}
    for commit in graph.commits:
        was_there = any(parent in restored or versions[parent].entry for parent in commit.parents)
        if was_there and versions[commit.id].entry is None:
            restored[commit.id] = Version(versions[graph.tip].path, entry)
    return restored


class _Text:
    """The versions of a text file that the trim edits."""

    def __init__(self, graph: _Graph, change: FileChange, versions: dict[str, Version]) -> None:
        self._graph = graph
        self._change = change
        self._versions = versions
        self._lines = cache(self._read_lines)
        self._step = cache(self._compare)
        self._errors = cache(partial(syntax_errors, change.path))
        self._tip = self._lines_in(graph.tip)
        base = {line for commit in graph.bases for line in self._lines_in(commit)}
        self._edits = split_into_edits(self._tip, change.new_lines, base)
        self._lasting = {line.strip() for line in (*base, *change.new_lines)}

    def new_blobs(self, staying: set[int]) -> dict[str, str]:
        """An edit is left out if no commit wrote its lines, or if it breaks an earlier version."""
        edits = self._placed_edits()
        chosen = {n for n, edit in edits[self._graph.tip].items() if staying.isdisjoint(edit.lines)}
        while True:
            texts, at_fault = self._texts(edits, chosen)
            if not at_fault:
                write = cache(self._graph.store.write_blob)
                return {commit: write(text) for commit, text in texts.items()}
            chosen -= at_fault

    def _placed_edits(self) -> dict[str, dict[int, Edit]]:
        """For each commit, the edits that it needs, by their numbers in the tip."""
        carried: dict[str, dict[int, Edit]] = {commit: {} for commit in self._versions}
        carried[self._graph.tip] = dict(enumerate(self._edits))
        touched: dict[tuple[str, str], set[int]] = {}
        for commit in reversed(self._graph.commits):
            for parent in commit.parents:
                earlier, touched[parent, commit.id] = self._carry(
                    carried[commit.id], parent, commit.id
                )
                carried[parent] = earlier | carried[parent]
        # An edit that reaches a base untouched is to lines that no commit here wrote.
        placed: dict[str, dict[int, Edit]] = {base: {} for base in self._graph.bases}
        for commit in self._graph.commits:
            numbers = set(carried[commit.id])
            # A merge of a base answers for all in which it differs from that base.
            for parent in self._graph.bases.intersection(commit.parents) or commit.parents:
                numbers &= touched[parent, commit.id] | placed[parent].keys()
            placed[commit.id] = {number: carried[commit.id][number] for number in sorted(numbers)}
        return placed

    def _carry(
        self, edits: dict[int, Edit], parent: str, commit: str
    ) -> tuple[dict[int, Edit], set[int]]:
        """The edits as the parent needs them, and the numbers of those that the commit touched."""
        old, new = self._versions[parent].entry, self._versions[commit].entry
        if old == new or not edits:
            return edits, set()
        if old is None:
            return {}, set(edits)
        step = self._step(old, new)
        earlier = {number: edit.before(step) for number, edit in edits.items()}
        touched = {number for number, edit in edits.items() if edit.is_touched_by(step)}
        return {number: edit for number, edit in earlier.items() if edit}, touched

    def _texts(
        self, edits: dict[str, dict[int, Edit]], chosen: set[int]
    ) -> tuple[dict[str, bytes], set[int]]:
        """Each commit's new text; or, at the first that no longer parses, the edits at fault."""
        blocks = self._recognizable_blocks([self._edits[number] for number in sorted(chosen)])
        in_tip = {surroundings(self._tip, edit) for edit in self._edits}

        @cache
        def rewrite(entry: Entry, its_edits: tuple[Edit, ...]) -> bytes | None:
            old = self._lines(entry)
            new = edited(old, its_edits)
            shorter = without_blocks(new, blocks)
            if shorter != new and self._is_sound(shorter, entry):
                return b"".join(shorter)
            # Parsing is the slow part, and needless for edits that are just as in the tip.
            is_as_in_tip = all(surroundings(old, edit) in in_tip for edit in its_edits)
            return b"".join(new) if is_as_in_tip or self._is_sound(new, entry) else None

        texts = {}
        for commit in self._graph.commits:
            entry = self._versions[commit.id].entry
            if entry is None or not self._lines(entry):
                continue
            its_edits = {n: edit for n, edit in edits[commit.id].items() if n in chosen}
            text = rewrite(entry, tuple(its_edits.values()))
            if text is None:
                return {}, self._at_fault(entry, its_edits)
            texts[commit.id] = text
        return texts, set()

    def _recognizable_blocks(self, edits: list[Edit]) -> list[list[bytes]]:
        """A line that was moved, or deleted and written again, is known only by its text.

        That is safe for a line that no version has twice, and for a whole block that holds one.
        """
        texts = deleted_texts(self._tip, edits) - self._lasting
        for entry in {version.entry for version in self._versions.values()}:
            counts = Counter(map(bytes.strip, self._lines(entry)))
            texts = {text for text in texts if counts[text] <= 1}
        blocks = []
        for edit in edits:
            block = [self._tip[line].strip() for line in sorted(edit.lines)]
            if isinstance(edit, Deletion) and texts.intersection(block):
                blocks.append(b"\n".join(block).strip().split(b"\n"))
        return blocks + [[text] for text in texts]

    def _is_sound(self, lines: list[bytes], entry: Entry) -> bool:
        """Whether the lines parse as well as the version that they replace."""
        if lines in (self._lines(entry), self._change.new_lines):
            return True
        errors = self._errors(b"".join(lines))
        return errors == 0 or errors <= self._errors(b"".join(self._lines(entry)))

    def _at_fault(self, entry: Entry, edits: dict[int, Edit]) -> set[int]:
        """One edit without which the version still parses, or else all of them."""
        for number in list(edits)[:_MOST_EDITS_TRIED]:
            others = [edit for other, edit in edits.items() if other != number]
            if self._is_sound(edited(self._lines(entry), others), entry):
                return {number}
        return set(edits)

    def _lines_in(self, commit: str) -> list[bytes]:
        return self._lines(self._versions[commit].entry)

    def _read_lines(self, entry: Entry | None) -> list[bytes]:
        text = self._graph.store.text_of(entry)
        return [] if b"\0" in text else split_lines(self._change.with_new_endings(text))

    def _compare(self, old: Entry, new: Entry | None) -> Step:
        return Step(self._lines(old), self._lines(new), lambda: self._own_lines(old))

    def _own_lines(self, entry: Entry) -> set[int]:
        lines = self._lines(entry)
        own = set(range(len(lines)))
        for base in self._graph.bases:
            own &= {line for hunk in diff(self._lines_in(base), lines) for line in hunk.new}
        return own
