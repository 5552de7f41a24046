"""Undo records: a stack of commits per branch, each holding what one --apply replaced.

Where .git is read-only, as in an agent's sandbox, only the working tree can be trimmed. Its records
then lie beside the files, where the user finds them from outside the sandbox too.
"""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import time
from pathlib import Path
from typing import Any, NamedTuple

from git_trim.deliver.files import Entries
from git_trim.deliver.writer import State
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS
from git_trim.git.repository import Repository
from git_trim.git.snapshot import commit_snapshot
from git_trim.git.store import FILE, SUBMODULE, Entry, Store

UNDO_VERSION = 1
SPARE_FOLDER = ".git-trim-undo"
_RENAMED = "Branch: renamed "  # In the reflog, before "OLD to NEW".


class Record(NamedTuple):
    before: State
    after: State
    nanoseconds: int
    pop: str  # The shell line that takes it off the stack.
    is_in_working_tree: bool = False


def save(store: Store, branch: str | None, before: State, after: State, known: str) -> str:
    """Write a record, and return the shell line that pushes it. The repository holds `known`."""
    repository = store.repository
    ref = _journal(repository, branch)
    previous = repository.resolve(ref) if repository.is_writable else None
    fields = {
        "version": UNDO_VERSION,
        "before": _to_fields(before, branch),
        "after": _to_fields(after, branch),
        "previous": previous,
        "time": time.time_ns(),
    }
    # The tree and the parents keep everything that the record names from being collected.
    blobs = {}
    for entries in (before.files, before.staged, after.files, after.staged):
        for entry in entries.values():
            if entry and entry.mode != SUBMODULE:
                blobs[entry.object_id] = Entry(FILE, entry.object_id)
    parents = dict.fromkeys(filter(None, (*before.refs.values(), previous)))
    message = f"git trim undo record\n\n{json.dumps(fields)}\n"
    record = commit_snapshot(store.git, store.edit_tree(store.empty_tree, blobs), message, *parents)
    if not repository.is_writable:
        return _save_in_working_tree(store, record)
    store.export(record, known)
    return _update(ref, record, previous)


def latest(store: Store, branch: str | None) -> Record | None:
    """The newest record, also among those made when the branch had another name."""
    repository = store.repository
    records = []
    for name in (branch, *_former_names(repository, branch)):
        ref = _journal(repository, name)
        commit = repository.resolve(ref)
        if commit:
            fields = _read_fields(store, commit)
            records.append(_record(fields, branch, _update(ref, fields["previous"], commit)))
    if branch == repository.branch:
        records += _read_from_working_tree(store)
    return max(records, key=lambda record: record.nanoseconds, default=None)


def _journal(repository: Repository, branch: str | None) -> str:
    """Named by a digest, since `a` and `a/b` may both have been branches."""
    name = os.fsencode(branch or repository.git_dir)
    return f"refs/trim/undo/{hashlib.sha256(name).hexdigest()[:16]}"


def _former_names(repository: Repository, branch: str | None) -> list[str]:
    if branch is None:
        return []
    reflog = (
        repository.git.optional(
            "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", branch, "--"
        )
        or ""
    )
    renames = [line for line in reflog.split("\n") if line.startswith(_RENAMED)]
    return [line.removeprefix(_RENAMED).split()[0] for line in renames]


def _update(ref: str, new: str | None, old: str | None) -> str:
    change = (ref, new, old or "") if new else ("-d", ref, old or "")
    return shlex.join(("git", *NO_HOOKS, "update-ref", *change))


def _to_fields(state: State, branch: str | None) -> dict[str, Any]:
    others = dict(state.refs)
    tip = others.pop(branch or "HEAD", None)
    return {"tip": tip, "files": state.files, "staged": state.staged, "branches": others}


def _read_fields(store: Store, commit: str) -> dict[str, Any]:
    """With a `time` also for a record of release 0.1.0, which wrote none."""
    lines = store.read(commit).splitlines()
    fields: dict[str, Any] = json.loads(lines[-1])
    if fields["version"] != UNDO_VERSION:
        raise TrimError(
            f"The undo record has version {fields['version']}; this release reads {UNDO_VERSION}.",
            "Upgrade git trim.",
        )
    committer = next(line for line in lines if line.startswith(b"committer "))
    fields.setdefault("time", int(committer.split()[-2]) * 10**9)
    return fields


def _record(fields: dict[str, Any], branch: str | None, pop: str) -> Record:
    def entries(stored: dict[str, Any]) -> Entries:
        return {path: entry and Entry(*entry) for path, entry in stored.items()}

    def state(side: dict[str, Any]) -> State:
        refs = {branch or "HEAD": side["tip"]} if side["tip"] else {}
        return State(
            refs | side.get("branches", {}), entries(side["files"]), entries(side["staged"])
        )

    return Record(state(fields["before"]), state(fields["after"]), fields["time"], pop)


def _save_in_working_tree(store: Store, record: str) -> str:
    """As a pack, so that no test runner or search comes upon the removed files."""
    folder = _spare_folder(store.repository)
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    pack = store.git.run("pack-objects", "--revs", "--stdout", "-q", stdin=f"{record}\n".encode())
    draft = folder / "draft"
    draft.write_bytes(pack)
    return shlex.join(("mv", str(draft), str(folder / f"{time.time_ns()}-{record}.pack")))


def _read_from_working_tree(store: Store) -> list[Record]:
    if not any((store.repository.root / SPARE_FOLDER).glob("*-*.pack")):
        return []
    folder = _spare_folder(store.repository)
    *older, newest = sorted(folder.glob("*-*.pack"))
    store.git.run("unpack-objects", "-q", stdin=newest.read_bytes())
    fields = _read_fields(store, newest.stem.partition("-")[2])
    pop = shlex.join(("rm", "-rf", str(newest if older else folder)))
    return [_record(fields, None, pop)._replace(is_in_working_tree=True)]


def _spare_folder(repository: Repository) -> Path:
    """A record says what to write where, so one that came with someone's commit is not read."""
    folder = repository.root / SPARE_FOLDER
    if folder.is_symlink() or repository.git.run("ls-files", "--", f":(icase){SPARE_FOLDER}"):
        raise TrimError(
            f"{SPARE_FOLDER} is a link or is tracked, so it is not git trim's own.", "Remove it."
        )
    return folder
