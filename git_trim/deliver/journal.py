"""Undo records: a stack of commits per branch, each holding what one --apply replaced."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
from typing import Any, NamedTuple

from git_trim.deliver.files import States
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS
from git_trim.git.repository import Repository
from git_trim.git.snapshot import commit_snapshot
from git_trim.git.store import FILE, SUBMODULE, Entry, Store

UNDO_VERSION = 1


class Side(NamedTuple):
    """The state before or after: a branch's tip, or uncommitted files and index entries."""

    tip: str | None
    files: States
    staged: States


class Record(NamedTuple):
    before: Side
    after: Side
    previous: str | None = None  # The record below this one.


def journal_ref(repository: Repository, branch: str | None) -> str:
    """Named by a digest, since `a` and `a/b` may both have been branches."""
    name = os.fsencode(branch or repository.git_dir)
    return f"refs/trim/undo/{hashlib.sha256(name).hexdigest()[:16]}"


def save(store: Store, ref: str, before: Side, after: Side, known: str) -> str:
    """Write a record. Returns the shell line that pushes it."""
    previous = store.repository.resolve(ref)
    entries = [e for side in (before, after) for e in (*side.files.values(), *side.staged.values())]
    # The tree and the parents keep everything that the record names from being collected.
    blobs = {e.object_id: Entry(FILE, e.object_id) for e in entries if e and e.mode != SUBMODULE}
    fields = {"version": UNDO_VERSION, "before": before._asdict(), "after": after._asdict()}
    message = f"git trim undo record\n\n{json.dumps({**fields, 'previous': previous})}\n"
    parents = filter(None, (before.tip, previous))
    record = commit_snapshot(store.git, store.edit_tree(store.empty_tree, blobs), message, *parents)
    store.export(record, known)
    return _update(ref, record, previous)


def latest(store: Store, ref: str) -> tuple[Record, str] | None:
    """The newest record, and the shell line that pops it."""
    if not (commit := store.repository.resolve(ref)):
        return None
    fields = json.loads(store.read(commit).splitlines()[-1])
    if fields["version"] != UNDO_VERSION:
        raise TrimError(
            f"The undo record has version {fields['version']}; this release reads {UNDO_VERSION}.",
            "Upgrade git trim.",
        )
    record = Record(_side(fields["before"]), _side(fields["after"]), fields["previous"])
    return record, _update(ref, record.previous, commit)


def _side(fields: dict[str, Any]) -> Side:
    files, staged = (
        {path: entry and Entry(*entry) for path, entry in fields[name].items()}
        for name in ("files", "staged")
    )
    return Side(fields["tip"], files, staged)


def _update(ref: str, new: str | None, old: str | None) -> str:
    change = (ref, new, old or "") if new else ("-d", ref, old or "")
    return shlex.join(("git", *NO_HOOKS, "update-ref", *change))
