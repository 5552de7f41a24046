"""Steps from snapshots of the tree: commits and checkpoints."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from git_trim.git.changes import FileChange
from git_trim.git.span import Span
from git_trim.git.store import MAX_FILE_BYTES, Entry, Store
from git_trim.trajectory.authors import names_an_agent
from git_trim.trajectory.blame import Blame
from git_trim.trajectory.model import Authorship, Step, Trajectory


def read_commit_steps(store: Store, span: Span, changes: Sequence[FileChange]) -> Trajectory:
    steps = [
        Step(c.message.partition("\n")[0], c.message, c.id, by_agent=names_an_agent(c))
        for c in span.commits
    ]
    merges = {number for number, commit in enumerate(span.commits) if len(commit.parents) > 1}
    first_parent = span.commits[0].parents[:1] if span.commits else ()
    return follow_snapshots(store, "commits", (*first_parent, span.base)[0], steps, changes, merges)


def follow_snapshots(
    store: Store,
    format_name: str,
    start: str,
    steps: list[Step],
    changes: Sequence[FileChange],
    others_steps: Collection[int] = (),
) -> Trajectory:
    """Trace the changed lines through `steps`, each of which has a commit, from `start` on."""
    trajectory = Trajectory(format_name, steps)
    versions: dict[str, list[tuple[int, Entry | None]]] = {}
    created = set()
    previous = start
    for number, step in enumerate(steps):
        assert step.commit
        for path, old, new in store.differences(previous, step.commit):
            step.paths.append(path)
            if old is None and path not in versions and number not in others_steps:
                created.add(path)
            versions.setdefault(path, []).append((number, new))
        trajectory.edits += len(step.paths)
        previous = step.commit
    for change in changes:
        history = versions.get(change.path, [])
        if change.old_path != change.path:
            earlier = [version for version in versions.get(change.old_path, []) if version[1]]
            history = sorted(earlier + history, key=lambda version: version[0])
        trajectory.authorship[change.path] = _trace(store, change, history, others_steps)
    for path in sorted(created - {change.path for change in changes}):
        last = [entry for _, entry in versions[path] if entry][-1]
        if last.is_file and store.size(last.object_id) <= MAX_FILE_BYTES:
            trajectory.deleted_scripts[path] = store.read(last.object_id)
    return trajectory


def _trace(
    store: Store,
    change: FileChange,
    history: list[tuple[int, Entry | None]],
    others_steps: Collection[int],
) -> Authorship:
    last_step = history[-1][0] if history else None
    if not change.is_text:
        return Authorship(last_step=last_step)
    blame = Blame(b"".join(change.old_lines))
    for step, entry in history:
        blame.advance(step, change.with_new_endings(store.text_of(entry)))
    authorship = blame.finish(b"".join(change.new_lines), change)
    authorship.last_step = last_step
    authorship.others_added = {n for n, by in authorship.added.items() if by in others_steps}
    authorship.others_deleted = {n for n, by in authorship.deleted.items() if by in others_steps}
    return authorship
