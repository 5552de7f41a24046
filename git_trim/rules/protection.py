"""Which pieces the search leaves alone, and why: tests, docs, and what is not the branch's own."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from git_trim.branch import Branch
from git_trim.change.building import Change
from git_trim.change.model import Piece
from git_trim.git.changes import FileChange
from git_trim.git.store import MAX_FILE_BYTES
from git_trim.result import Reason
from git_trim.roles import is_generated_or_vendored, is_scratch_name, role_of
from git_trim.trajectory.model import Authorship


class Protection(NamedTuple):
    reason: Reason
    evidence: str


A_TEST = Protection(Reason.TEST, "The project's tests are the same in every candidate.")
GENERATED = Protection(Reason.MANIFEST, "A generated or vendored file.")
_BY_ROLE = {
    Reason.TEST: A_TEST,
    Reason.DOCS: Protection(Reason.DOCS, "Tests cannot judge documentation."),
    Reason.MANIFEST: Protection(Reason.MANIFEST, "A manifest, lock file or project setting."),
    Reason.CI: Protection(Reason.CI, "Tests cannot judge CI files."),
}
_A_COMMENT = Protection(Reason.DOCS, "Documents code that the change leaves alone.")
_NOT_THE_AGENTS = Protection(Reason.NOT_THE_AGENTS, "A person wrote it, or a merge brought it in.")
_UNTRACKED = Protection(Reason.NOT_THE_AGENTS, "Nothing shows that the agent made this file.")
_TOO_LARGE = Protection(Reason.TOO_LARGE, f"Over {MAX_FILE_BYTES >> 20} MiB, so kept whole.")
SAVED_TEST = Protection(Reason.TEST, "The saved test command runs it.")
_SAYS_GENERATED = re.compile(
    rb"(?i)^\W.*(@generated|\bdo not (edit|modify)\b|auto-?generated|automatically generated)|"
    rb"^\W+((this )?(file|code) (is |was |has been )?)?generated (automatically|by|from|with)\b"
)
_HEADER_LINES = 20


def protect_whole_files(branch: Branch, saved: Collection[str]) -> dict[str, Protection]:
    """Only a saved test is cut. `saved` holds the files that the saved test commands name."""
    marked = _marked_in_attributes(branch)
    found = {}
    for change in branch.changes:
        path = change.path
        if path in branch.span.untracked and _authorship(branch, path).last_step is None:
            found[path] = _UNTRACKED
        elif change.too_large and change.new:
            found[path] = _TOO_LARGE
        elif path in saved and change.old is None and is_scratch_name(path):
            found[path] = SAVED_TEST
        elif change.new and (path in marked or _is_generated(change)):
            found[path] = GENERATED
    return found


def _is_generated(change: FileChange) -> bool:
    header = change.new_lines[:_HEADER_LINES]
    return is_generated_or_vendored(change.path) or any(map(_SAYS_GENERATED.match, header))


def _marked_in_attributes(branch: Branch) -> set[str]:
    attributes = ("linguist-generated", "linguist-vendored")
    if b"linguist-" not in (branch.store.read_file(branch.span.head, ".gitattributes") or b""):
        return set()
    return paths_with_attribute(branch, [change.path for change in branch.changes], attributes)


def paths_with_attribute(branch: Branch, paths: Sequence[str], names: Sequence[str]) -> set[str]:
    listing = b"\0".join(map(os.fsencode, paths))
    fields = branch.store.git.paths("check-attr", "-z", "--stdin", *names, stdin=listing)
    answers = zip(fields[::3], fields[2::3], strict=True)
    return {path for path, value in answers if value not in ("unspecified", "unset", "false")}


def protect_pieces(
    branch: Branch, change: Change, whole: Mapping[str, Protection], run: Collection[str]
) -> dict[Piece, Protection]:
    """`whole` is from `protect_whole_files`. `run` has the files that the test commands run."""
    found = {}
    for file in change.files:
        path = file.change.path
        of_the_file = whole.get(path) or _protect_by_role(file.change, run)
        authorship = _authorship(branch, path)
        for piece in file.pieces:
            if _is_by_others(piece, authorship):
                found[piece] = _NOT_THE_AGENTS
            elif of_the_file:
                found[piece] = of_the_file
            elif _is_an_inline_test(piece):
                found[piece] = A_TEST
            elif piece.is_prose and piece.whole not in change.described:
                found[piece] = _A_COMMENT
    return found


def _protect_by_role(change: FileChange, run: Collection[str]) -> Protection | None:
    if change.new is None:
        return None  # Agents delete files by accident, whatever the file.
    role = role_of(change.path)
    if role:
        return _BY_ROLE[role]
    if change.path in run:
        return A_TEST
    return None


def _authorship(branch: Branch, path: str) -> Authorship:
    return branch.trajectory.authorship.get(path) or Authorship()


def _is_by_others(piece: Piece, authorship: Authorship) -> bool:
    if not authorship.others_added.isdisjoint(piece.added):
        return True
    return not authorship.others_deleted.isdisjoint(piece.deleted)


def _is_an_inline_test(piece: Piece) -> bool:
    old, new = piece.file.old, piece.file.new
    if old is None or new is None:
        return False
    return any(map(new.is_test, piece.added[:1])) or any(map(old.is_test, piece.deleted[:1]))
