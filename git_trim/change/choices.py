"""Growing a choice of pieces to what must go with it.

A piece that cannot go is refused, with a sentence that says why. The others still go.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from git_trim.change.building import Change
from git_trim.change.model import Piece, grouped
from git_trim.change.needs import Need


class Choice(NamedTuple):
    pieces: dict[Piece, Piece]  # Each that goes, with the named one that takes it.
    refused: dict[Piece, str]


def grow_choice(
    change: Change,
    named: Iterable[Piece],
    tests: Collection[Piece] = (),
    kept: Collection[Piece] = (),
) -> Choice:
    """Nothing in `kept` goes, and nothing in `tests` goes along with code unless it is named."""
    wanted = sorted(set(named), key=lambda piece: piece.number)
    tests, kept = set(tests), set(kept)
    refused = {piece: "It is to be kept." for piece in wanted if piece in kept}
    while True:
        _refuse_contents(change, wanted, refused)
        growth = _Growth(change, [piece for piece in wanted if piece not in refused], tests, kept)
        faults = growth.grow() or growth.syntax_faults()
        if not faults:
            pieces = change.pieces
            return Choice({pieces[number]: root for number, root in growth.roots.items()}, refused)
        refused.update(faults)


def _refuse_contents(change: Change, wanted: list[Piece], refused: dict[Piece, str]) -> None:
    """What was picked as a whole stays as a whole: a function's body, and the comment on it."""
    for piece in wanted:  # In the order of their lines, so outer pieces come first.
        if piece.outer and piece.outer in refused:
            refused.setdefault(piece, refused[piece.outer])
    for piece in wanted if refused else []:
        code = change.described.get(piece)
        if code and code[0] in refused:
            refused.setdefault(piece, refused[code[0]])


class _Growth:
    def __init__(
        self, change: Change, named: list[Piece], tests: set[Piece], kept: set[Piece]
    ) -> None:
        self._change, self._tests, self._kept = change, tests, kept
        self._named = set(named)
        #: By number, each piece that goes, with the named one that takes it.
        self.roots = {piece.number: piece for piece in named}

    def grow(self) -> dict[Piece, str]:
        """Follow the needs, and return the named pieces that break one for good."""
        removed = set(self.roots)
        latest = list(self.roots)
        faults: dict[Piece, str] = {}
        unmended: list[tuple[Need, str]] = []
        while latest:
            at_risk = list(self._change.choice_needs.at_risk(latest))
            latest = []
            for need, cause in at_risk:
                if need.provider.holds(removed):
                    continue
                root = self.roots[cause]
                test = self._unnamed_test_in(need, root)
                if test and not need.is_tidying:
                    faults[root] = f"The test at {test.place} uses it. Name that too, to drop both."
                if test or not need.is_broken(removed):
                    continue
                mend = sorted(need.mend(removed) - removed)
                objection = self._objection(need, mend)
                if objection:
                    unmended.append((need, objection))  # Its user may yet go for another reason.
                    continue
                self.roots.update(dict.fromkeys(mend, root))
                removed.update(mend)
                latest += mend
        for need, objection in unmended:
            if need.is_broken(removed) and not need.is_tidying:
                for cause in sorted(need.breakers & removed):
                    faults.setdefault(self.roots[cause], objection)
        return faults

    def _unnamed_test_in(self, need: Need, root: Piece) -> Piece | None:
        """Code must not take its own test along, or nothing would notice that it has gone."""
        if root in self._tests or need.user.unchanged:
            return None
        for number in sorted(need.user.added_by):
            piece = self._change.pieces[number]
            if piece in self._tests and not piece.is_import and not piece.is_prose:
                if self._named.isdisjoint([piece, *piece.enclosing]):
                    return piece
        return None

    def _objection(self, need: Need, mend: list[int]) -> str:
        if not mend:
            return need.objection or "Code that the change leaves alone needs it."
        for piece in (self._change.pieces[number] for number in mend):
            if piece in self._kept:
                return f"{piece.place} needs it, and is to be kept."
        return ""

    def syntax_faults(self) -> dict[Piece, str]:
        faults = {}
        pieces = [self._change.pieces[number] for number in sorted(self.roots)]
        for in_a_file in grouped((piece.file, piece) for piece in pieces):
            sentence = f"Without it, {in_a_file[0].path} would have a syntax error."
            for group in self._at_fault([], _neighbours(in_a_file)):
                faults.update({self.roots[piece.number]: sentence for piece in group})
        return faults

    def _at_fault(self, sound: list[int], groups: list[list[Piece]]) -> list[list[Piece]]:
        """The groups that break the file. The others are added to `sound`."""
        tried = [piece.number for group in groups for piece in group]
        if self._change.parses(sound + tried):
            sound += tried
            return []
        if len(groups) == 1:
            return groups
        half = len(groups) // 2
        return self._at_fault(sound, groups[:half]) + self._at_fault(sound, groups[half:])


def _neighbours(pieces: list[Piece]) -> list[list[Piece]]:
    """Pieces that touch, or lie inside each other, may parse only if they go together."""
    groups: list[list[Piece]] = []
    end = -1
    for piece in pieces:
        text = piece.file.text
        if not groups or any(line.strip() for line in text[end : piece.position]):
            groups.append([])
        groups[-1].append(piece)
        end = max(end, piece.position, *(line + 1 for line in piece.added[-1:]))
    return groups
