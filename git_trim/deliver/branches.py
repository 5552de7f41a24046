"""Moving a branch together with the index and files that show it."""

from __future__ import annotations

import os
import shlex
import shutil

from git_trim.deliver.refusals import short_name
from git_trim.errors import TrimError
from git_trim.git.store import Store

_SPARE_BYTES = 1 << 20


def prepare_move(store: Store, ref: str, old: str, new: str, why: str) -> str:
    """Check that no uncommitted work is in the way. Returns the shell lines that make the move."""
    repository, git = store.repository, store.repository.git.locking
    if repository.resolve(ref) != old:
        raise TrimError(
            f"{short_name(ref)} has moved meanwhile. Nothing was changed.",
            "Run the command again.",
        )
    move = shlex.join(("git", "update-ref", "-m", why, ref, new, old)) + " || exit"
    if ref not in ("HEAD", git.optional("symbolic-ref", "--quiet", "HEAD")):
        return move
    differences = store.differences(old, new)
    git.attempt("update-index", "-q", "--refresh")
    trial = git.attempt("read-tree", "-m", "-u", "--dry-run", "--no-recurse-submodules", old, new)
    # Git would overwrite an ignored file without a word.
    in_the_way = [
        path
        for path, before, _ in differences
        if not before and not store.entry(old, path) and os.path.lexists(repository.root / path)
    ]
    if trial.returncode or in_the_way:
        raise TrimError(
            "Uncommitted work is in the way. Nothing was changed.",
            "Commit it or stash it, then run the command again.",
            os.fsdecode(trial.stderr) or "\n".join(in_the_way),
        )
    require_room(store, sum(store.size(e.object_id) for _, _, e in differences if e and e.is_file))
    restore = shlex.join(path for path, before, _ in differences if before)
    return f"""{move}
git read-tree -m -u --no-recurse-submodules {old} {new} || {{
    git checkout-index --force --quiet -- {restore}
    {shlex.join(("git", "update-ref", "-m", f"{why} (failed)", ref, old, new))}
    exit 1
}}"""


def require_room(store: Store, file_bytes: int) -> None:
    repository = store.repository
    index_bytes = repository.index.stat().st_size if repository.index.exists() else 0
    for place in repository.root, repository.git_dir:
        if shutil.disk_usage(place).free < 2 * (file_bytes + index_bytes) + _SPARE_BYTES:
            raise TrimError(
                f"The disk that holds {place} is full. Nothing was changed.",
                "Free some space (`git trim clean` may help), then run the command again.",
            )
