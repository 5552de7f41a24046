"""Writing notes from checkpoints, and taking them to and from a remote."""

from __future__ import annotations

import os
from collections.abc import Sequence

from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.git.command import NO_HOOKS
from git_trim.git.repository import Repository
from git_trim.git.span import read_commits
from git_trim.trajectory.checkpoints.note import write_note
from git_trim.trajectory.checkpoints.refs import commit_notes, list_notes, move_ref, private_file
from git_trim.trajectory.checkpoints.storage import OUR_NOTES, generation_refs, read_checkpoints

_FETCHED = "refs/trim/fetched/trim"
_PUSH_ATTEMPTS = 3
_MOST_COMMITS = 1000


def write_notes(
    repository: Repository, selection: Sequence[str], with_scripts: bool = False
) -> int:
    """Note the commits that `git rev-list` selects. Only `with_scripts` replaces a note."""
    git = repository.git
    refs = generation_refs(str(repository.git_dir), str(repository.common_dir))
    checkpoints = read_checkpoints(git, *refs)
    if not checkpoints:
        return 0
    noted = {} if with_scripts else list_notes(git, repository.resolve(OUR_NOTES))
    commits = read_commits(
        repository, f"--max-count={_MOST_COMMITS}", "--ignore-missing", *selection
    )
    commits = tuple(c for c in commits if len(c.parents) == 1 and c.id not in noted)
    if not commits:
        return 0
    from git_trim.git.store import Store
    from git_trim.trajectory.checkpoints.history import History, written_at
    from git_trim.trajectory.checkpoints.privacy import leave_out_private

    written = {}
    with temporary_folder() as folder:
        history = History(Store(repository, folder), checkpoints)
        for commit in commits:
            note = history.explain(commit.parents[0], commit.id, written_at(commit))
            if note:
                leave_out_private(note, git, commit.id, with_scripts)
                written[commit.id] = git.text(
                    "hash-object", "-w", "--stdin", stdin=write_note(note)
                )
    return _add_notes(repository, written, replace=with_scripts)


def _add_notes(repository: Repository, notes: dict[str, str], replace: bool = False) -> int:
    git, common_dir = repository.git.using(*NO_HOOKS), str(repository.common_dir)
    with private_file(common_dir, "notes") as index:
        while True:
            tip = repository.resolve(OUR_NOTES)
            present = list_notes(git, tip)
            merged = present | notes if replace else notes | present
            changed = len(merged.items() - present.items())
            if not changed:
                return 0
            if move_ref(git, common_dir, OUR_NOTES, commit_notes(git, index, merged, tip), tip):
                return changed


def fetch_notes(repository: Repository, remote: str) -> int:
    """Take the remote's notes for the commits that have none here."""
    with private_file(str(repository.common_dir), "remote"):
        theirs = list_notes(repository.git, _fetch(repository, remote))
    return _add_notes(repository, theirs)


def push_notes(repository: Repository, remote: str, selection: Sequence[str]) -> int:
    """Put the selected commits' notes on top of the remote's. Other branches' notes stay here."""
    write_notes(repository, selection)
    git = repository.git.using(*NO_HOOKS)
    commits = set(git.text("rev-list", "--ignore-missing", *selection, "--").split())
    notes = list_notes(git, repository.resolve(OUR_NOTES))
    ours = {commit: blob for commit, blob in notes.items() if commit in commits}
    if not ours:
        return 0
    with private_file(str(repository.common_dir), "remote") as index:
        for _ in range(_PUSH_ATTEMPTS):  # Someone else may push between the fetch and the push.
            tip = _fetch(repository, remote)
            theirs = list_notes(git, tip)
            new = ours.items() - theirs.items()
            if not new:
                return 0
            done = git.attempt(
                *("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--"),
                *(remote, f"{commit_notes(git, index, theirs | ours, tip)}:{OUR_NOTES}"),
            )
            if done.returncode == 0:
                return len(new)
    raise TrimError(
        f"The remote did not take {OUR_NOTES}.",
        "Check that you may push to it, then run: git trim checkpoint --push REMOTE",
        os.fsdecode(done.stderr),
    )


def _fetch(repository: Repository, remote: str) -> str | None:
    # A pattern, because it is no error for a pattern to match nothing.
    repository.git.using(*NO_HOOKS, "-c", "fetch.pruneTags=false").run(
        *("fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--refmap="),
        *("--no-recurse-submodules", "--no-auto-maintenance", "--"),
        *(remote, f"+{OUR_NOTES}*:{_FETCHED}*"),
    )
    return repository.resolve(_FETCHED)
