"""A step for each commit. Every branch has this much of a trajectory."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from git_trim.git.changes import FileChange
from git_trim.git.span import Span
from git_trim.git.store import MAX_FILE_BYTES, Entry, Store
from git_trim.trajectory.authors import names_an_agent
from git_trim.trajectory.lines import Version, authorship_of
from git_trim.trajectory.model import Authorship, Step, Trajectory

#: What a file became in each step that changed it.
_History = list[tuple[int, Entry | None]]


def read_commit_steps(store: Store, span: Span, changes: Sequence[FileChange]) -> Trajectory:
    trajectory = Trajectory("commits", [])
    histories: dict[str, _History] = {}
    created = set()
    merges = set()
    for number, commit in enumerate(span.commits):
        title = commit.message.partition("\n")[0]
        step = Step(title, commit.message, commit.id, by_agent=names_an_agent(commit))
        trajectory.steps.append(step)
        if len(commit.parents) > 1:
            merges.add(number)
        parent = commit.parents[0] if commit.parents else span.base
        for path, old, new in store.differences(parent, commit.id):
            if number not in merges:  # What a merge brings in is not this branch's work.
                step.paths.append(path)
                if old is None and path not in histories:
                    created.add(path)
            histories.setdefault(path, []).append((number, new))
        trajectory.edits += len(step.paths)

    for change in changes:
        trajectory.authorship[change.path] = _trace(store, change, histories, merges)
    for path in sorted(created - {change.path for change in changes}):
        last = [entry for _, entry in histories[path] if entry][-1]
        if last.is_file and store.size(last.object_id) <= MAX_FILE_BYTES:
            trajectory.deleted_scripts[path] = store.read(last.object_id)
    return trajectory


def _trace(
    store: Store, change: FileChange, histories: dict[str, _History], merges: Collection[int]
) -> Authorship:
    history = histories.get(change.path, [])
    if change.old_path != change.path:
        earlier = [(step, entry) for step, entry in histories.get(change.old_path, []) if entry]
        history = sorted(earlier + history, key=lambda version: version[0])
    last_step = history[-1][0] if history else None
    if not change.is_text:
        return Authorship(last_step=last_step)

    version = Version.first(b"".join(change.old_lines))
    for step, entry in history:
        version = version.edited(change.with_new_endings(store.text_of(entry)), step)
    # Uncommitted work comes last, and has no step.
    authorship = authorship_of(change, version.edited(b"".join(change.new_lines)))
    authorship.last_step = last_step
    authorship.others_added = {n for n, step in authorship.added.items() if step in merges}
    authorship.others_deleted = {n for n, step in authorship.deleted.items() if step in merges}
    return authorship
