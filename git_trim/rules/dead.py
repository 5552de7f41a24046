"""New names that nothing uses.

It is sure only in a closed world: the name is private or local, making it has no effect, and
the word stands nowhere else that could reach it. All new definitions are first taken for dead,
and those that live code names are revived. So a helper that only a debug print calls is dead.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from pathlib import PurePosixPath

from git_trim.change.model import CutFile, Piece
from git_trim.languages import language_of
from git_trim.languages.base import WORD
from git_trim.result import Reason, Strength
from git_trim.roles import has_a_tests_name, is_in_a_test_folder, is_test_data
from git_trim.rules.applying import PROTECTED, doubt_about, is_kept
from git_trim.rules.definitions import (
    Definition,
    Reach,
    authors_doubt,
    lookup_doubt,
    new_definitions,
    new_imports,
)
from git_trim.rules.facts import Facts, lines_in
from git_trim.rules.patterns import patterns_of
from git_trim.rules.protection import A_TEST
from git_trim.rules.rule import Example, Hit, Rule, Twin

_MAY_TAKE = (Reason.TEST,)
_MOST_BINDINGS = 8


def find_dead_code(facts: Facts) -> Iterator[Hit]:
    going = {piece for piece in facts.sure if not piece.deleted}
    could_go = going | {p for p, found in facts.suggested.items() if found.reason is Reason.DEBUG}
    candidates = []
    for file in facts.files:
        if file.new and file.adders and not is_test_data(file.change.path):
            candidates += _candidates(facts, file)
    unused = _unused(candidates, could_go, lambda definition: definition.users)
    unused = [definition for definition in unused if not facts.has_moved(definition.pieces[0])]
    unused = _unnamed_elsewhere(facts, unused)
    unused = _unused(unused, could_go, lambda definition: definition.users)
    for definition in unused:
        definition.doubt = definition.doubt or _doubt(facts, definition)
    safe = [definition for definition in unused if not definition.doubt]
    sure = set(_unused(safe, going, lambda definition: definition.users | definition.mentioners))
    # A function comes before its own locals, so that it goes as one finding.
    for definition in sorted(unused, key=lambda definition: -len(definition.pieces)):
        names = ", ".join(f"`{name}`" for name in definition.names)
        why = f"Nothing uses {names}."
        if definition in sure:
            yield Hit([*definition.pieces, *_emptied_list(definition, facts)], why, is_inert=True)
        elif definition.doubt == PROTECTED:
            yield Hit(definition.pieces, why, PROTECTED, rank=0.7)
        elif definition.doubt:
            yield Hit(definition.pieces, why, definition.doubt)
        elif definition.users - going:
            yield Hit(definition.pieces, why, "That is, nothing but code that is suggested too.")
        else:
            yield Hit(definition.pieces, why, "But the word stands elsewhere in the file.")


def _emptied_list(definition: Definition, facts: Facts) -> list[Piece]:
    """The brackets of a new list of imports, if this is the last one in it."""
    own = definition.pieces[0]
    outer = own.outer
    if not (definition.is_import and outer and outer.inserted):
        return []
    if not (outer.is_import or facts.is_a("import-list", own.file, outer.inserted.node)):
        return []
    others = set(definition.file.pieces_within(outer.inserted)) - {own, outer}
    return [outer] if all(piece in facts.sure for piece in others) else []


def _candidates(facts: Facts, file: CutFile) -> list[Definition]:
    found = [*new_imports(facts, file), *new_definitions(facts, file)]
    found = [one for one in found if not any(is_kept(piece, facts) for piece in one.pieces)]
    # With a name that is bound again and again, each binding would be a user of every other.
    bindings = Counter((one.names[0], one.scope) for one in found)
    found = [one for one in found if bindings[one.names[0], one.scope] <= _MOST_BINDINGS]
    if not found:
        return []
    words = _lines_by_word(file)
    for definition in found:
        _find_users(definition, words)
        if definition.is_import and definition.users:
            definition.doubt = ""  # If all its users are slop, then it was added for them.
        if facts.is_a("checked-import", file, definition.node):
            definition.mentioners.clear()  # It has to go with its last use.
    return [one for one in found if one.users or not _has_unseen_users(facts, one)]


def _has_unseen_users(facts: Facts, definition: Definition) -> bool:
    """An import that the compiler would refuse if it had none, or one that a package offers."""
    file = definition.file
    if not definition.is_import:
        return False
    if definition.doubt and _stands_for_its_folder(file):
        return True
    return facts.is_a("checked-import", file, definition.node)


def _lines_by_word(file: CutFile) -> dict[str, list[int]]:
    assert file.new
    words: dict[str, list[int]] = {}
    for line, text in enumerate(file.new.text):
        for word in set(WORD.findall(text)):
            words.setdefault(word, []).append(line)
    return words


def _find_users(definition: Definition, words: dict[str, list[int]]) -> None:
    file = definition.file
    assert file.new
    own = {line for piece in definition.pieces for line in piece.added}
    for name in definition.names:
        lines = set(lines_in(words.get(name.lstrip("#"), []), definition.scope)) - own
        if definition.is_import:
            uses = {use.line for use in file.new.names.uses.get(name, ()) if not use.is_member}
            if name[0].isupper():  # No word of prose, so a comment has it for a tool to read.
                uses |= lines
        else:
            uses = {line for line in lines if line not in file.new.comments}
        definition.users.update(map(file.adders.get, uses - own))
        definition.mentioners.update(map(file.adders.get, lines - uses))


def _unused(
    candidates: Sequence[Definition],
    going: Set[Piece],
    users_of: Callable[[Definition], Set[Piece | None]],
) -> list[Definition]:
    """The largest part of `candidates` that only itself and the pieces in `going` name."""
    holders: dict[Piece | None, int] = {}  # How many definitions that may be dead hold the piece.
    for definition in candidates:
        for piece in definition.pieces:
            holders[piece] = holders.get(piece, 0) + 1
    named_by: dict[Piece | None, list[Definition]] = {}
    pending = []
    for definition in candidates:
        users = users_of(definition) - going
        if not all(user in holders for user in users):
            pending.append(definition)
        for user in users:
            named_by.setdefault(user, []).append(definition)
    alive = set()
    while pending:
        definition = pending.pop()
        if definition in alive:
            continue
        alive.add(definition)
        for piece in definition.pieces:
            holders[piece] -= 1
            if not holders[piece]:
                pending += named_by.get(piece, ())
    return [definition for definition in candidates if definition not in alive]


def _doubt(facts: Facts, definition: Definition) -> str:
    if definition.pieces[0] in facts.protected and not _is_in_a_new_test(facts, definition):
        return PROTECTED
    is_shared = definition.reach is Reach.IMPORTERS
    if is_shared and not definition.users and _passes_names_on(definition.file):
        return "But others may import it from here."
    if definition.reach is Reach.PROJECT and _is_searched_from_outside(facts, definition.file):
        return "But another file looks names up in this one."
    return (
        doubt_about(definition.pieces, _MAY_TAKE, facts)
        or lookup_doubt(facts, definition)
        or authors_doubt(facts, definition)
    )


def _is_searched_from_outside(facts: Facts, file: CutFile) -> bool:
    assert file.new
    language = file.new.language
    metadata = patterns_of(language.name).get("looks-up-names", {}).get("metadata", {})
    module = language.module_name(file.change.path)
    calls = [call.format(module) for call in metadata.get("from-outside", ())]
    return any(facts.mentions.lines_with(calls))


def _passes_names_on(file: CutFile) -> bool:
    """A package's own file does, and so may one that has no function or class."""
    assert file.new
    return _stands_for_its_folder(file) or not any(file.new.scopes.titles)


def _stands_for_its_folder(file: CutFile) -> bool:
    assert file.new
    return PurePosixPath(file.change.path).stem in file.new.language.index_files


def _is_in_a_new_test(facts: Facts, definition: Definition) -> bool:
    """An import or a helper. A test's own variables may show what it is about."""
    path = definition.file.change.path
    if facts.protected[definition.pieces[0]] is not A_TEST or definition.reach is Reach.FUNCTION:
        return False
    # Other files in a folder of tests may be what the tests read.
    return has_a_tests_name(path) or not is_in_a_test_folder(path)


def _unnamed_elsewhere(facts: Facts, unused: list[Definition]) -> list[Definition]:
    private = [one for one in unused if one.reach in (Reach.FOLDER, Reach.PROJECT)]
    shared = [one for one in unused if one.reach is Reach.IMPORTERS]
    named = {*_named_in_other_files(facts, private), *_imported_from_here(facts, shared)}
    return [definition for definition in unused if definition not in named]


def _named_in_other_files(facts: Facts, definitions: list[Definition]) -> Iterator[Definition]:
    names = {definition.names[0] for definition in definitions}
    starts = {quote + start for name in names for start in _starts(name) for quote in "'\"`"}
    starts |= {end + quote for name in names for end in _ends(name) for quote in "'\"`"}
    paths_by_word: dict[str, set[str]] = {}
    built = set()
    for path, line in facts.mentions.lines_with(names | starts):
        for word in names.intersection(WORD.findall(line)):
            paths_by_word.setdefault(word, set()).add(path)
        built.update(re.findall(r"['\"`](\w+_)(?=['\"%{$])", line))
        built.update(re.findall(r"(?:}|%s|\+ ?['\"])(_\w+)(?=['\"`])", line))
    for definition in definitions:
        name, path = definition.names[0], definition.file.change.path
        others = paths_by_word.get(name, set()) - {path}
        if definition.reach is Reach.FOLDER:
            others = {one for one in others if posixpath.dirname(one) == posixpath.dirname(path)}
        if others or not built.isdisjoint([*_starts(name), *_ends(name)]):
            yield definition


def _starts(name: str) -> list[str]:
    """`_on_` for `_on_stop`: what a dispatcher that builds the name would hold as a string."""
    return [name[: match.end()] for match in re.finditer(r"(?<=[^_]{2})_(?=.)", name)]


def _ends(name: str) -> list[str]:
    """The same for `_action` in `_stop_action`."""
    return [name[match.start() :] for match in re.finditer(r"(?<=[^_])_(?=[^_]{2})", name)]


def _imported_from_here(facts: Facts, imports: list[Definition]) -> Iterator[Definition]:
    """Those whose name another file may be taking from the file that imports it."""
    handles = {definition: _handles(definition.file) for definition in imports}
    paths = facts.mentions.files_with({word for words in handles.values() for word in words})
    texts = {path: facts.mentions.text(path) for path in paths if language_of(path)}
    for definition in imports:
        own = definition.file.change.path
        for path, text in texts.items():
            if path != own and _takes_a_name(text, definition, handles[definition]):
                yield definition
                break


def _handles(file: CutFile) -> list[str]:
    """The words by which another file would refer to this one."""
    assert file.new
    language = file.new.language
    metadata = patterns_of(language.name)[Reach.IMPORTERS.value].get("metadata", {})
    return [language.module_name(file.change.path), *metadata.get("through", ())]


def _takes_a_name(text: str, definition: Definition, handles: list[str]) -> bool:
    if not any(handle in text for handle in handles):
        return False
    source = set(WORD.findall(definition.node.text())[:2])
    for name in definition.names:
        if name not in text:
            continue
        lines = [line for line in text.splitlines() if name in line]
        if any(f"{handles[0]}.{name}" in line for line in lines):
            return True
        bare = re.compile(rf"(?<![\w.]){re.escape(name)}\b")
        lines = [line for line in lines if bare.search(line)]
        has_its_own = any(source.issubset(WORD.findall(line)) for line in lines)
        if lines and not has_its_own:
            return True
    return False


DEAD = Rule(
    "dead",
    Strength.SURE,
    "A new import, local or private name that nothing uses.",
    find_dead_code,
    [
        Example(
            {
                "cart.py": """
                .def total(items):
                -    return sum(items[1:])
                +    return sum(items)
                !def _halve(price):
                !    return price / 2
                """
            },
            message="Count the first item",
            kept_if=[
                Twin("Its name is public", "_halve", "halve"),
                Twin("A string has its name", "sum(items)", "call('_halve')"),
                Twin(
                    "A name is built from its start",
                    "_halve(price):",
                    "_on_half(p):\n+f('_on_' + x)",
                ),
                Twin("Names are looked up", "sum(items)", "globals()[items]"),
                Twin("It is decorated", "!def", "+@route\n+def"),
                Twin("A default has an effect", "(price):", "(price=load()):"),
                Twin("The message describes it", "first item", "first item; allow halved prices"),
                Twin("It is all of its commit", "-    return sum(items[1:])\n+", "."),
            ],
        )
    ],
    Reason.DEAD,
    rank=0.45,
    yields_to_the_author=True,
    may_take=_MAY_TAKE,
)
