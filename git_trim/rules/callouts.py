"""Changes to the tests that a reviewer should look at."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from git_trim.change.model import Piece
from git_trim.result import Note

_ASSERTION = re.compile(
    rb"^\s*(?!#|//|import|from|use |const |var )[^#]*?"
    rb"(\b(?i:assert)\w*|\bexpect\(|\.raises\(|\bt\.(Error|Fatal)|\b(EXPECT|CHECK|REQUIRE)_?\w*\()"
)
_SKIP = re.compile(
    rb"@(\w+\.)*(skip\w*|xfail|Disabled|Ignore)\b|\.(skip|Skip|skipTest)\(|#\[ignore"
)


def weakened_tests(test_pieces: Iterable[Piece]) -> Iterator[Note]:
    by_file: dict[str, list[Piece]] = {}
    for piece in test_pieces:
        by_file.setdefault(piece.path, []).append(piece)
    for path, pieces in by_file.items():
        change = pieces[0].file.change
        deleted = [change.old_lines[line] for piece in pieces for line in piece.deleted]
        added = [change.new_lines[line] for piece in pieces for line in piece.added]
        moved = Counter(b"".join(line.split()) for line in added)
        lost = [
            line for line in deleted if _ASSERTION.match(line) and not moved[b"".join(line.split())]
        ]
        if lost:
            first = lost[0].strip().decode(errors="replace")[:120]
            more = f" (and {len(lost) - 1} more)" if len(lost) > 1 else ""
            yield Note("weakened-test", f"{path} deletes or changes an assertion: {first}{more}")
        skips_before, skips_after = (sum(map(bool, map(_SKIP.search, s))) for s in (deleted, added))
        if change.old and skips_after > skips_before:
            yield Note("weakened-test", f"{path} newly skips a test.")
