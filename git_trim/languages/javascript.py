"""JavaScript, with JSX."""

from __future__ import annotations

from typing import TYPE_CHECKING

from git_trim.languages.base import Language, binders, words

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class JavaScript(Language):
    name = "javascript"
    family = "javascript"
    extensions = words(".js .mjs .cjs .jsx")

    blocks = words("program statement_block class_body switch_body switch_case switch_default")
    entries = words(
        "decorator jsx_attribute jsx_element jsx_self_closing_element jsx_expression jsx_text"
    )
    imports = words("import_statement")
    strings = words("template_string")

    members = words("property_identifier private_property_identifier")
    identifiers = members | words(
        "identifier shorthand_property_identifier shorthand_property_identifier_pattern"
    )
    functions = words(
        "function_declaration generator_function_declaration function_expression "
        "arrow_function method_definition"
    )
    classes = words("class_declaration class")
    parameter_lists = words("formal_parameters")
    argument_lists = words("arguments")
    constructors = words("constructor")
    binders = binders(
        imports="import_clause",
        variables="variable_declarator.name field_definition.property",
        definitions="function_declaration.name generator_function_declaration.name "
        "class_declaration.name method_definition.name",
        parameters="formal_parameters arrow_function.parameter catch_clause.parameter "
        "for_in_statement.left",
    )
    not_patterns = words("member_expression")
    index_files = words("index")

    def is_import(self, statement: SgNode) -> bool:
        if statement.kind() == "export_statement":
            return not (statement.field("declaration") or statement.field("value"))
        return super().is_import(statement)

    def bound_names(self, pattern: SgNode) -> list[SgNode]:
        if pattern.kind() == "pair_pattern":
            pattern = pattern.field("value") or pattern
        return super().bound_names(pattern)

    def imported_names(self, node: SgNode) -> list[SgNode]:
        return self.bound_names(node)  # `* as name` binds one too.

    def meaningful_children(self, node: SgNode) -> list[SgNode]:
        """Semicolons and the kind of quotes are a matter of taste."""
        if node.kind() == "string":
            return node.named_children()
        return [child for child in super().meaningful_children(node) if child.kind() != ";"]
