"""Python. Its own parser is asked first, as tree-sitter accepts much that Python refuses."""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING

from git_trim.languages.base import Language, binders, words
from git_trim.languages.nodes import find

if TYPE_CHECKING:
    import ast

    from ast_grep_py import SgNode

_DEFINITION_STARTS = ("def ", "async def ", "class ", "@", "#")


class Python(Language):
    name = "python"
    extensions = words(".py .pyi")
    comment_marks = ("#",)

    blocks = words("module block")
    bare_blocks = words("block")
    clauses = words("elif_clause else_clause")
    handlers = words("except_clause")
    entries = words("decorator if_clause")
    lists = words("concatenated_string")
    imports = words("import_statement import_from_statement")
    strings = words("string")
    jumps = words("return raise break continue yield exit")

    keywords = words("keyword_argument")
    functions = words("function_definition")
    classes = words("class_definition")
    parameter_lists = words("parameters")
    receivers = words("self cls")
    constructors = words("__init__")
    binders = binders(
        imports="import_statement import_from_statement",
        variables="assignment.left",
        definitions="function_definition.name class_definition.name",
        parameters="parameters for_statement.left for_in_clause.left as_pattern_target "
        "named_expression.name lambda_parameters",
    )
    not_patterns = words("attribute subscript type")
    # As in `__all__`, and in quoted types.
    texts_with_names = words("string_content")
    name_in_text = re.compile(r"(?:^|(?<=[\[|])|(?<=[,|] ))[^\W\d]\w*(?=$|[.,\[\]|]| \|)")

    assignment_declares = True
    index_files = words("__init__")
    contracts = (
        words("__eq__ __ne__ __hash__"),
        words("__eq__ __lt__ __le__ __gt__ __ge__"),
        words("__getstate__ __setstate__"),
        words("__enter__ __exit__"),
    )

    def is_docstring(self, statement: SgNode) -> bool:
        if statement.kind() != "expression_statement":
            return False
        return [child.kind() for child in statement.named_children()] == ["string"]

    def imported_names(self, node: SgNode) -> list[SgNode]:
        imported = node.field_children("name")
        return [name.field("alias") or name.named_children()[0] for name in imported]

    def own_member(self, target: SgNode) -> SgNode | None:
        owner = target.field("object")
        if owner and owner.text() == "self":
            return target.field("attribute")
        return None

    def outer_names(self, root: SgNode) -> list[SgNode]:
        statements = find(root, ["global_statement", "nonlocal_statement"])
        return [name for statement in statements for name in statement.named_children()]

    def is_reexport(self, path: str, binder: SgNode) -> bool:
        return path.endswith("__init__.py")

    def blank_lines_between(self, above: str, below: str, blank_lines: int) -> int:
        """Two set a definition apart. After a docstring or an import, Black wants one."""
        if below.startswith(_DEFINITION_STARTS) or above[:1].isspace():
            return blank_lines
        if above.startswith(_DEFINITION_STARTS):
            return blank_lines
        return min(blank_lines, 1)

    def syntax_errors(self, data: bytes) -> int:
        if _tree(data):
            return 0
        return 1 + super().syntax_errors(data)

    def shape(self, data: bytes) -> object:
        import ast

        tree = _tree(data)
        return ast.dump(tree) if tree else data


def _tree(data: bytes) -> ast.Module | None:
    import ast

    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(data)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
