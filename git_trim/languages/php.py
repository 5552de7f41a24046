"""PHP. A variable is known by its name without the `$`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from git_trim.languages.base import Language, binders, words

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Php(Language):
    name = "php"
    extensions = words(".php")
    comment_marks = ("//", "/*", "#")

    blocks = words(
        "program compound_statement declaration_list enum_declaration_list switch_block "
        "case_statement default_statement"
    )
    entries = words("attribute_list")
    strings = words("string encapsed_string heredoc nowdoc")
    jumps = Language.jumps | words("yield exit die")

    identifiers = words("name")
    member_marks = ("->", "::")
    keywords = words("argument")
    functions = words("function_definition method_declaration")
    classes = words("class_declaration interface_declaration trait_declaration enum_declaration")
    parameter_lists = words("formal_parameters")
    argument_lists = words("arguments")
    constructors = words("__construct")
    binders = binders(
        imports="namespace_use_clause",
        variables="assignment_expression.left property_element.name",
        definitions="function_definition.name method_declaration.name class_declaration.name "
        "interface_declaration.name trait_declaration.name enum_declaration.name",
        parameters="simple_parameter.name variadic_parameter.name catch_clause.name",
    )
    not_patterns = words(
        "member_access_expression subscript_expression scoped_property_access_expression"
    )
    assignment_declares = True
    shares_names = True

    def imported_names(self, node: SgNode) -> list[SgNode]:
        """The alias, or else the last part of the path."""
        return self.bound_names(node)[-1:]
