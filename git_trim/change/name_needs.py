"""Needs that keep a removal from leaving an undefined name or newly dead code."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from git_trim.change.model import CutFile, Piece
from git_trim.change.needs import Need, Presence, leaves_with
from git_trim.languages.languages import PYTHON, Role, language_of
from git_trim.languages.names import WORD, Scope
from git_trim.languages.outline import Outline


@dataclass
class _Places:
    added_by: set[int] = field(default_factory=set)
    deleted_by: set[int] = field(default_factory=set)
    unchanged: bool = False

    def note(self, piece: Piece | None, in_the_tip: bool) -> None:
        if piece:
            (self.added_by if in_the_tip else self.deleted_by).add(piece.number)
        elif in_the_tip:
            self.unchanged = True

    @property
    def in_tip(self) -> bool:
        return self.unchanged or bool(self.added_by)

    @property
    def in_base(self) -> bool:
        return self.unchanged or bool(self.deleted_by)

    def presence(self) -> Presence:
        return Presence(frozenset(self.added_by), frozenset(self.deleted_by), self.unchanged)


@dataclass
class _Symbol:
    definitions: _Places = field(default_factory=_Places)
    uses: _Places = field(default_factory=_Places)
    is_import: bool = True
    is_member: bool = False
    is_private: bool = False

    def needs(self) -> Iterator[Need]:
        definitions, uses = self.definitions, self.uses
        # A name that either version uses without defining it comes from somewhere else.
        if definitions.in_base >= uses.in_base and definitions.in_tip >= uses.in_tip:
            yield Need(user=uses.presence(), provider=definitions.presence())
        if definitions.in_tip > uses.in_tip:
            return  # Dead already.
        if self.is_private and definitions.in_base <= uses.in_base:
            yield Need(user=definitions.presence(), provider=uses.presence())
        elif not definitions.in_base and not self.is_member:
            yield Need(user=Presence(frozenset(definitions.added_by)), provider=uses.presence())


def name_needs(files: Sequence[CutFile], scratch: Collection[str]) -> Iterator[Need]:
    """Scratch files use nothing here: they are dropped whatever they name."""
    symbols = {file: _symbols(file) for file in files if file.old and file.new}
    shared: dict[str, list[tuple[CutFile, _Symbol]]] = {}
    for file, table in symbols.items():
        if file.change.old is None:
            module = table[(), f"module {_module_name(file)}"] = _Symbol(is_member=True)
            module.definitions.added_by = {piece.number for piece in file.pieces}
            shared.setdefault(_module_name(file), []).append((file, module))
        for (scope, name), symbol in table.items():
            is_new_or_gone = symbol.definitions.in_base != symbol.definitions.in_tip
            if not scope and not symbol.is_import and is_new_or_gone:
                shared.setdefault(name, []).append((file, symbol))
    for file in files:
        if shared and file.change.path not in scratch and language_of(file.change.path):
            _add_uses_from(file, shared)
    for table in symbols.values():
        for symbol in table.values():
            yield from symbol.needs()
    for file in symbols:
        yield from _reaching_assignments(file)


def _reaching_assignments(file: CutFile) -> Iterator[Need]:
    """A local that is also assigned in some other branch is still undefined on this one."""
    new = file.new
    assert new
    assignments: dict[tuple[Scope, str], list[int]] = {}
    for binding in new.names.bindings:
        if binding.scope and new.language is PYTHON:
            assignments.setdefault((binding.scope, binding.name), []).append(binding.line)

    def always_precedes(line: int, use: int) -> bool:
        between = filter(new.is_code, range(line, use + 1))
        return line < use and min(map(new.indent, between)) >= new.indent(line)

    for (_, name), lines in assignments.items():
        for line in lines if len(lines) > 1 else ():
            if not (piece := file.adders.get(line)) or piece.deleted_code:
                continue
            end = (new.names.functions[line] or range(0)).stop
            for use, is_member in new.names.uses.get(name, ()):
                if line < use < end and not is_member and (user := file.adders.get(use)):
                    if not any(always_precedes(other, use) for other in lines if other != line):
                        yield leaves_with([piece.number], [user.number])


def _module_name(file: CutFile) -> str:
    stem = posixpath.splitext(file.change.path)[0]
    folder, name = posixpath.split(stem)
    return posixpath.basename(folder) if name in ("__init__", "index", "mod") else name


def _add_uses_from(file: CutFile, shared: dict[str, list[tuple[CutFile, _Symbol]]]) -> None:
    """Count the changed lines of `file` that name another file's new or deleted definition."""
    change = file.change
    in_both = set(WORD.findall(b"".join(change.old_lines).decode(errors="replace")))
    in_both &= set(WORD.findall(b"".join(change.new_lines).decode(errors="replace")))
    own = {b.name for b in file.new.names.bindings if b.role is not Role.IMPORT} if file.new else ()
    for piece in file.pieces:
        sides = (
            (True, change.new_lines, piece.added_code),
            (False, change.old_lines, piece.deleted_code),
        )
        for in_the_tip, text, lines in sides:
            words = WORD.findall(b"".join(text[line] for line in lines).decode(errors="replace"))
            for word in (shared.keys() & words) - in_both:
                for home, symbol in shared[word]:
                    is_defined = symbol.definitions.in_tip == in_the_tip
                    if home is not file and is_defined and word not in own:
                        symbol.uses.note(piece, in_the_tip)


def _symbols(file: CutFile) -> dict[tuple[Scope, str], _Symbol]:
    assert file.old and file.new
    sides = (file.new, file.adders, True), (file.old, file.deleters, False)
    touched = _names_on(file.new, file.adders) | _names_on(file.old, file.deleters)
    table: dict[tuple[Scope, str], _Symbol] = {}
    for outline, pieces, in_the_tip in sides:
        for binding in outline.names.bindings:
            if binding.name in touched:
                symbol = table.setdefault((binding.scope, binding.name), _Symbol())
                symbol.definitions.note(pieces.get(binding.line), in_the_tip)
                symbol.is_import &= binding.role is Role.IMPORT
                symbol.is_member |= binding.owner is not None
                symbol.is_private |= (
                    bool(binding.scope)
                    or (
                        binding.role is Role.IMPORT and not file.change.path.endswith("__init__.py")
                    )
                    or (binding.name.startswith("_") and not binding.name.endswith("__"))
                )
    for outline, pieces, in_the_tip in sides:
        for name in touched:
            for use in outline.names.uses.get(name, ()):
                scope = () if use.is_member else outline.names.scopes[use.line]
                keys = ((scope[:depth], name) for depth in range(len(scope), -1, -1))
                found = next(filter(None, map(table.get, keys)), None)
                if found and not (use.is_member and found.is_import and name[0] != "<"):
                    found.uses.note(pieces.get(use.line), in_the_tip)
    return table


def _names_on(outline: Outline, lines: Collection[int]) -> set[str]:
    names = outline.names
    return {binding.name for binding in names.bindings if binding.line in lines} | {
        name for name, uses in names.uses.items() if any(use.line in lines for use in uses)
    }
