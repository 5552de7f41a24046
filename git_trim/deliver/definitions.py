"""What a trim stops defining, and which of that an earlier version of a file still uses.

A helper is dead at the tip because a later commit took its last use away. Without the helper, the
commits before that one would not build.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from git_trim.git.changes import FileChange
from git_trim.git.store import split_lines
from git_trim.languages import language_of
from git_trim.languages.base import Role
from git_trim.languages.outline import Outline


class Definition(NamedTuple):
    path: str
    line: int
    name: str
    is_local: bool  # Only its own file can use it.


def lost_definitions(removal: FileChange) -> Iterator[Definition]:
    language = language_of(removal.old_path)
    if not language or not removal.is_text:
        return
    if removal.new is None:
        yield Definition(removal.old_path, 0, language.module_name(removal.old_path), False)
    kept = Outline(language, removal.new_lines, ()).names.by_name
    for binding in Outline(language, removal.old_lines, ()).names.bindings:
        if binding.name not in kept:
            is_local = binding.role is Role.IMPORT or bool(binding.scope)
            yield Definition(removal.old_path, binding.line, binding.name, is_local)


def missed_by(path: str, text: bytes, result: bytes, lost: Iterable[Definition]) -> set[Definition]:
    """The `result` passed the tests, so a name that it uses too must mean something else."""
    language = language_of(path)
    if not language:
        return set()
    version = Outline(language, split_lines(text), ())
    words = version.words - Outline(language, split_lines(result), ()).words
    missed = set()
    for one in lost:
        if one.name not in words or (one.is_local and one.path != path):
            continue
        roles = {binding.role for binding in version.names.by_name.get(one.name, ())}
        is_imported = roles == {Role.IMPORT} and not one.is_local
        if is_imported or (not roles and one.name in version.names.uses):
            missed.add(one)
    return missed
