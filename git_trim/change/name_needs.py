"""Needs that keep a removal from leaving an undefined name, or newly dead code.

Without types, a use is matched to a definition by its name, its scope, and what its file imports.
A choice follows only the uses that are all but certain, since it takes them along unasked. A
search follows every possible use, since it must not break code that no test runs.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece, numbers
from git_trim.change.needs import Need, Presence, leaves_with
from git_trim.languages import language_of
from git_trim.languages.base import WORD, Role
from git_trim.languages.formats import is_a_document
from git_trim.languages.names import Binding, Scope, Use
from git_trim.languages.nodes import decode
from git_trim.languages.outline import Outline

# A member called `parse_header` is the one that we know of; one called `get` may be any.
_SEVERAL_WORDS = re.compile(r"_\w|[a-z][A-Z]")
_MOST_BRANCHES = 8


class _Version(NamedTuple):
    """The base or the tip of one file."""

    outline: Outline
    pieces: dict[int, Piece]  # By line.
    is_tip: bool


def _versions(file: CutFile) -> list[_Version]:
    assert file.old and file.new
    return [_Version(file.new, file.adders, True), _Version(file.old, file.deleters, False)]


@dataclass
class _Places:
    added_by: set[Piece] = field(default_factory=set)
    deleted_by: set[Piece] = field(default_factory=set)
    unchanged: bool = False

    def note(self, version: _Version, line: int) -> None:
        if line not in version.pieces:
            self.unchanged = self.unchanged or version.is_tip
        elif version.is_tip:
            self.added_by.add(version.pieces[line])
        else:
            self.deleted_by.add(version.pieces[line])

    @property
    def in_tip(self) -> bool:
        return self.unchanged or bool(self.added_by)

    @property
    def in_base(self) -> bool:
        return self.unchanged or bool(self.deleted_by)

    def presence(self, left_out: Collection[str] = ()) -> Presence:
        added_by = (piece for piece in self.added_by if piece.path not in left_out)
        return Presence(numbers(added_by), numbers(self.deleted_by), self.unchanged)


@dataclass(eq=False)
class _Symbol:
    """A name in one scope of one file."""

    file: CutFile
    name: str
    bindings: list[Binding] = field(default_factory=list)
    definitions: _Places = field(default_factory=_Places)
    uses: _Places = field(default_factory=_Places)
    sure_uses: _Places = field(default_factory=_Places)
    #: For an import in a function: the module's import of the same name, which would do as well.
    fallback: _Places = field(default_factory=_Places)

    @property
    def providers(self) -> Presence:
        own, other = self.definitions.presence(), self.fallback.presence()
        return Presence(
            own.added_by | other.added_by,
            own.deleted_by | other.deleted_by,
            own.unchanged or other.unchanged,
        )

    def note_use(self, version: _Version, line: int, is_sure: bool) -> None:
        self.uses.note(version, line)
        if is_sure:
            self.sure_uses.note(version, line)

    @cached_property
    def roles(self) -> set[Role]:
        return {binding.role for binding in self.bindings}

    @property
    def is_import(self) -> bool:
        return self.roles == {Role.IMPORT}

    @property
    def is_local(self) -> bool:
        return bool(self.bindings[0].scope)

    @cached_property
    def is_member(self) -> bool:
        return any(binding.owner or binding.is_method for binding in self.bindings)

    @property
    def is_private(self) -> bool:
        assert self.file.new
        if self.is_import and not self.is_local:
            return not self.file.new.language.exports_imports(self.file.change.path)
        return self.is_local or (self.name.startswith("_") and not self.name.endswith("__"))

    def is_needed_by(self, uses: _Places) -> bool:
        """A name that either version uses without defining it comes from somewhere else."""
        definitions = self.definitions
        if definitions.unchanged or not (uses.in_base or uses.in_tip):
            return False
        return (definitions.in_base or not uses.in_base) and (definitions.in_tip or not uses.in_tip)


class Symbols:
    """The names that a change defines or uses on its lines, with their uses in its files."""

    def __init__(self, files: Sequence[CutFile]) -> None:
        self._files = [file for file in files if file.old and file.new]
        self._symbols = [symbol for file in self._files for symbol in _symbols_of(file)]
        self._shared: dict[str, list[_Symbol]] = {}
        for symbol in self._symbols:
            is_new_or_gone = symbol.definitions.in_base != symbol.definitions.in_tip
            if is_new_or_gone and not symbol.is_local and not symbol.is_import:
                self._shared.setdefault(symbol.name, []).append(symbol)
        for file in self._files:
            self._add_uses_in(file)
        for file in files:
            if not file.new and not is_a_document(file.change.path):
                self._add_words_in(file)

    def strict_needs(self) -> Iterator[Need]:
        for symbol in self._symbols:
            if symbol.is_needed_by(symbol.sure_uses):
                yield from self._uses_need_it(symbol, symbol.sure_uses.presence())
        yield from self._modules()
        yield from self._emptied_imports()
        yield from _orphans([symbol for symbol in self._symbols if _must_be_used(symbol)])

    def cautious_needs(self, scratch: Collection[str]) -> Iterator[Need]:
        """Files in `scratch` use nothing: they are dropped whatever they name."""
        watched = []
        for symbol in self._symbols:
            definitions = symbol.definitions
            uses = symbol.uses.presence(() if symbol.file.change.path in scratch else scratch)
            if symbol.is_needed_by(symbol.uses):
                yield from self._uses_need_it(symbol, uses)
            if Role.PARAMETER in symbol.roles:
                continue  # It cannot go by itself, so its last use would be held for ever.
            if not definitions.in_base:
                if symbol.is_private or not symbol.is_member:
                    watched.append(symbol)
            elif symbol.is_private and symbol.uses.in_base:
                if symbol.uses.in_tip or not definitions.in_tip:
                    yield Need(user=definitions.presence(), provider=uses)
        yield from self._modules()
        yield from self._emptied_imports()
        yield from _orphans(watched, scratch)
        for file in self._files:
            yield from _reaching_assignments(file)

    def _add_uses_in(self, file: CutFile) -> None:
        """Count the changed lines of `file` that name another file's new or deleted definition."""
        for version in _versions(file):
            if not version.pieces:
                continue
            words = WORD.findall(version.outline.source(version.pieces))
            for name in self._shared.keys() & words:
                homes = [
                    symbol
                    for symbol in self._shared[name]
                    if symbol.file is not file and symbol.definitions.in_tip == version.is_tip
                ]
                if homes:
                    _add_uses_from_elsewhere(file, version, homes)

    def _add_words_in(self, file: CutFile) -> None:
        """In a file that is not parsed, such as a template, any new word may be a use."""
        if not self._shared:
            return
        old_words = set(WORD.findall(decode(b"".join(file.change.old_lines))))
        for piece in file.pieces:
            text = decode(b"".join(file.change.new_lines[line] for line in piece.added))
            for name in (self._shared.keys() & WORD.findall(text)) - old_words:
                for symbol in self._shared[name]:
                    is_code = language_of(file.change.path) is not None
                    if symbol.definitions.in_tip and (is_code or _SEVERAL_WORDS.search(name)):
                        symbol.uses.added_by.add(piece)

    @cached_property
    def _listed(self) -> dict[Piece, set[str]]:
        """The names that each piece adds to a list of imports."""
        found = {}
        for file in self._files:
            assert file.old and file.new
            for piece in file.pieces:
                if piece.is_import:
                    words = set(WORD.findall(file.new.source(piece.added_code)))
                    words -= set(WORD.findall(file.old.source(piece.deleted_code)))
                    bound = {binding.name for binding in _bindings_of(piece)}
                    found[piece] = words & bound or words & self._shared.keys()
        return found

    def _uses_need_it(self, symbol: _Symbol, uses: Presence) -> Iterator[Need]:
        """A line is never edited, so one name cannot be taken out of a line that imports two."""
        definitions = symbol.providers
        for piece in symbol.uses.added_by:
            if piece.number in uses.added_by and len(self._listed.get(piece, ())) > 1:
                uses = uses._replace(added_by=uses.added_by - {piece.number})
                objection = (
                    f"{piece.path}:{piece.position + 1} imports `{symbol.name}` on one line "
                    "with names that stay."
                )
                yield Need(Presence(numbers([piece])), definitions, objection)
        yield Need(user=uses, provider=definitions)

    def _emptied_imports(self) -> Iterator[Need]:
        """Such a line does go once all its names have."""
        for piece, names in self._listed.items():
            if len(names) > 1 and names <= self._shared.keys():
                homes = [symbol for name in names for symbol in self._shared[name]]
                definitions = [each for home in homes for each in home.definitions.added_by]
                if definitions:
                    yield leaves_with(numbers(definitions), [piece.number])

    def _modules(self) -> Iterator[Need]:
        """What imports a new file goes once nothing is left of that file."""
        modules: dict[str, list[Piece]] = {}
        for file in self._files:
            if file.new and file.is_new:
                name = file.new.language.module_name(file.change.path)
                modules.setdefault(name, []).extend(file.pieces)
        importers: dict[str, list[Piece]] = {}
        for piece in self._listed:
            text = "".join(piece.file.text[line] for line in piece.added_code)
            for name in modules.keys() & re.findall(r"[\w-]+", text):
                if not piece.file.old or name not in piece.file.old.words:
                    importers.setdefault(name, []).append(piece)
        for name, pieces in importers.items():
            yield leaves_with(numbers(modules[name]), numbers(pieces))


def _bindings_of(piece: Piece) -> list[Binding]:
    assert piece.file.new
    by_line = piece.file.new.names.by_line
    return [binding for line in piece.added for binding in by_line.get(line, ())]


def _symbols_of(file: CutFile) -> list[_Symbol]:
    versions = _versions(file)
    touched = set()
    for version in versions:
        if version.pieces:
            touched |= version.outline.names.on_lines(version.pieces)
    # With nothing deleted, the base has only what the tip has on its unchanged lines.
    versions = [version for version in versions if version.is_tip or version.pieces]
    table: dict[tuple[Scope, str], _Symbol] = {}
    for version in versions:
        for binding in version.outline.names.bindings:
            if binding.name in touched:
                key = (binding.scope, binding.name)
                if key not in table:
                    table[key] = _Symbol(file, binding.name)
                table[key].bindings.append(binding)
                table[key].definitions.note(version, binding.line)
    for version in versions:
        for name in {name for _, name in table}:
            for use in version.outline.names.uses.get(name, ()):
                symbol = _resolve(table, name, use, version.outline)
                if symbol:
                    symbol.note_use(version, use.line, _is_sure_use(symbol, use, version.outline))
    for symbol in table.values():
        at_the_top = table.get(((), symbol.name))
        if symbol.is_local and symbol.is_import and at_the_top and at_the_top.is_import:
            symbol.fallback = at_the_top.definitions
    return list(table.values())


def _resolve(
    table: dict[tuple[Scope, str], _Symbol], name: str, use: Use, outline: Outline
) -> _Symbol | None:
    if use.is_member:
        symbol = table.get(((), name))
        # `thing.os` is no use of `import os`, but `std::cout` is one of `<iostream>`.
        if symbol and symbol.is_import and WORD.fullmatch(name):
            return None
        return symbol
    scope = outline.scopes.scopes[use.line]
    for depth in range(len(scope), -1, -1):
        if (scope[:depth], name) in table:
            return table[scope[:depth], name]
    return None


def _is_sure_use(symbol: _Symbol, use: Use, outline: Outline) -> bool:
    if not symbol.is_member:
        return not use.is_member or symbol.is_import
    if not use.is_member and outline.language.has_implicit_this:
        return True
    if _SEVERAL_WORDS.search(symbol.name):
        return True
    own_member = rf"\b(self|this|cls)(\.|->){re.escape(symbol.name)}\b"
    return re.search(own_member, outline.text[use.line]) is not None


def _add_uses_from_elsewhere(file: CutFile, version: _Version, homes: list[_Symbol]) -> None:
    """`homes` define one name in other files."""
    outline, name = version.outline, homes[0].name
    own = outline.names.by_name.get(name, [])
    imports = [binding.line for binding in own if binding.role is Role.IMPORT]
    has_its_own = any(binding.role is not Role.IMPORT for binding in own)
    homes = [home for home in homes if _can_reach(file, home.file)]
    near = [home for home in homes if _refers_to(file, outline, home.file)]
    homes = near or homes
    assert file.old and file.new
    other = file.old if version.is_tip else file.new
    # If both versions have the word, it means something else too, unless its import changed.
    uses = [] if name in other.words else outline.names.uses.get(name, [])
    for home in homes:
        is_clear = len(homes) == 1 and not has_its_own
        if not home.is_member and (near or name not in other.words):
            for line in imports:
                if line in version.pieces:
                    home.note_use(version, line, is_clear)
        for use in uses:
            if use.line not in version.pieces or (has_its_own and not use.is_member):
                continue
            if home.is_member:
                is_sure = bool(_SEVERAL_WORDS.search(name))
            elif use.is_member:
                is_sure = bool(near)
            else:
                is_sure = bool(near or imports) or outline.language.shares_names
            home.note_use(version, use.line, is_clear and is_sure)


def _can_reach(file: CutFile, home: CutFile) -> bool:
    assert file.new and home.new
    return file.new.language.family == home.new.language.family


def _refers_to(file: CutFile, outline: Outline, home: CutFile) -> bool:
    """Whether a file names the module `home`, or sees it without doing so."""
    language, path = outline.language, home.change.path
    if language.shares_names_in_a_folder:
        if posixpath.dirname(path) == posixpath.dirname(file.change.path):
            return True
    return outline.words.issuperset(WORD.findall(language.module_name(path)))


def may_call(file: CutFile, home: CutFile, name: str) -> bool:
    """Whether a call of `name` in `file` is likely to be one of the function in `home`."""
    if not file.new or name not in file.new.words or not _can_reach(file, home):
        return False
    if file is home:
        return True
    own = file.new.names.by_name.get(name, [])
    if any(binding.role is Role.DEFINITION for binding in own):
        return False
    return bool(_SEVERAL_WORDS.search(name)) or _refers_to(file, file.new, home)


def _must_be_used(symbol: _Symbol) -> bool:
    """Whether it is an error, to the compiler or to any linter, to leave it unused."""
    assert symbol.file.new
    if symbol.definitions.in_base:
        return False
    if symbol.is_import:
        return symbol.is_private
    is_a_local = symbol.is_local and symbol.roles == {Role.VARIABLE}
    return is_a_local and symbol.file.new.language.unused_locals_fail


def _orphans(symbols: list[_Symbol], scratch: Collection[str] = ()) -> Iterator[Need]:
    """A piece that defines new names goes with the last use of any of them."""
    defined: dict[Piece, list[_Symbol]] = {}
    for symbol in symbols:
        for piece in symbol.definitions.added_by:
            defined.setdefault(piece, []).append(symbol)
    # Pieces that define the same names share one need, however many they are.
    sharing: dict[tuple[_Symbol, ...], list[Piece]] = {}
    for piece, its_symbols in defined.items():
        if piece.is_an_insertion or piece.is_import:
            # A loop, say, is not there for the sake of the local that it has on its first line.
            if piece.is_import or not _has_other_work(piece, its_symbols):
                sharing.setdefault(tuple(its_symbols), []).append(piece)
    for names, pieces in sharing.items():
        if any(symbol.uses.unchanged for symbol in names):
            continue
        left_out = () if pieces[0].path in scratch else scratch
        users = frozenset().union(*(symbol.uses.presence(left_out).added_by for symbol in names))
        users -= numbers(pieces)
        if users:  # Otherwise it is dead already.
            yield leaves_with(users, numbers(pieces))._replace(is_tidying=True)


def _has_other_work(piece: Piece, symbols: list[_Symbol]) -> bool:
    names = {symbol.name for symbol in symbols}
    bindings = [binding for binding in _bindings_of(piece) if binding.role is not Role.PARAMETER]
    if not bindings or bindings[0].name not in names:
        return True
    statement = piece.inserted
    is_a_block = statement is not None and statement.is_compound
    return is_a_block and bindings[0].role is Role.VARIABLE and bool(bindings[0].scope)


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
