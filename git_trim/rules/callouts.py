"""Changes to the tests that a reviewer should look at, as they can make any code pass."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from git_trim.change.model import Piece, grouped
from git_trim.languages.nodes import decode
from git_trim.result import Note

_ASSERTION = re.compile(
    rb"^\s*(?!#|//|import|from|use |const |var )[^#]*?"
    rb"(\b(?i:assert)\w*|\bexpect\(|\.raises\(|\bt\.(Error|Fatal)|\b(EXPECT|CHECK|REQUIRE)_?\w*\()"
)
_SKIP = re.compile(
    rb"@(\w+\.)*(skip\w*|xfail|Disabled|Ignore)\b|\.(skip|Skip|skipTest)\(|#\[ignore"
)


def weakened_tests(test_pieces: Iterable[Piece]) -> Iterator[Note]:
    for pieces in grouped((piece.file, piece) for piece in test_pieces):
        change = pieces[0].file.change
        deleted = [change.old_lines[line] for piece in pieces for line in piece.deleted]
        added = [change.new_lines[line] for piece in pieces for line in piece.added]
        moved = set(map(_squeezed, added))
        lost = [line for line in filter(_ASSERTION.match, deleted) if _squeezed(line) not in moved]
        if lost:
            text = f"{change.path} deletes or changes an assertion: {decode(lost[0]).strip()[:120]}"
            if len(lost) > 1:
                text += f" (and {len(lost) - 1} more)"
            yield Note("weakened-test", text)
        if change.old and _count_skips(added) > _count_skips(deleted):
            yield Note("weakened-test", f"{change.path} newly skips a test.")


def _squeezed(line: bytes) -> bytes:
    return b"".join(line.split())


def _count_skips(lines: list[bytes]) -> int:
    return len(list(filter(_SKIP.search, lines)))
