"""Matching the uses of names on changed lines to their definitions, in any changed file.

Without types, a use is matched by its name, its scope, and what its file imports. Some matches
are all but certain, and those are kept apart as sure uses.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece, numbers
from git_trim.change.needs import Presence
from git_trim.languages import language_of
from git_trim.languages.base import WORD, Language, Role
from git_trim.languages.formats import is_a_document
from git_trim.languages.names import Binding, Scope, Use
from git_trim.languages.nodes import decode
from git_trim.languages.outline import Outline

# A member called `parse_header` is the one that we know of; one called `get` may be any.
_SEVERAL_WORDS = re.compile(r"_\w|[a-z][A-Z]")


class _Version(NamedTuple):
    """The base or the tip of one file."""

    outline: Outline
    pieces: dict[int, Piece]  # By line.
    is_tip: bool


@dataclass
class Places:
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
        """Less what is added in the files `left_out`."""
        added_by = (piece for piece in self.added_by if piece.path not in left_out)
        return Presence(numbers(added_by), numbers(self.deleted_by), self.unchanged)


@dataclass(eq=False)
class Symbol:
    """A name in one scope of one file."""

    file: CutFile
    language: Language
    name: str
    bindings: list[Binding] = field(default_factory=list)
    definitions: Places = field(default_factory=Places)
    uses: Places = field(default_factory=Places)
    sure_uses: Places = field(default_factory=Places)

    def note_use(self, version: _Version, line: int, is_sure: bool) -> None:
        if is_sure:
            self.sure_uses.note(version, line)
        # Fields have very common names, and the compiler checks them anyway.
        if is_sure or self.roles != {Role.FIELD}:
            self.uses.note(version, line)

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
        if self.is_local:
            return True
        if self.is_import:
            return not self.language.is_reexport(self.file.change.path, self.bindings[0].node)
        return self.name.startswith("_") and not self.name.endswith("__")

    @property
    def is_shared(self) -> bool:
        """Whether the change adds or deletes it, and other files can see it."""
        is_new_or_gone = self.definitions.in_base != self.definitions.in_tip
        return is_new_or_gone and not self.is_local and not self.is_import


def find_symbols(files: Sequence[CutFile]) -> list[Symbol]:
    symbols = [symbol for file in files for symbol in _symbols_of(file)]
    shared = shared_by_name(symbols)
    for file in files if shared else []:
        if file.new:
            _add_uses_in(file, shared)
        elif not is_a_document(file.change.path):
            _add_words_in(file, shared)
    return symbols


def shared_by_name(symbols: Sequence[Symbol]) -> dict[str, list[Symbol]]:
    shared: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        if symbol.is_shared:
            shared.setdefault(symbol.name, []).append(symbol)
    return shared


def may_call(file: CutFile, home: CutFile, name: str) -> bool:
    """Whether a call of `name` in `file` is likely to be one of the function in `home`."""
    if not file.new or not home.new or file.new.language.family != home.new.language.family:
        return False
    if file is home or name not in file.new.words:
        return file is home
    if any(binding.role is Role.DEFINITION for binding in file.new.names.by_name.get(name, ())):
        return False
    return bool(_SEVERAL_WORDS.search(name)) or _refers_to(file, file.new, home)


def _versions(file: CutFile) -> list[_Version]:
    """With nothing deleted, the base has only what the tip has on its unchanged lines."""
    if not file.old or not file.new:
        return []
    tip, base = _Version(file.new, file.adders, True), _Version(file.old, file.deleters, False)
    return [tip, base] if file.deleters else [tip]


def _symbols_of(file: CutFile) -> list[Symbol]:
    versions = _versions(file)
    touched: set[str] = set()
    for version in versions:
        touched |= version.outline.names.on_lines(version.pieces)
    table: dict[tuple[Scope, str], Symbol] = {}
    for version in versions:
        names = version.outline.names
        for binding in names.bindings + names.fields:
            if binding.name in touched:
                key = (binding.scope, binding.name)
                # A function that imports what its module does too can do with either import.
                if binding.role is Role.IMPORT and _is_imported_at_the_top(binding.name, version):
                    key = ((), binding.name)
                if key not in table:
                    table[key] = Symbol(file, version.outline.language, binding.name)
                table[key].bindings.append(binding)
                table[key].definitions.note(version, binding.line)
    for version in versions:
        for name in {name for _, name in table}:
            for use in version.outline.names.uses.get(name, ()):
                symbol = _resolve(table, name, use, version.outline)
                if symbol:
                    symbol.note_use(version, use.line, _is_sure_use(symbol, use, version.outline))
    return list(table.values())


def _is_imported_at_the_top(name: str, version: _Version) -> bool:
    first = version.outline.names.by_name[name][0]
    return first.role is Role.IMPORT and not first.scope


def _resolve(
    table: dict[tuple[Scope, str], Symbol], name: str, use: Use, outline: Outline
) -> Symbol | None:
    if use.is_member:
        symbol = table.get(((), name))
        # `thing.os` is no use of `import os`, but `stream.flush` may be one of `<iostream>`.
        if symbol and symbol.is_import and WORD.fullmatch(name):
            return None
        return symbol
    scope = outline.scopes.scopes[use.line]
    for depth in range(len(scope), -1, -1):
        if (scope[:depth], name) in table:
            return table[scope[:depth], name]
    return None


def _is_sure_use(symbol: Symbol, use: Use, outline: Outline) -> bool:
    text, name = outline.text[use.line], symbol.name
    if symbol.is_local or symbol.is_member:
        # As a dictionary's key, say. At the top level it is more likely in a list of exports.
        if name not in text.replace(f'"{name}"', "").replace(f"'{name}'", ""):
            return False
    if not symbol.is_member:
        return not use.is_member or symbol.is_import
    if _SEVERAL_WORDS.search(name) or (outline.language.has_implicit_this and not use.is_member):
        return True
    if symbol.roles == {Role.FIELD} and f"::{name}" in text:
        return True
    return bool(re.search(rf"\b(self|this|cls)(\.|->){re.escape(name)}\b", text))


def _add_uses_in(file: CutFile, shared: dict[str, list[Symbol]]) -> None:
    """Count the changed lines of `file` that name another file's new or deleted definition."""
    for version in _versions(file):
        family = version.outline.language.family
        for name in shared.keys() & WORD.findall(version.outline.source(version.pieces)):
            homes = [
                symbol
                for symbol in shared[name]
                if symbol.file is not file
                and symbol.definitions.in_tip == version.is_tip
                and symbol.language.family == family
            ]
            if homes:
                _add_uses_from_elsewhere(file, version, homes)


def _add_uses_from_elsewhere(file: CutFile, version: _Version, homes: list[Symbol]) -> None:
    """`homes` define one name in other files."""
    assert file.old and file.new
    outline, name = version.outline, homes[0].name
    own = outline.names.by_name.get(name, [])
    imports = [binding.line for binding in own if binding.role is Role.IMPORT]
    has_its_own = len(imports) < len(own)
    near = [home for home in homes if _refers_to(file, outline, home.file)]
    is_clear = len(near or homes) == 1 and not has_its_own
    # If both versions have the word, it means something else too, unless its import changed.
    is_in_both = name in (file.old if version.is_tip else file.new).words
    uses = [] if is_in_both else outline.names.uses.get(name, [])
    for home in near or homes:
        if not home.is_member and (near or not is_in_both):
            for line in version.pieces.keys() & imports:
                home.note_use(version, line, is_clear)
        for use in uses:
            if use.line not in version.pieces or (has_its_own and not use.is_member):
                continue
            if home.is_member:
                is_sure = bool(_SEVERAL_WORDS.search(name)) and _is_sure_use(home, use, outline)
            elif use.is_member:
                is_sure = bool(near)
            else:
                is_sure = bool(near or imports) or outline.language.shares_names
            home.note_use(version, use.line, is_clear and is_sure)


def _refers_to(file: CutFile, outline: Outline, home: CutFile) -> bool:
    """Whether a file names the module `home`, or sees it without doing so."""
    language, path = outline.language, home.change.path
    is_beside_it = posixpath.dirname(path) == posixpath.dirname(file.change.path)
    if is_beside_it and language.shares_names_in_a_folder:
        return True
    return outline.words.issuperset(WORD.findall(language.module_name(path)))


def _add_words_in(file: CutFile, shared: dict[str, list[Symbol]]) -> None:
    """In a file that is not parsed, such as a template, any new word may be a use."""
    old_words = set(WORD.findall(decode(b"".join(file.change.old_lines))))
    is_code = language_of(file.change.path) is not None
    for piece in file.pieces:
        text = decode(b"".join(file.change.new_lines[line] for line in piece.added))
        for name in (shared.keys() & WORD.findall(text)) - old_words:
            for symbol in shared[name]:
                if symbol.definitions.in_tip and (is_code or _SEVERAL_WORDS.search(name)):
                    symbol.uses.added_by.add(piece)
