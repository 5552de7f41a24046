"""aider's commits, and the user's own among them."""

from __future__ import annotations

import re

from git_trim.git.span import Commit

_MARK = " (aider)"
_AIDER_TRAILER = re.compile(r"^co-authored-by: aider\b", re.IGNORECASE | re.MULTILINE)
_ANY_TRAILER = re.compile(r"^(co-authored|assisted)-by: ", re.IGNORECASE | re.MULTILINE)


def is_aiders(commit: Commit) -> bool:
    if commit.author_name.endswith(_MARK) or _AIDER_TRAILER.search(commit.message):
        return True
    return commit.message.startswith("aider: ") and not commit.committer_name.endswith(_MARK)


def is_users(commit: Commit, aider_is_at_work: bool) -> bool:
    """aider commits all that it writes, and marks it; and it commits the user's changes first."""
    if is_aiders(commit):
        return False
    if commit.committer_name.endswith(_MARK):
        return True
    return aider_is_at_work and not _ANY_TRAILER.search(commit.message)
