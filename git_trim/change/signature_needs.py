"""Needs that keep calls in step with the parameters of what they call."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from git_trim.change.model import CutFile, Piece
from git_trim.change.needs import Need, leaves_with
from git_trim.languages.languages import Role
from git_trim.languages.names import Scope
from git_trim.languages.outline import Outline


def signature_needs(files: Sequence[CutFile]) -> Iterator[Need]:
    """A call that was adapted to a function's new parameters goes back only with them."""
    changed: dict[str, list[Piece]] = {}
    for file in files:
        assert file.old and file.new
        before, after = _parameters(file.old), _parameters(file.new)
        for scope in before.keys() & after.keys():
            lines = [after[scope][name] for name in after[scope].keys() - before[scope].keys()]
            required = [n for n in lines if not _only_adds_defaults(file, n, before[scope])]
            gone = [before[scope][name] for name in before[scope].keys() - after[scope].keys()]
            pieces = (*map(file.adders.get, required), *map(file.deleters.get, gone))
            changed.setdefault(scope[-1], []).extend(filter(None, pieces))
    for file in files:
        assert file.new
        for name in changed.keys() & file.new.names.uses.keys():
            for use in file.new.names.uses[name]:
                if (call := file.adders.get(use.line)) and call.deleted_code:
                    yield from (leaves_with([call.number], [p.number]) for p in changed[name])


def _parameters(outline: Outline) -> dict[Scope, dict[str, int]]:
    """The line of each parameter, by function."""
    names, found = outline.names, dict[Scope, dict[str, int]]()
    for binding in names.bindings:
        if binding.role is Role.DEFINITION:
            found.setdefault((*binding.scope, binding.name), {})
        elif (
            binding.role is Role.PARAMETER
            and binding.scope
            and (f := names.functions[binding.line])
        ):
            owner = outline.owners.get(binding.line)
            if owner and owner.lines.stop == f.stop and owner.lines.start <= f.start:
                found.setdefault(binding.scope, {})[binding.name] = binding.line
    return found


def _only_adds_defaults(file: CutFile, line: int, known: Collection[str]) -> bool:
    assert file.new
    names = (b.name for b in file.new.names.bindings if b.line == line and b.role is Role.PARAMETER)
    text = file.new.text[line]
    return all(re.search(rf"\b{name}\b[^,)]*[=?]", text) for name in names if name not in known)
