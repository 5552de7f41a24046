"""--apply: putting a result in the place of a branch, the index or the files."""

from __future__ import annotations

import shlex

from git_trim.deliver import journal
from git_trim.deliver.commits import run_hook
from git_trim.deliver.files import as_git_stores, as_git_writes, in_index, merged_file, on_disk
from git_trim.deliver.history import History
from git_trim.deliver.stacks import Stack
from git_trim.deliver.writer import State, write
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS
from git_trim.git.span import Source, Span
from git_trim.git.store import SUBMODULE, Entry, Store

_REFLOG_REASON = "trim: remove slop"


def apply_to_branch(store: Store, span: Span, history: History, stack: Stack) -> None:
    """With the notes, the ORIG_HEAD and the post-rewrite hook of a rebase."""
    ref = span.branch or "HEAD"
    before, after = State({ref: span.head}, {}, {}), State({ref: history.tip}, {}, {})
    for branch, commit in stack.moved.items():
        before.refs[branch.ref], after.refs[branch.ref] = branch.tip, commit
    for name, commit in after.refs.items():
        store.export(commit, before.refs[name])
    pairs = [f"{old} {new}" for old, new in (history.rewritten | stack.copies).items() if new]
    afterwards = []
    if span.branch == store.repository.branch:
        afterwards.append(shlex.join(("git", *NO_HOOKS, "update-ref", "ORIG_HEAD", span.head)))
    if pairs:
        feed = shlex.join(("printf", r"%s\n", *pairs))
        afterwards.append(f"{feed} | git notes copy --for-rewrite=rebase")
    push = journal.save(store, span.branch, before, after, span.head)
    write(store, before, after, _REFLOG_REASON, push, [f"{line} || :" for line in afterwards])
    if pairs:
        run_hook(store, "post-rewrite", "rebase", stdin="\n".join(pairs) + "\n")


def apply_to_uncommitted(store: Store, span: Span, tree: str) -> None:
    before, after = State({}, {}, {}), State({}, {}, {})
    differences = store.differences(span.shown_head, tree)
    if span.source is Source.STAGED:
        before.staged.update(in_index(store, [path for path, _, _ in differences]))
        after.staged.update({path: new for path, _, new in differences})
    for path, old, new in differences:
        if any(side and side.mode == SUBMODULE for side in (old, new)):
            continue
        raw = on_disk(store, [path])[path]
        present = as_git_stores(store, path, raw)
        if span.source is Source.STAGED:
            is_unchanged = before.staged[path] == old
        else:
            is_unchanged = _has_same_content(present, old)
        if not is_unchanged:
            raise TrimError(
                f"{path} changed while the tests ran. Nothing was changed.",
                "Run the command again.",
            )
        if not _has_same_content(present, old):
            # A file with unstaged work loses the slop too, unless the two overlap.
            new = merged_file(store, old, present, new)
            if new is None:
                continue
        before.files[path], after.files[path] = raw, as_git_writes(store, path, new, raw)
    push = journal.save(store, span.branch, before, after, span.last_commit)
    write(store, before, after, _REFLOG_REASON, push)


def _has_same_content(one: Entry | None, other: Entry | None) -> bool:
    """Modes are left out, since a file system may not keep them."""
    if one is None or other is None:
        return one is other
    return one.object_id == other.object_id
