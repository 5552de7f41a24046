"""A diff that was handed in, as a commit on the base."""

from __future__ import annotations

import os

from git_trim.diffs import read_diff
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, Git
from git_trim.git.snapshot import commit_snapshot, staged_tree
from git_trim.git.store import Store
from git_trim.report.wording import visible


def commit_submission(store: Store, base: str, diff: str) -> tuple[str, list[str]]:
    """The commit, which is only in the store, and a remark on each file that was left out."""
    git = store.git.using(*NO_HOOKS, GIT_INDEX_FILE=str(store.directory / "submission-index"))
    git = git.using("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    git.run("read-tree", base)

    # A terminal, or an editor on Windows, may have given every line a carriage return.
    if diff.count("\r\n") >= len(diff.strip().split("\n")) - 1:
        diff = diff.replace("\r\n", "\n")
    diff = _encodable(diff)
    if not read_diff(diff):
        raise TrimError("The submitted patch holds no diff.", "Give the range to trim instead.")
    remarks = []
    if _apply(git, diff) is not None:
        remarks = _apply_file_by_file(git, diff, base)
    return commit_snapshot(git, staged_tree(git), "Submitted patch\n", base), remarks


def _apply_file_by_file(git: Git, diff: str, base: str) -> list[str]:
    remarks = []
    for file in read_diff(diff):
        if "\nBinary files " in file.text:
            remarks.append(f"The patch names {file.path} but lacks its content; it is left out.")
            continue
        complaint = _apply(git, file.text)
        if complaint is None:
            continue
        if _apply(git, file.text, "--reverse", "--check") is not None:
            raise TrimError(
                f"The submitted patch does not apply to {base[:8]}, at {file.path!r}. "
                "It may be for another repository or commit.",
                "Check out the commit that the agent started from.",
                "\n".join(map(visible, complaint.split("\n"))),
            )
        remarks.append(f"The patch's change to {file.path} is in the base already.")
    return remarks


def _apply(git: Git, diff: str, *options: str) -> str | None:
    """Git's complaint, if it has one. It refuses paths that leave the tree."""
    data = (diff.removesuffix("\n") + "\n").encode(errors="surrogateescape")
    done = git.attempt("apply", "--cached", "--whitespace=nowarn", *options, stdin=data)
    return os.fsdecode(done.stderr) if done.returncode else None


def _encodable(text: str) -> str:
    try:
        text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return text.encode(errors="replace").decode()
    return text
