"""Which new definitions the program reaches, which only tests reach, and which nothing does.

A use is any mention of the name in code, strings included, so two new members of one name
keep each other alive. An import or a list of exports is no use. The whole tip is searched only
for the few names that the added lines leave unused.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from git_trim.change.model import Piece
from git_trim.git.store import split_lines
from git_trim.languages import language_of
from git_trim.languages.base import WORD, Role
from git_trim.languages.outline import Outline
from git_trim.result import Reason
from git_trim.roles import is_test, role_of
from git_trim.rules.facts import Facts
from git_trim.rules.patterns import patterns_of
from git_trim.rules.suggestions.added import AddedCode, Definition, added_code

_ANOTHER_NAME = re.compile(r",\s*[\w\"']")
_MOST_NAMES = 500  # A branch with more unused ones adds a library.
_MOST_NAMESAKES = 20  # That are compared, or that go along with one user of their name.
_MOST_FILES_PARSED = 5  # For one name, in search of an older definition.


class Mention(NamedTuple):
    file: AddedCode
    line: int


class Usage:
    def __init__(self, facts: Facts) -> None:
        #: The words of the deleted lines. A definition of one of them may only have moved.
        self.replaced = _deleted_words(facts)
        self.uses: dict[str, list[Mention]] = defaultdict(list)  # On added lines.
        self._listings: dict[str, list[Mention]] = defaultdict(list)
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        self._parents: dict[Definition, Definition | None] = {}
        self._members: dict[Definition | None, list[Definition]] = defaultdict(list)
        self._names_in: dict[Definition, set[str]] = defaultdict(set)
        # Where the search starts: names that are used outside every new definition.
        self._by_program: set[str] = set()
        self._by_tests: set[str] = set()
        self._old_mentions: dict[str, set[str]] = defaultdict(set)  # Paths, by name.

        files = added_code(facts)
        holders = {file: self._add_definitions(file) for file in files}
        for file in files:
            self._add_mentions(file, holders[file])
        self._add_tested_exports()
        self._eclipsed = set(filter(self._is_eclipsed, self._parents))
        self._sort_out()
        doubtful = list(dict.fromkeys(one.name for one in self.unused + self.only_tested))
        self._by_program.update(doubtful[_MOST_NAMES:])
        self._add_other_files(facts, set(doubtful[:_MOST_NAMES]))
        self._sort_out()

    def groups(self, definitions: list[Definition]) -> list[list[Definition]]:
        """Each one that none of the others needs, followed by those that only it needs."""
        users: dict[Definition, set[Definition]] = {one: set() for one in definitions}
        for one in definitions:
            for other in self._needed_by(one):
                if other in users and self._parents[one] is not other:
                    users[other].add(one)
        groups = [[one] for one in definitions if not users[one]]
        for group in groups:
            taken = set(group)
            for one in group:
                for other in self._needed_by(one):
                    if other in users and other not in taken and users[other] <= taken:
                        taken.add(other)
                        group.append(other)
        return groups

    def pieces_of(self, group: Iterable[Definition]) -> list[Piece]:
        """With the added imports and exports that name only them."""
        pieces = []
        for definition in group:
            pieces += definition.pieces
            if definition.is_member:
                continue
            for file, line in self._listings[definition.name]:
                piece = file.cut.adders[line]
                text = file.outline.source(piece.added).partition(f"{definition.name}(")[0]
                if not piece.deleted and not _ANOTHER_NAME.search(text):
                    pieces.append(piece)
        return pieces

    def _needed_by(self, definition: Definition) -> list[Definition]:
        needed = list(self._members[definition])
        for name in sorted(self._names_in[definition]):
            needed += self._by_name[name][:_MOST_NAMESAKES]
        return list(dict.fromkeys(needed))

    def _add_definitions(self, file: AddedCode) -> dict[int, Definition]:
        """Returns for each line the innermost definition that could be unused."""
        holders: dict[int, Definition] = {}
        # Without that pattern, a controller or a constructor would seem unused.
        is_understood = "called-from-outside" in patterns_of(file.outline.language.name)
        if not is_understood or role_of(file.path) not in (None, Reason.TEST):
            return holders
        for definition in file.definitions:
            if not definition.is_called_from_outside:
                parent = holders.get(definition.lines.start)
                self._parents[definition] = parent
                self._members[parent].append(definition)
                self._by_name[definition.name].append(definition)
                holders.update(dict.fromkeys(definition.lines, definition))
        return holders

    def _add_mentions(self, file: AddedCode, holders: dict[int, Definition]) -> None:
        for line, text in enumerate(file.outline.text):
            words = dict.fromkeys(WORD.findall(text))
            names = [one for one in words if one in self._by_name and self._may_mean_it(one, text)]
            if not names or file.outline.is_prose(line):
                continue
            inside = holders.get(line)
            is_a_list = line in file.lines_matching("list-of-names")
            for name in names:
                if line not in file.cut.adders:
                    self._old_mentions[name].add(file.path)
                elif is_a_list and f"{name} as " not in text:
                    self._listings[name].append(Mention(file, line))
                elif inside is None:
                    self.uses[name].append(Mention(file, line))
                    self._users(file.is_test(line)).add(name)
                elif inside.name != name:
                    self.uses[name].append(Mention(file, line))
                    self._names_in[inside].add(name)

    def _users(self, are_tests: bool) -> set[str]:
        return self._by_tests if are_tests else self._by_program

    def _add_tested_exports(self) -> None:
        """What a package exports, and tests, is its interface."""
        for name, listings in self._listings.items():
            if name in self.uses and any(_is_an_index(listing.file) for listing in listings):
                self._by_program.add(name)

    def _is_eclipsed(self, definition: Definition) -> bool:
        """Whether each use of its name is in another module, and means that module's own."""
        name = definition.name
        if definition.is_member or definition.may_override or name in self.replaced:
            return False
        if len(self._by_name[name]) > _MOST_NAMESAKES:
            return False
        homes = {_home(one.file) for one in self._by_name[name] if not one.is_member}
        homes.discard(_home(definition.file))
        if not homes or self._listings[name] or self._old_mentions[name]:
            return False
        if any(one.file.words(one.lines).count(name) > 1 for one in self._by_name[name]):
            return False  # One may forward to another.
        for file, line in self.uses[name]:
            if _home(file) not in homes or re.search(rf"[.:]{name}\b", file.outline.text[line]):
                return False
        return True

    def _add_other_files(self, facts: Facts, names: set[str]) -> None:
        """A name in a template, a setting or the branch's own docs is in use."""
        read = {file.path for file in added_code(facts)}
        changed = {change.path for change in facts.branch.changes}
        for path, text in facts.mentions.lines_with(names):
            language = language_of(path)
            if path in read or (language and text.lstrip().startswith(language.comment_marks)):
                continue
            for name in names.intersection(WORD.findall(text)):
                if not self._may_mean_it(name, text):
                    continue
                self._eclipsed.difference_update(self._by_name[name])
                if path in changed:
                    self._users(is_test(path)).add(name)
                elif language or role_of(path) is not Reason.DOCS:
                    self._old_mentions[name].add(path)
        for name in names:
            paths = self._old_mentions[name]
            if paths and not self._has_a_namesake(name, paths, facts):
                self._users(all(map(is_test, paths))).add(name)

    def _may_mean_it(self, name: str, text: str) -> bool:
        """A method is called, quoted or taken from its object. A bare word is something else."""
        namesakes = self._by_name[name][:_MOST_NAMESAKES]
        if all(one.may_override and one.statement.is_compound for one in namesakes):
            return bool(re.search(rf"[.:#'\"`]{name}\b|\b{name}[(),:.\]]|{name} *(}}|$)", text))
        return True

    def _has_a_namesake(self, name: str, paths: set[str], facts: Facts) -> bool:
        """Whether old mentions of the name mean an older definition, which is still there."""
        if name in self.replaced or len(paths) > _MOST_FILES_PARSED:
            return False
        for new in self._by_name[name]:
            if new.may_override or (new.file.path in paths and not new.is_member):
                return False
        for path in paths:
            language = language_of(path)
            if language:
                lines = split_lines(facts.mentions.base_text(path) or b"")
                for binding in Outline(language, lines, ()).names.bindings:
                    if binding.name == name and binding.role is Role.DEFINITION:
                        return True
        return False

    def _sort_out(self) -> None:
        by_program = self._reached(self._by_program)
        by_either = self._reached(self._by_program | self._by_tests)
        self.unused: list[Definition] = []
        self.only_tested: list[Definition] = []
        for one in self._parents:
            if one not in by_either:
                self.unused.append(one)
            elif one not in by_program and not one.file.is_test(one.lines.start):
                self.only_tested.append(one)

    def _reached(self, names: set[str]) -> set[Definition]:
        """A member counts once its name is used and its class is reached."""
        used = set(names)
        reached: set[Definition] = set()
        pending = [one for name in used for one in self._by_name[name]]
        while pending:
            one = pending.pop()
            parent = self._parents[one]
            if one in reached or one.name not in used or (parent and parent not in reached):
                continue
            if one in self._eclipsed:
                continue
            reached.add(one)
            pending += self._members[one]
            for name in self._names_in[one] - used:
                used.add(name)
                pending += self._by_name[name]
        return reached


def _deleted_words(facts: Facts) -> set[str]:
    words = set()
    for change in facts.branch.changes:
        for hunk in change.hunks:
            text = b"".join(change.old_lines[hunk.old.start : hunk.old.stop])
            words.update(WORD.findall(text.decode(errors="replace")))
    return words


def _home(file: AddedCode) -> str:
    """The file or folder within which a bare name means the same."""
    if file.outline.language.shares_names_in_a_folder:
        return posixpath.dirname(file.path)
    return file.path


def _is_an_index(file: AddedCode) -> bool:
    stem = posixpath.splitext(posixpath.basename(file.path))[0]
    return stem in file.outline.language.index_files


_BY_FACTS: WeakKeyDictionary[Facts, Usage] = WeakKeyDictionary()


def usage_in(facts: Facts) -> Usage:
    if facts not in _BY_FACTS:
        _BY_FACTS[facts] = Usage(facts)
    return _BY_FACTS[facts]
