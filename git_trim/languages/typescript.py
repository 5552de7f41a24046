"""TypeScript. With JSX it has a grammar of its own."""

from git_trim.languages.base import binders, words
from git_trim.languages.javascript import JavaScript


class TypeScript(JavaScript):
    name = "typescript"
    extensions = words(".ts .mts .cts")

    blocks = JavaScript.blocks | words("interface_body")
    entries = JavaScript.entries | words("property_signature method_signature")
    identifiers = JavaScript.identifiers | words("type_identifier")
    classes = JavaScript.classes | words("abstract_class_declaration")
    binders = binders(
        imports="import_clause",
        variables="variable_declarator.name public_field_definition.name",
        definitions="function_declaration.name generator_function_declaration.name "
        "class_declaration.name abstract_class_declaration.name method_definition.name "
        "interface_declaration.name type_alias_declaration.name enum_declaration.name",
        parameters="formal_parameters arrow_function.parameter catch_clause.parameter "
        "for_in_statement.left",
        fields="property_signature.name enum_assignment.name",
    )


class Tsx(TypeScript):
    name = "tsx"
    extensions = words(".tsx")
