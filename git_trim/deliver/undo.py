"""Taking an --apply back, unless that would lose later work."""

from __future__ import annotations

from git_trim.deliver import journal
from git_trim.deliver.files import Entries, in_index, on_disk
from git_trim.deliver.journal import Record
from git_trim.deliver.refusals import checked_out_elsewhere, read_only, unfinished_operation
from git_trim.deliver.writer import State, run_script, write
from git_trim.errors import TrimError
from git_trim.git.repository import short_name
from git_trim.git.store import Store

_REFLOG_REASON = "trim: undo"


def undo(store: Store, branch: str | None) -> str:
    """Take back the branch's last --apply, and say what was restored."""
    repository, ref = store.repository, branch or "HEAD"
    error = unfinished_operation(repository)
    if error:
        raise error
    while record := journal.latest(store, branch):
        if not (repository.is_writable or record.is_in_working_tree):
            raise read_only("undo")
        now = _present_state(store, record.before)
        if now == record.before:  # The --apply failed, or was undone by other means.
            run_script(store, [record.pop])
        elif record.before.refs:
            return _undo_branches(store, ref, record, now)
        else:
            return _undo_files(store, record, now)
    raise TrimError(
        f"There is nothing to undo on {short_name(ref)}.", "Only --apply can be undone."
    )


def _present_state(store: Store, like: State) -> State:
    refs = {ref: store.repository.resolve(ref) or "" for ref in like.refs}
    return State(refs, on_disk(store, like.files), in_index(store, like.staged))


def _undo_branches(store: Store, own_ref: str, record: Record, now: State) -> str:
    old, new = State({}, {}, {}), State({}, {}, {})
    sentences = []
    for ref, before in record.before.refs.items():
        name, present = short_name(ref), now.refs[ref]
        if present == before:
            continue
        if not present and ref != own_ref:
            sentences.append(f"{name} is gone; it was at {before[:8]}.")
            continue
        if present != record.after.refs[ref]:
            raise TrimError(
                f"{name} has moved since the trim; undoing would lose that work.",
                f"`git branch NAME {before[:12]}` gets the old tip back.",
            )
        error = checked_out_elsewhere(store.repository, ref)
        if error:
            raise error
        old.refs[ref], new.refs[ref] = present, before
        sentences.append(f"{name} is back at {before[:8]}.")
    write(store, old, new, _REFLOG_REASON, last=[record.pop])
    return " ".join(sentences)


def _undo_files(store: Store, record: Record, now: State) -> str:
    before, after = record.before, record.after
    _require_unedited(now.files, before.files, after.files)
    _require_unedited(now.staged, before.staged, after.staged)
    write(store, now, before, _REFLOG_REASON, last=[record.pop])
    return f"Restored {', '.join(sorted({*before.files, *before.staged}))}."


def _require_unedited(now: Entries, before: Entries, after: Entries) -> None:
    for path, entry in now.items():
        saved = before[path]
        if entry in (saved, after[path]):
            continue
        next_step = "Move it away, then undo again."
        if saved:
            next_step = f"`git show {saved.object_id[:12]}` prints it as it was."
        raise TrimError(
            f"{path} has changed since it was trimmed; undoing would lose that work.", next_step
        )
