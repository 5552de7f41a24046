"""Needs that keep a removal from leaving an undefined name, or newly dead code.

A choice follows only the sure uses of a name, since it takes them along unasked. A search follows
every possible use, since it must not break code that no test runs.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from git_trim.change.model import CutFile, Piece, numbers
from git_trim.change.needs import Need, Presence, leaves_with
from git_trim.change.symbols import Places, Symbol, find_symbols, shared_by_name
from git_trim.languages.base import WORD, Role
from git_trim.languages.names import Binding, Scope
from git_trim.languages.outline import Outline

_MOST_BRANCHES = 8


class NameNeeds:
    def __init__(self, files: Sequence[CutFile]) -> None:
        self._files = files
        self._symbols = find_symbols(files)
        self._shared = shared_by_name(self._symbols)
        #: Each piece that adds to the imports, with the names that it adds.
        self._imports = {
            piece: self._names_listed(piece)
            for file in files
            for piece in file.pieces
            if piece.is_import
        }

    def strict(self) -> Iterator[Need]:
        for symbol in self._symbols:
            yield from self._uses_need_it(symbol, symbol.sure_uses)
        yield from self._imports_of_nothing()
        yield from _orphans([symbol for symbol in self._symbols if _must_be_used(symbol)])

    def cautious(self, scratch: Collection[str]) -> Iterator[Need]:
        """Files in `scratch` use nothing: they are dropped whatever they name."""
        new_symbols = []
        for symbol in self._symbols:
            definitions, uses = symbol.definitions, symbol.uses
            left_out = () if symbol.file.change.path in scratch else scratch
            yield from self._uses_need_it(symbol, uses, left_out)
            if Role.PARAMETER in symbol.roles:
                continue  # It cannot go by itself, so its last use would be held for ever.
            if not definitions.in_base:
                if symbol.is_private or not symbol.is_member:
                    new_symbols.append(symbol)
            elif symbol.is_private and uses.in_base and (uses.in_tip or not definitions.in_tip):
                yield Need(user=definitions.presence(), provider=uses.presence(left_out))
        yield from self._imports_of_nothing()
        yield from _orphans(new_symbols, scratch)
        for file in self._files:
            yield from _reaching_assignments(file)

    def _names_listed(self, piece: Piece) -> set[str]:
        old, new = piece.file.old, piece.file.new
        assert old and new
        words = set(WORD.findall(new.source(piece.added_code)))
        words.difference_update(WORD.findall(old.source(piece.deleted_code)))
        bound = words & {binding.name for binding in _bindings_of(piece)}
        return bound or words & self._shared.keys()

    def _uses_need_it(
        self, symbol: Symbol, uses: Places, left_out: Collection[str] = ()
    ) -> Iterator[Need]:
        definitions = symbol.definitions
        if definitions.unchanged:
            return
        # A name that either version uses without defining it comes from somewhere else.
        if (uses.in_base and not definitions.in_base) or (uses.in_tip and not definitions.in_tip):
            return
        provider, users = definitions.presence(), uses.presence(left_out)
        # A line is never edited, so one name cannot be taken out of a line that imports two.
        crowded = [piece for piece in uses.added_by if len(self._imports.get(piece, ())) > 1]
        for piece in crowded:
            if piece.number in users.added_by:
                objection = f"{piece.place} imports `{symbol.name}` on one line with other names."
                yield Need(Presence(numbers([piece])), provider, objection)
        yield Need(users._replace(added_by=users.added_by - numbers(crowded)), provider)

    def _imports_of_nothing(self) -> Iterator[Need]:
        """An import goes once all its names have, or once nothing is left of its new file."""
        modules: dict[str, list[Piece]] = {}
        for file in self._files:
            if file.new and file.is_new:
                name = file.new.language.module_name(file.change.path)
                modules.setdefault(name, []).extend(file.pieces)
        importers: dict[str, list[Piece]] = {}
        for piece, names in self._imports.items():
            assert piece.file.old and piece.file.new
            words = re.findall(r"[\w-]+", piece.file.new.source(piece.added_code))
            for name in (modules.keys() & words) - piece.file.old.words:
                importers.setdefault(name, []).append(piece)
            if len(names) > 1 and names <= self._shared.keys():
                homes = [symbol for name in names for symbol in self._shared[name]]
                definitions = [each for home in homes for each in home.definitions.added_by]
                if definitions:
                    yield leaves_with(numbers(definitions), [piece.number])
        for name, pieces in importers.items():
            yield leaves_with(numbers(modules[name]), numbers(pieces))


def _bindings_of(piece: Piece) -> list[Binding]:
    assert piece.file.new
    by_line = piece.file.new.names.by_line
    return [binding for line in piece.added for binding in by_line.get(line, ())]


def _must_be_used(symbol: Symbol) -> bool:
    """Whether it is an error, to the compiler or to any linter, to leave it unused."""
    if symbol.definitions.in_base:
        return False
    if symbol.is_import:
        return symbol.is_private
    is_a_local = symbol.is_local and symbol.roles == {Role.VARIABLE}
    return is_a_local and symbol.language.unused_locals_fail


def _orphans(symbols: list[Symbol], scratch: Collection[str] = ()) -> Iterator[Need]:
    """A piece that defines new names goes with the last use of any of them."""
    defined: dict[Piece, list[Symbol]] = {}
    for symbol in symbols:
        for piece in symbol.definitions.added_by:
            defined.setdefault(piece, []).append(symbol)
    # Pieces that define the same names share one need, however many they are.
    sharing: dict[tuple[Symbol, ...], list[Piece]] = {}
    for piece, its_symbols in defined.items():
        if piece.is_import or _only_defines(piece, its_symbols):
            sharing.setdefault(tuple(its_symbols), []).append(piece)
    for names, pieces in sharing.items():
        if any(symbol.uses.unchanged for symbol in names):
            continue
        left_out = () if pieces[0].path in scratch else scratch
        users = frozenset().union(*(symbol.uses.presence(left_out).added_by for symbol in names))
        users -= numbers(pieces)
        if users:  # Otherwise it is dead already.
            yield leaves_with(users, numbers(pieces))._replace(is_tidying=True)


def _only_defines(piece: Piece, symbols: list[Symbol]) -> bool:
    """A loop, say, is not there for the sake of the local that it has on its first line."""
    bindings = [binding for binding in _bindings_of(piece) if binding.role is not Role.PARAMETER]
    if piece.deleted_code or not bindings:
        return False
    first, statement = bindings[0], piece.inserted
    if statement and statement.is_compound and first.role is Role.VARIABLE and first.scope:
        return False
    return any(symbol.name == first.name for symbol in symbols)


def _reaching_assignments(file: CutFile) -> Iterator[Need]:
    """A local that is also assigned in some other branch is still undefined on this one."""
    new = file.new
    if not new or not new.language.assignment_declares:
        return
    for name, bindings in new.names.by_name.items():
        if len(bindings) < 2 or not any(binding.line in file.adders for binding in bindings):
            continue
        # At one line, a use comes before an assignment, as in `x = x + 1`.
        events = [(use.line, False) for use in new.names.uses.get(name, ()) if not use.is_member]
        events += [(binding.line, True) for binding in bindings if binding.scope]
        earlier: dict[Scope, list[int]] = {}
        for line, is_assignment in sorted(events):
            assignments = earlier.setdefault(new.scopes.scopes[line], [])
            if is_assignment:
                assignments.append(line)
            elif line in file.adders:
                for needed in _needed_assignments(new, assignments[-_MOST_BRANCHES:], line):
                    piece = file.adders.get(needed)
                    if piece and piece.is_an_insertion:
                        yield leaves_with([piece.number], [file.adders[line].number])


def _needed_assignments(new: Outline, assignments: list[int], use: int) -> list[int]:
    """Those that no other one can stand in for."""
    certain = [line for line in assignments if _always_precedes(new, line, use)]
    if len(certain) > 1:
        return []
    return certain or assignments


def _always_precedes(new: Outline, line: int, use: int) -> bool:
    """Whether `use` is further down in the block that `line` is in."""
    statement = new.owners.get(line)
    if not statement:  # It is far from any change.
        return new.indent(line) <= new.indent(use)
    return not statement.block or use <= statement.block.last_line
