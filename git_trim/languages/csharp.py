"""C#. A plain `using` brings in names that it does not list, so only an alias binds one."""

from git_trim.languages.base import Language, binders, words


class CSharp(Language):
    name = "csharp"
    extensions = words(".cs")

    blocks = words(
        "compilation_unit block declaration_list switch_body switch_section accessor_list "
        "preproc_if preproc_else"
    )
    entries = words("attribute_list")
    strings = words("verbatim_string_literal raw_string_literal interpolated_string_expression")
    jumps = Language.jumps | words("yield")

    keywords = words("argument")
    functions = words("method_declaration constructor_declaration local_function_statement")
    classes = words("class_declaration struct_declaration interface_declaration record_declaration")
    binders = binders(
        imports="using_directive.name",
        variables="variable_declarator.name property_declaration.name",
        definitions="method_declaration.name local_function_statement.name class_declaration.name "
        "struct_declaration.name interface_declaration.name record_declaration.name "
        "enum_declaration.name",
        parameters="parameter.name foreach_statement.left catch_declaration.name "
        "declaration_pattern.name declaration_expression.name",
        fields="enum_member_declaration.name",
    )
    has_implicit_this = True
    shares_names = True
    contracts = (words("Equals GetHashCode CompareTo"),)
