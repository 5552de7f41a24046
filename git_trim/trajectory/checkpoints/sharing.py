"""Writing notes from checkpoints, and taking them to and from a remote."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.git.command import NO_HOOKS
from git_trim.git.repository import Repository
from git_trim.git.span import read_commits
from git_trim.trajectory.checkpoints import OURS
from git_trim.trajectory.checkpoints.commands import as_check
from git_trim.trajectory.checkpoints.locking import move_ref, private_file
from git_trim.trajectory.checkpoints.note import Note, write_note
from git_trim.trajectory.checkpoints.notes_ref import commit_notes, list_notes
from git_trim.trajectory.checkpoints.storage import generation_refs, read_checkpoints

_FETCHED = "refs/trim/fetched/trim"
_PUSH_ATTEMPTS = 3
_MOST_COMMITS = 1000
_HARMLESS_VARIABLES = (
    "CI|CGO_ENABLED|DJANGO_SETTINGS_MODULE|GOFLAGS|LANG|LC_ALL|MPLBACKEND|NO_COLOR|NODE_ENV"
    "|PYTHON[A-Z]+|RAILS_ENV|RUST_BACKTRACE|RUST_LOG|RUSTFLAGS|TZ"
)
# A command line is the only free text that a note takes from a session, and may hold a secret.
_PRIVATE = re.compile(
    rf"""(?:^|[\s'"=])(?!(?:{_HARMLESS_VARIABLES})=)[A-Za-z_][\w.]*=   # A variable.
    | (?i: (?<![\w/.]) -[\w.-]* (?:token|secret|pass|pwd|key|credential|auth|cookie) )
    | :// | @
    | (?:^|[\s'"=:])[/~]   # A path on this machine.
    """,
    re.VERBOSE,
)


def write_notes(
    repository: Repository, selection: Sequence[str], with_scripts: bool = False
) -> int:
    """Note the commits that `git rev-list` selects. Only `with_scripts` replaces a note."""
    git = repository.git
    refs = generation_refs(str(repository.git_dir), str(repository.common_dir))
    checkpoints = read_checkpoints(git, *refs)
    if not checkpoints:
        return 0
    noted = {} if with_scripts else list_notes(git, repository.resolve(OURS))
    commits = read_commits(
        repository, f"--max-count={_MOST_COMMITS}", "--ignore-missing", *selection
    )
    commits = tuple(c for c in commits if len(c.parents) == 1 and c.id not in noted)
    if not commits:
        return 0
    from git_trim.git.store import Store
    from git_trim.trajectory.checkpoints.history import History, written_at

    written = {}
    with temporary_folder() as folder:
        history = History(Store(repository, folder), checkpoints)
        for commit in commits:
            if note := history.explain(commit.parents[0], commit.id, written_at(commit)):
                text = write_note(_fit_to_share(note, with_scripts))
                written[commit.id] = git.text("hash-object", "-w", "--stdin", stdin=text)
    return _add_notes(repository, written, replace=with_scripts)


def _fit_to_share(note: Note, with_scripts: bool) -> Note:
    def is_shared(command: str) -> bool:
        check = as_check(command, note.scripts)
        return bool(check and (with_scripts or check.known_runner) and not _PRIVATE.search(command))

    for step in note.steps:
        step.runs = [run for run in step.runs if is_shared(run.command)]
    if not with_scripts:
        note.scripts = {}
    return note


def _add_notes(repository: Repository, notes: dict[str, str], replace: bool = False) -> int:
    git, common_dir = repository.git.using(*NO_HOOKS), str(repository.common_dir)
    with private_file(common_dir, "notes") as index:
        while True:
            tip = repository.resolve(OURS)
            present = list_notes(git, tip)
            merged = present | notes if replace else notes | present
            changed = len(merged.items() - present.items())
            if not changed or move_ref(
                git, common_dir, OURS, commit_notes(git, index, merged, tip), tip
            ):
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
    ours = {
        c: blob for c, blob in list_notes(git, repository.resolve(OURS)).items() if c in commits
    }
    if not ours:
        return 0
    with private_file(str(repository.common_dir), "remote") as index:
        for _ in range(_PUSH_ATTEMPTS):  # Someone else may push between the fetch and the push.
            tip = _fetch(repository, remote)
            theirs = list_notes(git, tip)
            if not (new := ours.items() - theirs.items()):
                return 0
            done = git.attempt(
                *("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--"),
                *(remote, f"{commit_notes(git, index, theirs | ours, tip)}:{OURS}"),
            )
            if done.returncode == 0:
                return len(new)
    raise TrimError(
        f"The remote did not take {OURS}.",
        "Check that you may push to it, then run: git trim checkpoint --push REMOTE",
        os.fsdecode(done.stderr),
    )


def _fetch(repository: Repository, remote: str) -> str | None:
    # A pattern, because it is no error for a pattern to match nothing.
    repository.git.using(*NO_HOOKS, "-c", "fetch.pruneTags=false").run(
        *("fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--refmap="),
        *("--no-recurse-submodules", "--no-auto-maintenance", "--"),
        *(remote, f"+{OURS}*:{_FETCHED}*"),
    )
    return repository.resolve(_FETCHED)
