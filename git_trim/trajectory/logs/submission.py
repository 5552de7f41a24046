"""A diff that was handed in, as a commit on the base."""

from __future__ import annotations

import os

from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS
from git_trim.git.snapshot import commit_snapshot, staged_tree
from git_trim.git.store import Store
from git_trim.trajectory.logs.diffs import file_patches


def commit_submission(store: Store, base: str, diff: str) -> tuple[str, list[str]]:
    """The commit, which is only in the store, and a remark on each file that was left out."""
    git = store.git.using(*NO_HOOKS, GIT_INDEX_FILE=str(store.directory / "submission-index"))
    git = git.using("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    git.run("read-tree", base)

    def apply(text: str, *options: str) -> str | None:
        """Git's complaint, if it has one. It refuses paths that leave the tree."""
        data = (text.removesuffix("\n") + "\n").encode(errors="surrogateescape")
        done = git.attempt("apply", "--cached", "--whitespace=nowarn", *options, stdin=data)
        return os.fsdecode(done.stderr) if done.returncode else None

    # A terminal, or an editor on Windows, may have given every line a carriage return.
    if diff.count("\r\n") >= len(diff.strip().split("\n")) - 1:
        diff = diff.replace("\r\n", "\n")
    diff = _encodable(diff)
    patches, remarks = file_patches(diff), []
    if not patches:
        raise TrimError("The submitted patch holds no diff.", "Give the range to trim instead.")
    for patch in patches if apply(diff) is not None else ():
        if "\nBinary files " in patch.text:
            remarks.append(f"The patch names {patch.path} but lacks its content; it is left out.")
        elif (complaint := apply(patch.text)) is None:
            continue
        elif apply(patch.text, "--reverse", "--check") is None:
            remarks.append(f"The patch's change to {patch.path} is in the base already.")
        else:
            raise TrimError(
                f"The submitted patch does not apply to {base[:8]}, at {patch.path!r}. "
                "It may be for another repository or commit.",
                "Check out the commit that the agent started from.",
                "".join(c if c.isprintable() or c == "\n" else "?" for c in complaint),
            )
    return commit_snapshot(git, staged_tree(git), "Submitted patch\n", base), remarks


def _encodable(text: str) -> str:
    try:
        text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return text.encode(errors="replace").decode()
    return text
