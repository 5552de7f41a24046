"""--apply and undo."""

from __future__ import annotations

from git_trim.deliver.branches import prepare_move
from git_trim.deliver.commits import commit_for_a_branch, run_hook
from git_trim.deliver.files import (
    States,
    as_git_stores,
    as_git_writes,
    in_index,
    on_disk,
    prepare_replacement,
)
from git_trim.deliver.journal import Side, journal_ref, latest, save
from git_trim.deliver.refusals import checked_out_elsewhere, short_name, unfinished_operation
from git_trim.errors import TrimError
from git_trim.git.span import Source, Span
from git_trim.git.store import SUBMODULE, Entry, Store


def rewrite_branch(store: Store, span: Span, tree: str, message: str) -> str:
    """Squash the span to `tree`, with the hooks, signature and notes of a rebase."""
    repository, ref = store.repository, span.branch or "HEAD"
    if not run_hook(repository, "pre-rebase", span.base, short_name(ref)):
        raise TrimError(
            "The pre-rebase hook refused the rewrite. Nothing was changed.", "Use --branch NAME."
        )
    commit = commit_for_a_branch(store, span, tree, message)
    move = prepare_move(store, ref, span.head, commit, "trim: remove slop")
    _record_and_run(store, span, Side(span.head, {}, {}), Side(commit, {}, {}), move)
    if span.branch == repository.branch:
        repository.keep("ORIG_HEAD", span.head)
    rewritten = "".join(f"{old.id} {commit}\n" for old in span.commits)
    repository.git.locking.attempt(
        "notes", "copy", "--for-rewrite=rebase", stdin=rewritten.encode()
    )
    run_hook(repository, "post-rewrite", "rebase", stdin=rewritten)
    return commit


def rewrite_uncommitted(store: Store, span: Span, tree: str) -> None:
    differences = store.differences(span.head, tree)
    is_staged = span.source is Source.STAGED
    index_before = in_index(store, (path for path, _, _ in differences if is_staged))
    index_after: States = {path: new for path, _, new in differences if is_staged}
    files_before: States = {}
    files_after: States = {}
    for path, old, new in differences:
        if any(side and side.mode == SUBMODULE for side in (old, new)):
            continue
        raw = on_disk(store, [path])[path]
        present = as_git_stores(store, path, raw)
        is_as_trimmed = present == (old and old.object_id)
        if (index_before[path] != old) if is_staged else not is_as_trimmed:
            raise TrimError(
                f"{path} changed while the tests ran. Nothing was changed.",
                "Run the command again.",
            )
        # A file with unstaged work loses the slop too, unless the two overlap.
        merged = new if is_as_trimmed else _merged(store, present, old, new)
        if is_as_trimmed or merged:
            files_before[path], files_after[path] = raw, as_git_writes(store, path, merged, raw)
    before, after = Side(None, files_before, index_before), Side(None, files_after, index_after)
    _record_and_run(
        store, span, before, after, prepare_replacement(store, files_after, index_after)
    )


def _merged(
    store: Store, present: str | None, old: Entry | None, new: Entry | None
) -> Entry | None:
    if not (present and old and new and old.is_file and new.is_file):
        return None
    versions = {"present": present, "old": old.object_id, "new": new.object_id}
    for name, object_id in versions.items():
        (store.directory / name).write_bytes(store.read(object_id))
    done = store.git.attempt(
        "merge-file", "-p", *(str(store.directory / name) for name in versions)
    )
    return None if done.returncode else Entry(new.mode, store.write_blob(done.stdout))


def _record_and_run(store: Store, span: Span, before: Side, after: Side, script: str) -> None:
    push = save(store, journal_ref(store.repository, span.branch), before, after, span.last_commit)
    _run(store, f"{push} || exit\n{script}")


def _run(store: Store, script: str) -> None:
    if (error := store.repository.git.run_to_the_end(script)) is not None:
        raise TrimError("Git could not finish the rewrite.", "Mend that, then try again.", error)


def undo(store: Store, branch: str | None) -> str:
    """Take back the branch's last --apply, and say what was restored."""
    repository = store.repository
    if error := unfinished_operation(repository) or (
        branch and checked_out_elsewhere(repository, branch)
    ):
        raise error
    ref = branch or "HEAD"
    while found := latest(store, journal_ref(repository, branch)):
        (before, after, _), pop = found
        tip = before.tip and repository.resolve(ref)
        now = Side(tip, on_disk(store, before.files), in_index(store, before.staged))
        if now == before:  # The --apply failed, or was undone by other means.
            _run(store, pop)
        elif before.tip and after.tip:
            if tip != after.tip:
                raise TrimError(
                    f"{short_name(ref)} has moved since the trim; undoing would lose that work.",
                    f"`git branch NAME {before.tip[:12]}` gets the old tip back.",
                )
            move = prepare_move(store, ref, after.tip, before.tip, "trim: undo")
            _run(store, f"{move}\n{pop}")
            return f"{short_name(ref)} is back at {before.tip[:8]}."
        else:
            _require_unedited(now, before, after, journal_ref(repository, branch))
            _run(store, f"{prepare_replacement(store, before.files, before.staged)}\n{pop}")
            return f"Restored {', '.join(sorted({*before.files, *before.staged}))}."
    raise TrimError(
        f"There is nothing to undo on {short_name(ref)}.", "Only --apply can be undone."
    )


def _require_unedited(now: Side, before: Side, after: Side, ref: str) -> None:
    for present, old, new in zip(now[1:], before[1:], after[1:], strict=True):
        for path, entry in present.items():
            if entry not in (old[path], new[path]):
                saved = old[path]
                raise TrimError(
                    f"{path} has changed since it was trimmed; undoing would lose that work.",
                    f"`git show {saved.object_id[:12]}` prints it as it was."
                    if saved
                    else f"Move it away, then undo again. The record is {ref}.",
                )
