"""New names that nothing uses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

from git_trim.change.model import CutFile, Piece
from git_trim.languages.languages import Role, language_of
from git_trim.languages.names import WORD, Use
from git_trim.result import Reason
from git_trim.rules.definitions import Definition, Reach, find_definitions
from git_trim.rules.marks import Suspicion, Suspicions
from git_trim.rules.mentions import Mentions
from git_trim.trajectory.model import Step

_READS_ALL_LOCALS = re.compile(r"\b(locals|vars)\(\)|(?<![\w.])(eval|exec)\(|_getframe")
# A scratch script may yet be needed, and a line whose layout is undone still has its names.
_STILL_USERS = (Reason.SCRATCH, Reason.COSMETIC)
_SAY_NOTHING_OF_PURPOSE = frozenset(
    {"helper", "util", "unused", "old", "new", "fix", "try", "debug"}
)


class DeadFinder:
    """Starts by taking every plain definition for dead, then revives those that live code names.

    So a helper that only a debug print or another dead helper calls is dead too.
    """

    def __init__(
        self, files: Sequence[CutFile], mentions: Mentions, steps: Sequence[Step], going: Suspicions
    ) -> None:
        self._files = files
        self._mentions = mentions
        self._steps = steps
        self._going = going
        self._words: dict[CutFile, dict[str, list[int]]] = {}
        self._told = set(WORD.findall("\n".join(step.message for step in steps)))

    def find(self, excluded: Collection[Piece]) -> Suspicions:
        candidates = [
            definition
            for file in self._files
            for definition in find_definitions(file)
            if definition.piece not in excluded and not self._is_announced(definition)
        ]
        dead = self._unused(candidates)
        dead = self._unused(self._unnamed_elsewhere(dead))
        # What only a public definition uses is no surer to be dead than that definition.
        surely = {d.piece for d in self._unused([d for d in dead if d.reach is not Reach.PUBLIC])}
        found: Suspicions = {}
        for definition in sorted(dead, key=lambda d: (d.piece in surely, -len(d.extent))):
            names = ", ".join(f"`{name}`" for name in sorted(definition.names))
            suspicion = Suspicion(
                Reason.DEAD,
                f"Nothing uses {names}." if names else "Has no effect.",
                needs_sight=definition.piece not in surely,
                could_be_the_point=definition.role is Role.IMPORT
                and definition.reach != Reach.FILE,
            )
            for piece in definition.extent:
                if piece not in found or found[piece].needs_sight > suspicion.needs_sight:
                    found[piece] = suspicion
        return found

    def _is_announced(self, definition: Definition) -> bool:
        if definition.reach is Reach.FUNCTION or definition.role is Role.IMPORT:
            return False
        if not self._told.isdisjoint(definition.names):
            return True
        step = definition.piece.step
        if definition.reach is not Reach.PUBLIC or step is None:
            return False
        # "Add parsing of durations" announces `parse_duration`, and "feat:" whatever it adds.
        message = self._steps[step].message.lower()
        words = map(str.lower, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", min(definition.names)))
        telling = [word[:4] for word in words if word not in _SAY_NOTHING_OF_PURPOSE]
        said = {word[:4] for word in WORD.findall(message)}
        adds = re.search(r"\b(add|implement|introduc|expos|support|provid|new\b)", message)
        is_described = bool(telling) and (any if adds else all)(word in said for word in telling)
        return is_described or (message.startswith("feat") and self._is_all_of_its_step(definition))

    def _is_all_of_its_step(self, definition: Definition) -> bool:
        """Whether the step only adds definitions to the file, so that they are its point."""
        piece = definition.piece
        code = (p for p in piece.file.pieces if p.step == piece.step and p.added_code)
        return all(p.inserted and (p.enclosing or p.inserted.parent is None) for p in code)

    def _unused(self, candidates: list[Definition]) -> list[Definition]:
        """The largest subset that nothing outside it names, within the changed files."""
        holders: dict[Piece, set[Piece]] = {}
        for definition in candidates:
            for piece in definition.extent:
                holders.setdefault(piece, set()).add(definition.piece)
        alive: set[Piece] = set()
        watchers: dict[Piece, list[Piece]] = {}
        pending = []
        for definition in candidates:
            for user in self._users(definition):
                if user in self._going and self._going[user].reason not in _STILL_USERS:
                    continue
                if user is None or user not in holders:
                    pending.append(definition.piece)
                    break
                watchers.setdefault(user, []).append(definition.piece)
        extents = {definition.piece: definition.extent for definition in candidates}
        while pending:
            if (revived := pending.pop()) not in alive:
                alive.add(revived)
                for piece in extents[revived]:
                    if holders[piece] <= alive:
                        pending += watchers.get(piece, ())
        return [definition for definition in candidates if definition.piece not in alive]

    def _users(self, definition: Definition) -> list[Piece | None]:
        """The pieces that name the definition; None for a line that the change leaves alone."""
        file = definition.piece.file
        assert file.new
        names = file.new.names
        uses = [use for name in definition.names for use in names.uses.get(name, ())]
        if definition.reach is Reach.FUNCTION:
            function = names.functions[definition.line] or range(0)
            if definition.role is Role.DEFINITION or definition.line == function.start:
                function = range(len(file.new.text))  # A nested function, seen from outside.
            else:
                text = file.new.text
                uses += [Use(n, False) for n in function if _READS_ALL_LOCALS.search(text[n])]
            return [file.adders.get(u.line) for u in uses if u.line in function and not u.is_member]
        if definition.role is Role.IMPORT:
            # One in a class's body becomes a member of the class.
            in_a_class = any(b.owner for b in names.bindings if b.line == definition.line)
            return [file.adders.get(use.line) for use in uses if in_a_class or not use.is_member]
        return [
            other.adders.get(line)
            for other in ([file] if definition.reach is Reach.FILE else self._files)
            for name in definition.names
            for line in self._words_in(other).get(name.lstrip("#"), ())
        ]

    def _words_in(self, file: CutFile) -> dict[str, list[int]]:
        """Where each word stands, strings included. New comments are no sign of use."""
        if file not in self._words:
            words = self._words[file] = {}
            for line, text in enumerate(file.change.new_lines):
                if not (file.new and line in file.new.comments and line in file.adders):
                    for word in WORD.findall(text.decode(errors="replace")):
                        words.setdefault(word, []).append(line)
        return self._words[file]

    def _unnamed_elsewhere(self, dead: list[Definition]) -> list[Definition]:
        """Drop those that the rest of the repository names, or could reach by a built-up name."""
        visible = [d for d in dead if d.reach in (Reach.PROJECT, Reach.PUBLIC)]
        names = {name for definition in visible for name in definition.names}
        prefixes = {prefix for name in names for prefix in _prefixes(name)}
        quoted = {quote + prefix for prefix in prefixes for quote in "'\"`"}
        changed = {file.change.path for file in self._files}
        named, built, imported = set(), set(), []
        for path, line in self._mentions.lines_with(names | quoted):
            words = names.intersection(WORD.findall(line))
            if path not in changed:
                named |= words
            if language_of(path) or not path:
                built.update(re.findall(r"['\"`](\w+_)(?:['\"] *\+|%s|\$?{)", line))
                imported += [(path, line)] if words else []

        def is_named(definition: Definition) -> bool:
            if definition.role is Role.IMPORT:
                return self._is_reexported_or_acts(definition, imported)
            return any(
                name in named or built.intersection(_prefixes(name)) for name in definition.names
            )

        kept_alive = {definition.piece for definition in visible if is_named(definition)}
        return [definition for definition in dead if definition.piece not in kept_alive]

    def _is_reexported_or_acts(self, definition: Definition, lines: list[tuple[str, str]]) -> bool:
        path = definition.piece.path
        module = re.escape(posixpath.splitext(posixpath.basename(path))[0])
        for name in definition.names:
            through_it = re.compile(rf"\b{module}(\.{name}\b| import .*\b{name}\b)")
            if any(not other or through_it.search(line) for other, line in lines if other != path):
                return True
            # Importing one of the project's modules may be what registers its handlers.
            assert definition.piece.file.new
            statement = definition.piece.file.new.text[definition.line]
            endings = (f"/{name}.py", f"/{name}/__init__.py")
            paths = (*self._mentions.base_paths, *(file.change.path for file in self._files))
            if re.match(rf"\s*import {name}\.", statement):
                return True
            if any(f"/{other}".endswith(endings) for other in paths):
                return True
        return False


def _prefixes(name: str) -> list[str]:
    """`visit_` for `visit_Name`: what a dispatcher would hold as a string."""
    return [name[: m.end()] for m in re.finditer(r"(?<=[^_]{2})_(?=.)", name)]
