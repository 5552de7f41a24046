"""Needs that keep a moved line from being lost, or doubled.

A diff shows a move as a deletion in one place and an addition in another. To remove only the
addition would lose a line that the base had.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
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
    sources = _deleted_texts(files)
    targets: dict[bytes, list[_Place]] = {}
    for piece in (piece for file in files for piece in file.pieces if sources):
        for text, line in _moved_lines(piece, sources):
            targets.setdefault(text, []).append(_place(piece, piece.file.new, line))
    destinations: dict[Piece, set[Piece]] = {}
    for text, places in targets.items():
        for deleters, adders in _matches(len(text), sources[text], places):
            if len(deleters) != len(adders):
                # There is no telling which went where, but one of them must be left.
                yield leaves_with(numbers(adders), numbers(deleters))
                continue
            for deleter, adder in zip(deleters, adders, strict=True):
                if deleter is not adder:
                    destinations.setdefault(deleter, set()).add(adder)
    for deleter, moved in destinations.items():
        yield from _needs(deleter, moved)


def _deleted_texts(files: Sequence[CutFile]) -> dict[bytes, list[_Place]]:
    """The deleted lines that may have gone somewhere else."""
    found: dict[bytes, list[_Place]] = {}
    for file in files:
        in_place = set()
        for piece in file.pieces:
            is_renamed = _is_in_a_renaming(piece.whole)
            for line in file.partners.keys() & piece.added:
                if is_renamed or _stayed_in_place(file, line):
                    in_place.add(file.partners[line])
        for line, piece in sorted(file.deleters.items()):
            if line not in in_place:
                text = file.change.old_lines[line].strip()
                found.setdefault(text, []).append(_place(piece, file.old, line))
    return found


def _moved_lines(piece: Piece, deleted: Container[bytes]) -> list[tuple[bytes, int]]:
    """None if they are the lesser part of it, as many statements start alike."""
    file = piece.file
    lines = [line for line in piece.added if is_telling(file.text[line])]
    texts = [(file.change.new_lines[line].strip(), line) for line in lines]
    moved = [(text, line) for text, line in texts if text in deleted]
    if len(moved) * 2 < len(lines):
        return []
    return [(text, line) for text, line in moved if not _stayed_in_place(file, line)]


def _needs(deleter: Piece, adders: set[Piece]) -> Iterator[Need]:
    """A move is undone whole, and not for the sake of one statement out of many."""
    yield leaves_with([deleter.number], numbers(adders))
    yield leaves_with(numbers(adders), [deleter.number])
    objection = f"The base has it too. It was moved, with other code, from {deleter.place}."
    for adder in adders:
        yield leaves_with([adder.number], [deleter.number])._replace(objection=objection)


def _place(piece: Piece, outline: Outline | None, line: int) -> _Place:
    if not outline:
        return _Place(piece, "")
    owner = outline.owners.get(line)
    if owner and outline.language.is_import(owner.node):
        return _Place(piece, _IMPORTS)
    return _Place(piece, outline.scopes.titles[line])


def _stayed_in_place(file: CutFile, line: int) -> bool:
    """Whether an edit only changed its indentation."""
    change, before = file.change, file.partners.get(line)
    return before is not None and change.old_lines[before].strip() == change.new_lines[line].strip()


def _is_in_a_renaming(piece: Piece) -> bool:
    """An alias that keeps the old name is then a copy, which can go while the new name stays."""
    old = piece.file.old
    if not old or not piece.deleted or not piece.within:
        return False
    return all(old.scopes.titles[line] != piece.within for line in piece.deleted)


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
