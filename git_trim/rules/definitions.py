"""The new definitions and imports of a file, and who could be using their names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from git_trim.change.model import CutFile, Piece
from git_trim.languages.base import WORD
from git_trim.languages.nodes import line_range
from git_trim.rules.comments import (
    comment_above,
    is_explained_to_a_tool,
    is_marked_as_temporary,
    trailing_comment,
)
from git_trim.rules.facts import Facts, lines_in
from git_trim.rules.messages import speaks_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NAMES_A_USER = re.compile(r"(?i)\b((called|used|invoked|read) (by|from|via)|kept|do not remove)\b")
_GROUNDWORK = re.compile(
    r"(?i)\b(helper|routine|utilit|ground|stub|placeholder|scaffold|prepar|prerequisite|follow-?up|"
    r"upcoming|future|later|not yet|next (commit|patch|change|step|pr)|will (be )?(use|need|call))"
)
_SPEAKS_OF_IMPORTS = re.compile(r"(?i)\b(import|includ|header|(re-?)?export|expos)")
_MAY_ACT = "But making it, or holding its value, may be the point."
_MAY_BE_REACHED = "But making it may have an effect, or outside code may call it."


class Reach(Enum):
    """Where a name can be used from. The value is the pattern that finds such definitions."""

    FUNCTION = "local-definition"
    FILE = "file-definition"
    FOLDER = "folder-definition"
    PROJECT = "private-definition"
    IMPORTERS = "shared-import"


@dataclass(eq=False)
class Definition:
    file: CutFile
    node: SgNode
    names: list[str]
    pieces: list[Piece]  # With its body, its comments and its upkeep.
    reach: Reach
    scope: range  # The lines of its file that can use it.
    is_import: bool = False
    doubt: str = ""
    #: The pieces whose code names it. None stands for a line that the change leaves alone.
    users: set[Piece | None] = field(default_factory=set)
    #: The same for what may be no use: a comment, or a member of the same name.
    mentioners: set[Piece | None] = field(default_factory=set)


def new_definitions(facts: Facts, file: CutFile) -> Iterator[Definition]:
    assert file.new
    upkeep = _new_upkeep(facts, file)
    for reach in (Reach.FUNCTION, Reach.FILE, Reach.FOLDER, Reach.PROJECT):
        for node in facts.matches(file, reach.value):
            pieces = facts.new_statement(file, node)
            if not pieces or is_explained_to_a_tool(pieces[0]):
                continue
            name = node["NAME"].text()
            scope = range(len(file.new.text))
            if reach is Reach.FUNCTION:
                scope = _function_around(file, node)
                for line in lines_in(upkeep.get(name, []), scope):
                    pieces.append(file.adders[line])
            definition = Definition(file, node, [name], facts.with_comments(pieces), reach, scope)
            if not facts.is_a("harmless-definition", file, node):
                definition.doubt = _MAY_ACT if reach is Reach.FUNCTION else _MAY_BE_REACHED
            yield definition


def _function_around(file: CutFile, node: SgNode) -> range:
    assert file.new
    lines = line_range(node)
    function = file.new.scopes.functions[lines.start]
    if function is None or function.start >= lines.start:  # It is a function itself.
        return range(len(file.new.text))
    return function


def _new_upkeep(facts: Facts, file: CutFile) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for node in facts.matches(file, "upkeep"):
        if facts.new_statement(file, node):
            lines.setdefault(node["NAME"].text(), []).append(node.range().start.line)
    return lines


def new_imports(facts: Facts, file: CutFile) -> Iterator[Definition]:
    """One for each piece that adds names to the imports, and does nothing else."""
    assert file.new
    statements = [
        node
        for node in facts.matches(file, "named-import")
        if any(line in file.adders for line in line_range(node))
    ]
    if not statements:
        return
    for node in statements:
        for piece in facts.pieces_at(file, line_range(node)):
            names = _added_names(facts, piece, node)
            if not names or trailing_comment(piece) or is_explained_to_a_tool(piece):
                continue
            reach = Reach.IMPORTERS if facts.is_a("shared-import", file, node) else Reach.FILE
            scope = range(len(file.new.text))
            definition = Definition(file, node, names, [piece], reach, scope, is_import=True)
            if not facts.is_a("harmless-import", file, node):
                definition.doubt = "But loading it may have an effect."
            yield definition


def _added_names(facts: Facts, piece: Piece, node: SgNode) -> list[str]:
    file = piece.file
    assert file.old and file.new
    lines = line_range(node)
    if (
        not piece.added_code
        or piece.added_code[0] < lines.start
        or piece.added_code[-1] >= lines.stop
    ):
        return []
    if piece.inserted and not facts.new_statement(file, node):
        if not facts.is_a("import-list", file, piece.inserted.node):
            return []  # Other code shares its line.
    before = set(WORD.findall(file.old.source(piece.deleted_code)))
    if not before.issubset(WORD.findall(node.text())):
        return []
    bindings = [one for line in piece.added_code for one in file.new.names.by_line.get(line, ())]
    return [binding.name for binding in bindings if binding.name not in before]


def authors_doubt(facts: Facts, definition: Definition) -> str:
    """Whether a comment, or the message of its commit, may be saying why it is there."""
    if _has_a_reason(definition):
        return "But its comment may say why it is there."
    purpose = facts.purpose_of(definition.pieces[0])
    names = definition.names
    if definition.is_import:
        is_described = bool(_SPEAKS_OF_IMPORTS.search(purpose)) and not definition.users
    elif definition.reach is Reach.FUNCTION:
        is_described = not set(names).isdisjoint(WORD.findall(purpose)) and len(names[0]) > 3
    else:
        if definition.file.change.old is None:
            names = [*names, definition.file.change.path.rpartition("/")[2]]
        is_described = speaks_of(purpose, names) or bool(_GROUNDWORK.search(purpose))
        is_described = is_described or facts.may_be_a_purpose(definition.pieces[0])
    return "But its commit's message may describe it." if is_described else ""


def _has_a_reason(definition: Definition) -> bool:
    """A function's comment mostly says what it does, and a single line's what it is for."""
    piece = definition.pieces[0]
    comment = comment_above(piece) + trailing_comment(piece)
    if definition.users or is_marked_as_temporary(comment):
        return False
    if len(line_range(definition.node)) == 1:
        return bool(comment)
    return bool(_NAMES_A_USER.search(comment + definition.node.text()))


def lookup_doubt(facts: Facts, definition: Definition) -> str:
    """Whether code nearby looks names up while it runs."""
    if definition.reach is Reach.FUNCTION:
        lookups = facts.lines_of(definition.file, "looks-up-locals")
    elif definition.reach is Reach.PROJECT and definition.node.range().start.column > 0:
        lookups = facts.lines_of(definition.file, "looks-up-members")
    else:
        lookups = facts.lines_of(definition.file, "looks-up-names")
    adders = definition.file.adders
    for line in lines_in(lookups, definition.scope):
        if adders.get(line) not in facts.sure:
            return "But code nearby can use names without spelling them."
    return ""
