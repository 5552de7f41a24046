"""Kotlin. Its grammar has next to no fields, so a name is found by its place."""

from __future__ import annotations

from typing import TYPE_CHECKING

from git_trim.languages.base import Language, binders, words

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Kotlin(Language):
    name = "kotlin"
    family = "java"
    extensions = words(".kt .kts")
    comments = words("line_comment multiline_comment")

    blocks = words("source_file statements class_body import_list")
    bare_blocks = words("statements import_list")
    ifs = words("if_expression")
    tries = words("try_expression")
    handlers = words("catch_block")
    entries = words("annotation when_entry")

    identifiers = words("simple_identifier type_identifier interpolated_identifier")
    functions = words("function_declaration")
    classes = words("class_declaration object_declaration")
    parameter_lists = words("function_value_parameters")
    argument_lists = words("value_arguments")
    binders = binders(
        imports="import_header",
        variables="property_declaration",
        definitions="function_declaration class_declaration object_declaration type_alias",
        parameters="parameter class_parameter for_statement catch_block lambda_parameters",
    )
    has_implicit_this = True
    shares_names = True
    contracts = (words("equals hashCode compareTo"),)

    def name_of(self, definition: SgNode) -> str:
        return "".join(name.text() for name in self.bound_names(definition))

    def bound_names(self, pattern: SgNode) -> list[SgNode]:
        for child in pattern.named_children():
            if child.kind() in self.identifiers:
                return [child]
            if child.kind() == "variable_declaration":
                return self.bound_names(child)
        return []

    def imported_names(self, node: SgNode) -> list[SgNode]:
        """The alias, or else the last part of the path."""
        parts = [part for part in node.named_children() if part.kind() not in self.comments]
        return parts[-1].named_children()[-1:] if parts else []
