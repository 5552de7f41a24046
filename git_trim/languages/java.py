"""Java."""

from git_trim.languages.base import Language, binders, words


class Java(Language):
    name = "java"
    extensions = words(".java")
    comments = words("line_comment block_comment")

    blocks = words(
        "program block class_body constructor_body interface_body switch_block "
        "switch_block_statement_group"
    )
    entries = words("annotation marker_annotation")
    jumps = words("return throw break continue yield")

    identifiers = words("identifier type_identifier")
    functions = words("method_declaration constructor_declaration")
    classes = words("class_declaration interface_declaration enum_declaration record_declaration")
    parameter_lists = words("formal_parameters")
    binders = binders(
        imports="import_declaration",
        variables="variable_declarator.name",
        definitions="method_declaration.name class_declaration.name interface_declaration.name "
        "enum_declaration.name record_declaration.name",
        parameters="formal_parameter.name enhanced_for_statement.name catch_formal_parameter.name",
        fields="enum_constant.name",
    )
    has_implicit_this = True
    shares_names = True
    contracts = (words("equals hashCode compareTo"),)
