"""Needs that keep a moved line from being lost, or doubled.

A diff shows a move as a deletion in one place and an addition in another. To remove only the
addition would lose a line that the base had.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece, numbers
from git_trim.change.needs import Need, leaves_with
from git_trim.change.picked import is_telling
from git_trim.languages.outline import Outline

# Shorter lines are the same by chance. Between files, git's --color-moved asks for 20 too.
_SHORTEST_IN_A_FILE = 12
_SHORTEST_BETWEEN_FILES = 20
_IMPORTS = "(imports)"  # In place of a function.


class _Place(NamedTuple):
    piece: Piece
    function: str


def move_needs(files: Sequence[CutFile]) -> Iterator[Need]:
    sources: dict[bytes, list[_Place]] = {}
    for file in files:
        in_place = {file.partners[line] for line in file.partners if _stayed_in_place(file, line)}
        for piece in file.pieces:
            for line in piece.deleted:
                if line not in in_place:
                    text = file.change.old_lines[line].strip()
                    sources.setdefault(text, []).append(_place(piece, file.old, line))
    targets: dict[bytes, list[_Place]] = {}
    for file in files:
        for piece in file.pieces:
            for line in piece.added:
                text = file.change.new_lines[line].strip()
                if text in sources and not _stayed_in_place(file, line):
                    targets.setdefault(text, []).append(_place(piece, file.new, line))
    for text, places in targets.items():
        if is_telling(text.decode(errors="replace")):
            for deleters, adders in _matches(len(text), sources[text], places):
                yield from _needs(deleters, adders)


def _place(piece: Piece, outline: Outline | None, line: int) -> _Place:
    if not outline:
        return _Place(piece, "")
    owner = outline.owners.get(line)
    if owner and outline.language.is_import(owner.node):
        return _Place(piece, _IMPORTS)
    return _Place(piece, outline.scopes.titles[line])


def _stayed_in_place(file: CutFile, line: int) -> bool:
    """Whether an edit only changed its indentation, or its definition was renamed around it.

    An alias that keeps the old name is then a copy, which can go while the new name stays.
    """
    change, before = file.change, file.partners.get(line)
    if before is None:
        return False
    if change.old_lines[before].strip() == change.new_lines[line].strip():
        return True
    if not file.old or not file.new or before not in file.old.scopes.defined:
        return False
    return file.old.scopes.defined[before] != file.new.scopes.defined.get(line)


def _matches(
    length: int, sources: list[_Place], targets: list[_Place]
) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """Match the places of one text: within a function first, then a file, then the change."""
    for reach in ("function", "file", "change"):
        if reach == "file" and length < _SHORTEST_IN_A_FILE:
            return
        if reach == "change" and length < _SHORTEST_BETWEEN_FILES:
            return
        deleters, adders = _by_reach(sources, reach), _by_reach(targets, reach)
        matched: set[_Place] = set()
        for key in deleters.keys() & adders.keys():
            matched.update(deleters[key], adders[key])
            yield [place.piece for place in deleters[key]], [place.piece for place in adders[key]]
        # Each file has its own imports, so those do not move between files.
        sources = [
            place for place in sources if place not in matched and place.function != _IMPORTS
        ]
        targets = [place for place in targets if place not in matched]


def _by_reach(places: list[_Place], reach: str) -> dict[object, list[_Place]]:
    groups: dict[object, list[_Place]] = {}
    for place in places:
        keys = {"function": (place.piece.file, place.function), "file": place.piece.file}
        groups.setdefault(keys.get(reach), []).append(place)
    return groups


def _needs(deleters: list[Piece], adders: list[Piece]) -> Iterator[Need]:
    if len(deleters) == len(adders):
        for deleter, adder in zip(deleters, adders, strict=True):
            if deleter is not adder:
                yield leaves_with([adder.number], [deleter.number])
                yield leaves_with([deleter.number], [adder.number])
    else:
        # There is no telling which went where, but one of them must be left.
        yield leaves_with(numbers(adders), numbers(deleters))
