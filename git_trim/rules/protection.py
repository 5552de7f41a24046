"""Which files and pieces are never removed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

from git_trim.change.model import CutFile, Piece
from git_trim.git.changes import FileChange
from git_trim.git.store import MAX_FILE_BYTES
from git_trim.languages.languages import RUST
from git_trim.result import Reason
from git_trim.rules.marks import Protection
from git_trim.rules.roles import matches_any, role_of
from git_trim.trajectory.model import Authorship

A_TEST = Protection(Reason.TEST, "The project's tests are the same in every candidate.")
_BY_ROLE = {
    Reason.TEST: A_TEST,
    Reason.DOCS: Protection(Reason.DOCS, "Tests cannot judge documentation."),
    Reason.MANIFEST: Protection(Reason.MANIFEST, "A manifest, lock file or project setting."),
    Reason.CI: Protection(Reason.CI, "Tests cannot judge CI files."),
}
_NOT_THE_AGENTS = Protection(Reason.NOT_THE_AGENTS, "A person wrote it, or a merge brought it in.")
_RUST_TEST = re.compile(r"\s*#\[(cfg\(.*\btest\b|(\w+::)?test\b)")
_CHECK_NAME = re.compile(r"check|verify|smoke|^t\.|^run_?tests?")


def protect_on_request(
    change: FileChange, keep: Sequence[str], saved: Collection[str], is_the_users: bool
) -> Protection | None:
    """Protections that hold even for a file that looks like scratch."""
    if matches_any(change.path, keep) or matches_any(change.old_path, keep):
        return Protection(Reason.KEEP, "Matches a `keep` pattern.")
    if is_the_users:
        return Protection(Reason.NOT_THE_AGENTS, "Nothing shows that the agent made this file.")
    if change.too_large and change.new:
        return Protection(Reason.TOO_LARGE, f"Over {MAX_FILE_BYTES >> 20} MiB, so kept whole.")
    return A_TEST if change.path in saved and change.old is None else None


def protect_by_role(
    change: FileChange, commands: str, started: Collection[str]
) -> Protection | None:
    """`started` holds the files that the test `commands` run as programs."""
    if change.new is None:
        return None  # Agents delete files by accident, whatever the file.
    if role := role_of(change.path):
        return _BY_ROLE[role]
    is_a_check = change.path in commands and _CHECK_NAME.search(posixpath.basename(change.path))
    return A_TEST if is_a_check or change.path in started else None


def protect_pieces(file: CutFile, authorship: Authorship) -> dict[Piece, Protection]:
    found = {}
    for piece in file.pieces:
        if not (
            authorship.others_added.isdisjoint(piece.added)
            and authorship.others_deleted.isdisjoint(piece.deleted)
        ):
            found[piece] = _NOT_THE_AGENTS
        elif _is_inline_test(piece):
            found[piece] = A_TEST
    return found


def _is_inline_test(piece: Piece) -> bool:
    for outline, lines in (piece.file.new, piece.added), (piece.file.old, piece.deleted):
        if outline and outline.language is RUST:
            owners = {outline.owners[line] for line in lines if line in outline.owners}
            for statement in {around for owner in owners for around in owner.lineage()}:
                attributes = range(statement.lines.start, statement.node.range().start.line)
                if any(_RUST_TEST.match(outline.text[line]) for line in attributes):
                    return True
    return False
