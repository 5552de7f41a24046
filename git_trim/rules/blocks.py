"""New blocks that do nothing once the slop in them has gone."""

from __future__ import annotations

import re

from git_trim.change.model import CutFile
from git_trim.result import Reason
from git_trim.rules.effects import is_harmless, skeleton
from git_trim.rules.marks import Suspicion, Suspicions

_ONLY_GROUPS = re.compile(r"(if|for|else)\b|import \(")
_DISABLED = Suspicion(Reason.SCRATCH, "Code that was switched off.")


def find_empty_blocks(file: CutFile, suspects: Suspicions) -> Suspicions:
    found: Suspicions = {}
    for piece in reversed(file.pieces):  # Inner blocks first.
        statement = piece.inserted
        if not (file.new and statement and statement.is_compound) or piece in suspects:
            continue
        source = file.new.source(piece.added_code)
        if re.fullmatch(r"#\s*if 0\b.*\n#\s*endif.*\n?", source):
            found |= dict.fromkeys(file.pieces_within(statement), _DISABLED)
        header = skeleton(source)
        if (keyword := _ONLY_GROUPS.match(header)) and is_harmless(header[keyword.end() :]):
            code = [p for p in file.pieces_within(statement) if p is not piece and not p.is_prose]
            inner = [suspicion for p in code if (suspicion := suspects.get(p) or found.get(p))]
            if inner and len(inner) == len(code):
                weakest = max(inner, key=lambda s: (s.needs_sight, s.could_be_the_point))
                found[piece] = weakest._replace(prints=())
    return found
