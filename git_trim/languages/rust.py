"""Rust. Its tests often stand in the file that they test."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from git_trim.languages.base import Language, binders, words

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEST_ATTRIBUTE = re.compile(r"\s*#\[(cfg\((?!not\().*\btest\b|(\w+::)?test\b)")


class Rust(Language):
    name = "rust"
    extensions = words(".rs")
    comments = words("line_comment block_comment")

    blocks = words("source_file block declaration_list field_declaration_list match_block")
    attributes = words("attribute_item")
    ifs = words("if_expression")
    entries = attributes
    imports = words("use_declaration")
    strings = words("string_literal raw_string_literal")

    members = words("field_identifier")
    identifiers = members | words("identifier type_identifier shorthand_field_identifier")
    functions = words("function_item")
    classes = words("impl_item trait_item")
    parameter_lists = words("parameters")
    argument_lists = words("arguments")
    receivers = words("self")
    binders = binders(
        imports="use_declaration.argument",
        variables="let_declaration.pattern const_item.name static_item.name",
        definitions="function_item.name struct_item.name enum_item.name type_item.name "
        "trait_item.name macro_definition.name",
        parameters="parameter.pattern for_expression.pattern let_condition.pattern "
        "closure_parameters",
        fields="field_declaration.name enum_variant.name",
    )
    # As in format strings.
    texts_with_names = words("string_content")
    name_in_text = re.compile(r"(?<={)\w+")
    shares_names = True  # By a path, or by `use super::*`.
    index_files = words("mod")

    def is_import(self, statement: SgNode) -> bool:
        if statement.kind() == "mod_item":
            return not statement.field("body")
        return super().is_import(statement)

    def is_reexport(self, path: str, binder: SgNode) -> bool:
        return binder.text().startswith("pub")

    def marks_a_test(self, attribute: str) -> bool:
        return bool(_TEST_ATTRIBUTE.match(attribute))

    def name_of(self, definition: SgNode) -> str:
        implemented = definition.field("type")
        if implemented:
            return implemented.text().partition("<")[0]
        return super().name_of(definition)

    def meaningful_children(self, node: SgNode) -> list[SgNode]:
        kind, children = node.kind(), node.children()
        if kind == "match_arm" and children[-1].kind() == ",":
            return children[:-1]
        # There a last comma may matter to a macro, or make a tuple of one.
        if kind.startswith("token_") or (kind.startswith("tuple_") and len(children) == 4):
            return children
        return super().meaningful_children(node)
