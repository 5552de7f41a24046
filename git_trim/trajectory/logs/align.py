"""Laying a log over the real diff."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from git_trim.errors import TrimError
from git_trim.git.changes import FileChange
from git_trim.git.span import Span
from git_trim.git.store import Store
from git_trim.trajectory.checks import relocate
from git_trim.trajectory.logs.activity import Activity, read_activity
from git_trim.trajectory.logs.attribution import attribute
from git_trim.trajectory.logs.edits import fills
from git_trim.trajectory.logs.events import Log, TextEdit
from git_trim.trajectory.logs.offer import Files, offer_checks
from git_trim.trajectory.logs.places import Places, find_places, guess_places, named_files
from git_trim.trajectory.logs.steps import Timeline
from git_trim.trajectory.model import Authorship, Trajectory


def align(
    log: Log, store: Store, span: Span, changes: Sequence[FileChange], *, strict: bool = False
) -> Trajectory:
    """Give each changed line the step that wrote it, where the log explains it.

    If `strict`, a log of another repository is an error; otherwise it explains nothing.
    """
    in_base = cache(lambda path: store.entry(span.base, path) is not None)
    changed = {path for change in changes for path in (change.path, change.old_path)}
    activity = read_activity(log)
    places = find_places(activity, changed, in_base)
    if strict and str(store.repository.root) not in activity.directories:
        _refuse_if_foreign(activity, places, changed, in_base)
    timeline = Timeline(activity, places, lambda path: path in changed or in_base(path))
    trajectory = _trajectory(log, activity, timeline)
    for change in changes:
        edits = timeline.edits_of(change.path, change.old_path)
        authorship = attribute(change, edits)
        if change.path in span.untracked:
            authorship = _sparing_the_user(authorship, change, edits)
        trajectory.authorship[change.path] = authorship
    if strict and all(by.last_step is None for by in trajectory.authorship.values()):
        trajectory.remarks.append(
            "The log explains none of this change. It may be of another repository or branch."
        )
    scripts = {}
    for path, text in _written(activity, places, timeline).items():
        if not in_base(path) and store.is_vacant(span.head, path):
            scripts[path] = text
            trajectory.deleted_scripts[path] = text.encode(errors="replace")

    def text_of(path: str) -> str | None:
        content = store.read_file(span.head, path)
        return scripts.get(path) if content is None else content.decode(errors="replace")

    trajectory.checks = offer_checks(timeline, Files(text_of, scripts.__contains__, in_base))
    return trajectory


def trajectory_of(log: Log) -> Trajectory:
    """What a log tells by itself, with no repository to hold it against."""
    activity = read_activity(log)
    places = guess_places(activity)
    timeline = Timeline(activity, places, lambda _: True)
    trajectory = _trajectory(log, activity, timeline)
    written = _written(activity, places, timeline)
    files = Files(
        text_of=lambda path: written.get(path, ""),
        is_only_in_log=lambda path: path in timeline.outside_scripts,
        is_the_projects=lambda path: path not in written,
    )
    trajectory.checks = offer_checks(timeline, files)
    return trajectory


def _trajectory(log: Log, activity: Activity, timeline: Timeline) -> Trajectory:
    return Trajectory(
        log.format,
        timeline.steps,
        edits=activity.edit_calls,
        failed_edits=activity.failed_edit_calls,
        commands=activity.shell_calls,
        first_runs=timeline.first_runs,
        remarks=list(log.remarks),
    )


def _written(activity: Activity, places: Places, timeline: Timeline) -> dict[str, str]:
    """The last text of the files that the log spells out, by path in the tree."""
    agents_paths = {places(path): path for path in activity.written} | timeline.outside_scripts
    return {
        path: relocate(activity.unmasked(activity.written[agents_path]), places)
        for path, agents_path in agents_paths.items()
        if path
    }


def _sparing_the_user(
    authorship: Authorship, change: FileChange, edits: Sequence[tuple[int, TextEdit]]
) -> Authorship:
    """No commit holds an untracked file. Only what the agent surely wrote there may go."""
    if not edits:
        return Authorship()
    _, first = edits[0]
    was_created = fills(first) or (first.whole and not first.old)
    if not was_created:
        return Authorship()
    authorship.others_added = set(range(len(change.new_lines))) - authorship.added.keys()
    return authorship


def _refuse_if_foreign(
    activity: Activity, places: Places, changed: set[str], in_base: Callable[[str], bool]
) -> None:
    """Only edits of files that must have existed are evidence: any file can be created."""
    if any(places(path) in changed for path in named_files(activity)):
        return
    first_edits: dict[str, TextEdit] = {}
    for edit in activity.edits:
        first_edits.setdefault(edit.path, edit)
    existed = [path for path, edit in first_edits.items() if edit.old and edit.old != edit.new]
    missing = []
    for agents_path in existed:
        path = places(agents_path)
        if path is None or not in_base(path):
            missing.append(path or agents_path)
    if len(missing) <= 0.75 * len(existed):
        return
    raise TrimError(
        f"The log seems to be of another repository: it edits {missing[0]!r}, "
        "and no file that this range changes.",
        "Give the log of the session that made this change, or leave out --log.",
    )
