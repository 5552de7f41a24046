"""Where one version of a file binds names, and where it uses them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from git_trim.languages.languages import PYTHON, Language, Role
from git_trim.languages.parsing import find, line_range

if TYPE_CHECKING:
    from ast_grep_py import SgNode

#: The names of the functions around a line, outermost first.
Scope = tuple[str, ...]

WORD = re.compile(r"[^\W\d]\w*")
_NAME_FIELDS = ("alias", "declarator", "name", "pattern", "left", "list")
_NOT_PATTERNS = ("attribute", "subscript", "member_expression", "type", "qualified_identifier")
_MEMBER_KINDS = ("property_identifier", "private_property_identifier", "field_identifier")
# Text in which a name counts as used: format strings, `__all__`, quoted types, macro bodies.
_TEXT_KINDS = {
    "python": ["string_content"],
    "rust": ["string_content"],
    "c": ["preproc_arg"],
    "cpp": ["preproc_arg"],
}
_NAMES_IN_TEXT = {
    "python": re.compile(r"(?:^|(?<=[\[|])|(?<=[,|] ))[^\W\d]\w*(?=$|[.,\[\]|]| \|)"),
    "rust": re.compile(r"(?<={)\w+"),
}
_STDIO = (
    r"\w*(printf|scanf)\w*|f?(puts|putc|getc|gets)|(put|get)char|ungetc|std(in|out|err)|FILE|EOF|"
    r"f(d|re|mem)?open|f(close|read|write|flush|seeko?|tello?|eof|error|ileno)|p(error|open|close)|"
    r"BUFSIZ|FILENAME_MAX|SEEK_\w+|remove|rename|rewind|tmp(file|nam)|setv?buf|getline|clearerr"
)
#: Standard headers whose names are few enough to list, so that an unused one can be told.
HEADER_NAMES = {
    "<stdio.h>": re.compile(_STDIO),
    "<cstdio>": re.compile(_STDIO),
    "<iostream>": re.compile(r"w?c(out|err|log|in)|endl|flush|\w*stream\w*|ios\w*"),
    "<assert.h>": re.compile(r"(static_)?assert"),
    "<errno.h>": re.compile(r"errno\w*|E[A-Z0-9]{3,}"),
    "<ctype.h>": re.compile(r"is[a-z]+|to(lower|upper|ascii)"),
    "<math.h>": re.compile(
        r"(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|hypot|pow|(ld|fr)?exp\w*|i?log\w*|ceil|floor|trunc|modf|"
        r"l*(round|rint)|nearbyint|f(abs|mod|min|max|ma|dim)|remainder|copysign|nan|nextafter|erfc?|"
        r"[lt]gamma|scalbn)[fl]?|is(nan|inf|finite|normal)|signbit|fpclassify|NAN|INFINITY|"
        r"(M|FP|HUGE)_\w+|(float|double)_t"
    ),
    "<signal.h>": re.compile(r"\w*(sig|SIG)\w*|raise|kill\w*"),
    "<time.h>": re.compile(r"\w*(time|clock|CLOCK)\w*|tm|nanosleep|tz\w+"),
}


class Binding(NamedTuple):
    name: str
    line: int
    role: Role
    scope: Scope
    owner: SgNode | None  # The class of which it is a member.


class Use(NamedTuple):
    line: int
    is_member: bool  # After a dot, so it cannot be a local.


class Names:
    def __init__(self, language: Language, root: SgNode, line_count: int) -> None:
        self._language = language
        self.scopes: list[Scope] = [()] * (line_count + 1)
        #: The lines of the innermost function around each line.
        self.functions: list[range | None] = [None] * (line_count + 1)
        for function in find(root, language.functions):
            lines = line_range(function)
            names = [] if function.kind() == "arrow_function" else self._leaves(function, True)
            name = names[0].text() if names else ""
            if name or len(lines) > 1:
                self.scopes[lines.start : lines.stop] = [(*self.scopes[lines.start], name)] * len(
                    lines
                )
                self.functions[lines.start : lines.stop] = [lines] * len(lines)
        self.bindings: list[Binding] = []
        self.uses: dict[str, list[Use]] = {}
        self._read_uses(root, bound_at=self._read_bindings(root))

    def _read_bindings(self, root: SgNode) -> set[int]:
        bound_at = set()
        shared = {
            (self.scopes[name.range().start.line], name.text())
            for statement in find(root, self._python_only("global_statement", "nonlocal_statement"))
            for name in statement.named_children()
        }
        for binder in find(root, self._language.binders):
            field, role = self._language.binders[binder.kind()]
            owner = self._class_of(binder)
            targets = binder.field_children(field) if field else [binder]
            for node in (leaf for target in targets for leaf in self._bound(target, role)):
                start = node.range().start
                name, scope = self._bound_name(node), self.scopes[start.line]
                if binder.kind() in self._language.functions and role is Role.DEFINITION:
                    scope = scope[:-1]
                if (scope, name) in shared:
                    continue
                if (whole := node.parent()) and whole.kind() == "attribute":
                    self.bindings.append(Binding(name, start.line, role, (), whole))
                else:
                    self.bindings.append(Binding(name, start.line, role, scope, owner))
                bound_at.add(start.index)
        return bound_at

    def _read_uses(self, root: SgNode, bound_at: set[int]) -> None:
        text = root.text()
        offset = root.range().start.index
        for node in find(root, self._language.identifiers):
            start = node.range().start
            if start.index not in bound_at:
                before = text[max(start.index - offset - 2, 0) : start.index - offset]
                is_member = before.endswith(".") and before != ".."
                use = Use(start.line, is_member or node.kind() in _MEMBER_KINDS)
                self.uses.setdefault(node.text(), []).append(use)
        pattern = _NAMES_IN_TEXT.get(self._language.name, WORD)
        for node in find(root, _TEXT_KINDS.get(self._language.name, [])):
            for name in pattern.findall(node.text()):
                self.uses.setdefault(name, []).append(Use(node.range().start.line, False))
        for header in {binding.name for binding in self.bindings} & HEADER_NAMES.keys():
            offered = list(filter(HEADER_NAMES[header].fullmatch, self.uses))
            self.uses[header] = [use for name in offered for use in self.uses[name]]

    def _python_only(self, *kinds: str) -> tuple[str, ...]:
        return kinds if self._language is PYTHON else ()

    def _class_of(self, binder: SgNode) -> SgNode | None:
        node = binder.parent()
        while node and node.kind() not in self._language.functions:
            if node.kind() in self._language.classes:
                return node
            node = node.parent()
        return None

    def _bound(self, target: SgNode, role: Role) -> Iterator[SgNode]:
        kind = target.kind()
        if role is Role.IMPORT:
            yield from self._imported(target)
        elif kind == "attribute" and target.text().startswith("self."):
            if target.text().count(".") == 1:
                yield from target.field_children("attribute")
        else:
            yield from self._leaves(target)

    def _imported(self, node: SgNode) -> Iterator[SgNode]:
        kind = node.kind()
        if kind in ("import_statement", "import_from_statement"):
            for name in node.field_children("name"):
                yield name.field("alias") or name.named_children()[0]
        elif kind == "import_spec":
            yield from node.field_children("name") or node.field_children("path")
        elif kind == "system_lib_string":
            yield from [node] if node.text() in HEADER_NAMES else []
        elif "*" not in node.text() or kind == "import_clause":
            yield from self._leaves(node)

    def _leaves(self, node: SgNode, by_field_only: bool = False) -> list[SgNode]:
        """The identifiers that a pattern or declarator binds."""
        kind = node.kind()
        if kind in self._language.identifiers:
            return [node]
        if kind in _NOT_PATTERNS:
            return []
        fields = ("value",) if kind == "pair_pattern" else _NAME_FIELDS
        if inner := next(filter(None, map(node.field, fields)), None):
            return self._leaves(inner)
        if by_field_only:
            return []
        named_type = node.field("type")
        skipped = named_type.range().start.index if named_type else None
        parts = [child for child in node.named_children() if child.range().start.index != skipped]
        return [leaf for part in parts for leaf in self._leaves(part)]

    @staticmethod
    def _bound_name(node: SgNode) -> str:
        if node.kind() == "interpreted_string_literal":  # A Go import path, maybe versioned.
            return re.sub(r"[/.]v\d+$", "", node.text().strip('"')).rpartition("/")[2]
        return node.text()
