"""What a rule may look at. Whatever is dear is worked out once, when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from git_trim.branch import Branch
from git_trim.change.building import Change
from git_trim.change.model import CutFile, Piece
from git_trim.rules.finding import Finding
from git_trim.rules.mentions import Mentions
from git_trim.rules.patterns import find_matches

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from git_trim.rules.marks import Protection


class Facts:
    def __init__(self, branch: Branch, change: Change, protected: Mapping[Piece, Protection]):
        self.branch = branch
        self.change = change
        self.files = change.files
        self.protected = protected
        self.mentions = Mentions(branch.store, branch.span.base, branch.span.head)
        #: The pieces that earlier rules are sure of.
        self.sure: dict[Piece, Finding] = {}
        self._matches: dict[tuple[CutFile, str], list[SgNode]] = {}

    def matches(self, file: CutFile, pattern_id: str) -> list[SgNode]:
        """The nodes of the file's tip, old and new, that match one of its language's patterns."""
        if file.new is None:
            return []
        key = (file, pattern_id)
        if key not in self._matches:
            self._matches[key] = find_matches(file.new.root, file.new.language.name, pattern_id)
        return self._matches[key]

    def pieces_at(self, file: CutFile, lines: Iterable[int]) -> list[Piece]:
        """The pieces that add these lines of the tip, counted from 0."""
        if not file.adders:
            return list(file.pieces)  # The file is not cut.
        found = [file.adders[line] for line in lines if line in file.adders]
        return list(dict.fromkeys(found))

    def message_of(self, piece: Piece) -> str:
        """What the author said of the steps that wrote it."""
        steps = self.branch.trajectory.steps
        return "\n".join(dict.fromkeys(steps[number].message for number in sorted(piece.steps)))
