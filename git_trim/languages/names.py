"""Where one version of a file binds names, and where it uses them.

This reads syntax alone and knows no types, so two members of one name are taken for one.
"""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING, NamedTuple

from git_trim.languages.base import Language, Role
from git_trim.languages.nodes import find, line_range

if TYPE_CHECKING:
    from ast_grep_py import SgNode

#: The names of the functions around a line, outermost first.
Scope = tuple[str, ...]


class Binding(NamedTuple):
    name: str
    line: int
    role: Role
    scope: Scope
    owner: SgNode | None  # The class of which it is a member.
    node: SgNode  # The statement or clause that binds it.

    @property
    def is_method(self) -> bool:
        """Also where no class is around it."""
        return self.role is Role.DEFINITION and self.node.kind().startswith("method")


class Use(NamedTuple):
    line: int
    is_member: bool  # After a dot, or an argument's keyword, so it cannot be a local.


class Scopes:
    """The functions and classes around each line. Each list has one place past the last line."""

    def __init__(self, language: Language, root: SgNode, line_count: int) -> None:
        self.scopes: list[Scope] = [()] * (line_count + 1)
        #: The lines of the innermost function.
        self.functions: list[range | None] = [None] * (line_count + 1)
        #: As a reader would name the place, such as `Parser.read`. Empty at the top level.
        self.titles = [""] * (line_count + 1)
        #: The name of the function or class that starts on a line.
        self.defined: dict[int, str] = {}
        self.starts: dict[str, list[int]] = {}  # The first lines of those with each title.
        self.function_nodes: dict[int, SgNode] = {}  # By first line.
        for node in find(root, language.functions | language.classes):
            name, lines = language.name_of(node), line_range(node)
            span = slice(lines.start, lines.stop)
            if name:
                outer = self.titles[lines.start]
                self.titles[span] = [f"{outer}.{name}" if outer else name] * len(lines)
                self.defined[lines.start] = name
                self.starts.setdefault(self.titles[lines.start], []).append(lines.start)
            if node.kind() in language.functions and (name or len(lines) > 1):
                self.scopes[span] = [(*self.scopes[lines.start], name)] * len(lines)
                self.functions[span] = [lines] * len(lines)
                self.function_nodes[lines.start] = node


class Names:
    def __init__(self, language: Language, root: SgNode, scopes: Scopes) -> None:
        self._language = language
        self.scopes = scopes.scopes
        self.functions = scopes.functions
        self.bindings: list[Binding] = []
        #: Kept apart, as a field may be there for its layout or its serialised form alone.
        self.fields: list[Binding] = []
        self.uses: dict[str, list[Use]] = {}
        self._bound_at: set[int] = set()  # Where the identifiers start that are not uses.
        self._outer_names = {
            (self.scopes[name.range().start.line], name.text())
            for name in language.outer_names(root)
        }
        self._read_bindings(root)
        self._read_uses(root)
        language.amend(self)
        self.by_line: dict[int, list[Binding]] = {}
        self.by_name: dict[str, list[Binding]] = {}
        for binding in self.bindings:
            self.by_line.setdefault(binding.line, []).append(binding)
            self.by_name.setdefault(binding.name, []).append(binding)

    def on_lines(self, lines: Container[int]) -> set[str]:
        """The names that are bound or used on these lines."""
        found = {binding.name for binding in self.bindings if binding.line in lines}
        for name, uses in self.uses.items():
            if any(use.line in lines for use in uses):
                found.add(name)
        return found

    def _read_bindings(self, root: SgNode) -> None:
        language = self._language
        # The functions and classes around the current node, each with the place where it ends.
        around: list[tuple[SgNode, int]] = []
        for node in find(root, {*language.binders, *language.functions, *language.classes}):
            kind, span = node.kind(), node.range()
            while around and around[-1][1] <= span.start.index:
                around.pop()
            if kind in language.binders:
                is_member = around and around[-1][0].kind() in language.classes
                self._read_binder(node, around[-1][0] if is_member else None)
            if kind in language.functions or kind in language.classes:
                around.append((node, span.end.index))

    def _read_binder(self, binder: SgNode, owner: SgNode | None) -> None:
        language = self._language
        field, role = language.binders[binder.kind()]
        for target in binder.field_children(field) if field else [binder]:
            member = language.own_member(target)
            if member:
                line = member.range().start.line
                self._add(member, Binding(member.text(), line, role, (), target, binder))
            elif role is Role.FIELD:
                for node in language.bound_names(target):
                    line = node.range().start.line
                    self.fields.append(Binding(node.text(), line, role, (), binder, binder))
            elif role is Role.IMPORT:
                for node in language.imported_names(target):
                    self._bind(node, language.imported_as(node), role, owner, binder)
            else:
                for node in language.bound_names(target):
                    self._bind(node, node.text(), role, owner, binder)

    def _bind(
        self, node: SgNode, name: str, role: Role, owner: SgNode | None, binder: SgNode
    ) -> None:
        line = node.range().start.line
        scope = self.scopes[line]
        if role is Role.DEFINITION and binder.kind() in self._language.functions:
            scope = scope[:-1]  # A function's name belongs to the scope around it.
        if (scope, name) not in self._outer_names:
            self._add(node, Binding(name, line, role, scope, owner, binder))

    def _add(self, node: SgNode, binding: Binding) -> None:
        self.bindings.append(binding)
        self._bound_at.add(node.range().start.index)

    def _read_uses(self, root: SgNode) -> None:
        language = self._language
        text, offset = root.text(), root.range().start.index
        keywords = set()
        for argument in find(root, language.keywords):
            keyword = language.keyword_of(argument)
            if keyword:
                keywords.add(keyword.range().start.index)
        for node in find(root, language.identifiers):
            start = node.range().start
            if start.index in self._bound_at:
                continue
            at = start.index - offset
            follows_a_dot = text.endswith(language.member_marks, 0, at)
            if follows_a_dot and text.endswith("..", 0, at):  # A range, or a spread.
                follows_a_dot = False
            is_member = follows_a_dot or start.index in keywords or node.kind() in language.members
            self.uses.setdefault(node.text(), []).append(Use(start.line, is_member))
        for node in find(root, language.texts_with_names):
            for name in language.name_in_text.findall(node.text()):
                self.uses.setdefault(name, []).append(Use(node.range().start.line, False))
