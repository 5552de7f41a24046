"""What git trim must know of a language to cut its files.

Most of it is node kinds, as the language's tree-sitter grammar calls them. The defaults suit a
language with braces; a subclass states what differs.
"""

from __future__ import annotations

import posixpath
import re
from enum import Enum, auto
from typing import TYPE_CHECKING

from git_trim.languages.nodes import find, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from git_trim.languages.names import Names

WORD = re.compile(r"[^\W\d]\w*")


class Role(Enum):
    """What a name is bound as."""

    IMPORT = auto()
    VARIABLE = auto()
    DEFINITION = auto()
    PARAMETER = auto()  # Also loop and handler variables: none can go by itself.
    FIELD = auto()  # Of a struct or an interface, or a variant of an enum.


#: By node kind: the field that holds the bound names ("" for the whole node), and their role.
Binders = dict[str, tuple[str, Role]]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def binders(
    imports: str = "",
    variables: str = "",
    definitions: str = "",
    parameters: str = "",
    fields: str = "",
) -> Binders:
    """Each argument lists the nodes that bind such names, as `kind` or `kind.field`."""
    table = {}
    by_role = (imports, variables, definitions, parameters, fields)
    for role, entries in zip(Role, by_role, strict=True):
        for entry in entries.split():
            kind, _, field = entry.partition(".")
            table[kind] = (field, role)
    return table


class Language:
    name: str  # As ast-grep calls it, and the stem of its rule files.
    extensions: frozenset[str]

    comments = words("comment")
    comment_marks: tuple[str, ...] = ("//", "/*")

    #: Kinds whose children are statements.
    blocks: frozenset[str]
    #: Blocks that start at their first statement, so that their parent's first line opens them.
    bare_blocks = words("")
    #: Kinds such as `else` that are statements of their own, though no block holds them.
    clauses = words("")
    #: Kinds that belong to the statement after them.
    attributes = words("")
    #: Kinds that belong to the statement before them.
    heredocs = words("")
    #: Statements that can be taken from around their body.
    ifs = words("if_statement")
    tries = words("try_statement")
    #: Clauses whose body runs only after an error, so that it goes with its `try`.
    handlers = words("catch_clause")
    #: Kinds that can each go from their parent, though no comma sets them apart.
    entries = words("")
    #: Kinds all of whose children are such entries.
    lists = words("")
    #: Statements that only list names of other files.
    imports = words("")
    #: Kinds whose inner lines are text, which indentation would change.
    strings = words("string_literal")
    jumps = words("return throw break continue goto")

    identifiers = words("identifier")
    #: Identifiers that name a member, never a local.
    members = words("")
    member_marks: tuple[str, ...] = (".",)
    #: Arguments that may have a keyword, and the field that holds it.
    keywords = words("")
    keyword_field = "name"
    functions: frozenset[str]
    classes = words("")
    parameter_lists = words("parameter_list")
    argument_lists = words("argument_list")
    #: The names of a first parameter that callers do not pass, and of constructors.
    receivers = words("")
    constructors = words("")
    binders: Binders
    #: The fields that lead from a pattern or declarator to its name, in the order to try them.
    name_fields: tuple[str, ...] = ("alias", "declarator", "name", "pattern", "left", "list")
    #: Targets of an assignment that bind no name.
    not_patterns = words("")
    #: Kinds of text in which a name counts as used, and how it stands there.
    texts_with_names = words("")
    name_in_text = WORD

    #: Whether assigning is what makes a local, so that it may be missing on another branch.
    assignment_declares = False
    unused_locals_fail = False
    #: Whether a method reaches the members of its class by their bare names.
    has_implicit_this = False
    #: Whether a file sees other files' names with no import that names the file.
    shares_names = False
    #: Whether it sees those of its own folder.
    shares_names_in_a_folder = False
    #: Stems of the files that stand for their folder.
    index_files = words("")
    #: Methods that must agree with each other.
    contracts: tuple[frozenset[str], ...] = ()

    @property
    def family(self) -> str:
        """The same for languages whose files can use each other's names."""
        return self.name

    def is_jump(self, line: str) -> bool:
        first_word = WORD.match(line.lstrip())
        return first_word is not None and first_word[0] in self.jumps

    def is_docstring(self, statement: SgNode) -> bool:
        return False

    def is_import(self, statement: SgNode) -> bool:
        return statement.kind() in self.imports

    def marks_a_test(self, attribute: str) -> bool:
        """Whether a line above a statement makes it a test, in a file that is not one."""
        return False

    def name_of(self, definition: SgNode) -> str:
        """The name of a function or class. Empty if it has none."""
        for field in self.name_fields:
            inner = definition.field(field)
            if inner:
                names = self.bound_names(inner)
                return names[0].text() if names else ""
        return ""

    def bound_names(self, pattern: SgNode) -> list[SgNode]:
        """The identifiers that a pattern or declarator binds."""
        kind = pattern.kind()
        if kind in self.identifiers:
            return [pattern]
        if kind in self.not_patterns:
            return []
        for field in self.name_fields:
            inner = pattern.field(field)
            if inner:
                return self.bound_names(inner)
        its_type = pattern.field("type")
        names = []
        for child in pattern.named_children():
            if not its_type or child.range().start.index != its_type.range().start.index:
                names += self.bound_names(child)
        return names

    def parameters(self, function: SgNode) -> list[SgNode]:
        node: SgNode | None = function
        while node:
            lists = [each for each in node.children() if each.kind() in self.parameter_lists]
            if lists:
                return (node.field("parameters") or lists[0]).named_children()
            node = node.field("declarator")
        return []

    def keyword_of(self, argument: SgNode) -> SgNode | None:
        return argument.field(self.keyword_field) if argument.kind() in self.keywords else None

    def imported_names(self, node: SgNode) -> list[SgNode]:
        if "*" in node.text():
            return []
        return self.bound_names(node)

    def imported_as(self, node: SgNode) -> str:
        """The name that the file uses for one of `imported_names`."""
        return node.text()

    def own_member(self, target: SgNode) -> SgNode | None:
        """The `x` of an assignment to `self.x`, where that is how a member is made."""
        return None

    def outer_names(self, root: SgNode) -> list[SgNode]:
        """The names that a function declares to be another scope's."""
        return []

    def amend(self, names: Names) -> None:
        """Correct what was read from a file's syntax alone."""

    def module_name(self, path: str) -> str:
        """The word by which other files refer to this one."""
        folder, stem = posixpath.split(posixpath.splitext(path)[0])
        if stem in self.index_files:
            return posixpath.basename(folder)
        return stem

    def is_reexport(self, path: str, binder: SgNode) -> bool:
        """Whether an import is there for other files' sake."""
        return False

    def blank_lines_between(self, above: str, below: str, blank_lines: int) -> int:
        """How many of `blank_lines` the usual formatter leaves between two lines."""
        return blank_lines

    def syntax_errors(self, data: bytes) -> int:
        """A count to compare with another version's: macros and new syntax confuse any parser."""
        root = parse(self.name, data)
        # Tree-sitter supplies a missing token without calling it an error, but it has no text.
        missing = [node for node in root.find_all(regex="^$") if node.kind() not in self.blocks]
        return len(find(root, ["ERROR"])) + len(missing)

    def shape(self, data: bytes) -> object:
        """Equal for two versions that differ only in layout, comments, quotes and last commas."""
        tokens = []
        pending = [parse(self.name, data)]
        while pending:
            node = pending.pop()
            kind = node.kind()
            if kind in self.comments:
                continue
            # Some grammars give a literal's text no node of its own.
            if node.is_leaf() or kind.endswith("literal"):
                tokens.append((kind, node.text()))
            else:
                tokens.append((kind, ""))
            pending += self.meaningful_children(node)
        return tokens

    def meaningful_children(self, node: SgNode) -> list[SgNode]:
        """Without the comma that formatters put after the last item of a wrapped list."""
        children = node.children()
        if len(children) < 4 or node.kind() == "ERROR":
            return children
        item, comma, bracket = children[-3:]
        if item.is_named() and comma.kind() == "," and not bracket.is_named():
            children.pop(-2)
        return children
