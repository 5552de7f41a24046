"""The node kinds that matter, in the tree-sitter grammar of each parsed language."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    """What a name is bound as."""

    IMPORT = auto()
    VARIABLE = auto()
    DEFINITION = auto()
    PARAMETER = auto()  # Also loop and handler variables: none can go by itself.


class Language(NamedTuple):
    name: str
    comments: tuple[str, ...]
    identifiers: tuple[str, ...]
    functions: tuple[str, ...]
    classes: tuple[str, ...]
    #: By kind: the field that holds the bound names (None for the whole node), and their role.
    binders: Mapping[str, tuple[str | None, Role]]


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _binders(**kinds_by_role: str) -> dict[str, tuple[str | None, Role]]:
    """Read lists of `kind` or `kind.field`."""
    return {
        kind: (field or None, Role[role.upper().removesuffix("S")])
        for role, kinds in kinds_by_role.items()
        for kind, _, field in (entry.partition(".") for entry in kinds.split())
    }


JUMP = re.compile(r"\s*(return|raise|throw|break|continue|goto|yield|exit|abort)\b")
#: Kinds whose children are statements, in any of the grammars.
BLOCKS = frozenset(
    _words(
        "module program source_file translation_unit block statement_block compound_statement "
        "statement_list declaration_list class_body constructor_body interface_body "
        "field_declaration_list match_block switch_body switch_case switch_default switch_block "
        "case_statement switch_block_statement_group import_spec_list "
        "preproc_if preproc_ifdef preproc_else"
    )
)

PYTHON = Language(
    "python",
    ("comment",),
    ("identifier",),
    ("function_definition",),
    ("class_definition",),
    _binders(
        imports="import_statement import_from_statement",
        variables="assignment.left",
        definitions="function_definition.name class_definition.name",
        parameters="parameters for_statement.left for_in_clause.left as_pattern_target "
        "named_expression.name lambda_parameters",
    ),
)
JAVASCRIPT = Language(
    "javascript",
    ("comment",),
    _words(
        "identifier property_identifier private_property_identifier "
        "shorthand_property_identifier shorthand_property_identifier_pattern"
    ),
    _words(
        "function_declaration generator_function_declaration function_expression "
        "arrow_function method_definition"
    ),
    ("class_declaration", "class"),
    _binders(
        imports="import_clause",
        variables="variable_declarator.name field_definition.property",
        definitions="function_declaration.name generator_function_declaration.name "
        "class_declaration.name method_definition.name",
        parameters="formal_parameters arrow_function.parameter catch_clause.parameter "
        "for_in_statement.left",
    ),
)
TYPESCRIPT = JAVASCRIPT._replace(
    name="typescript",
    identifiers=(*JAVASCRIPT.identifiers, "type_identifier"),
    binders={
        **{kind: how for kind, how in JAVASCRIPT.binders.items() if kind != "field_definition"},
        **_binders(
            variables="public_field_definition.name",
            definitions="interface_declaration.name type_alias_declaration.name "
            "enum_declaration.name",
        ),
    },
)
GO = Language(
    "go",
    ("comment",),
    _words("identifier field_identifier type_identifier package_identifier"),
    _words("function_declaration method_declaration func_literal"),
    (),
    _binders(
        imports="import_spec",
        variables="short_var_declaration.left var_spec.name const_spec.name",
        definitions="function_declaration.name method_declaration.name type_spec.name",
        parameters="parameter_declaration.name range_clause.left",
    ),
)
RUST = Language(
    "rust",
    ("line_comment", "block_comment"),
    _words("identifier field_identifier type_identifier shorthand_field_identifier"),
    ("function_item",),
    ("impl_item", "trait_item"),
    _binders(
        imports="use_declaration.argument",
        variables="let_declaration.pattern const_item.name static_item.name",
        definitions="function_item.name struct_item.name enum_item.name type_item.name "
        "trait_item.name macro_definition.name",
        parameters="parameter.pattern for_expression.pattern closure_parameters",
    ),
)
C = Language(
    "c",
    ("comment",),
    _words("identifier field_identifier type_identifier"),
    ("function_definition",),
    (),
    _binders(
        imports="preproc_include.path",
        variables="declaration.declarator preproc_def.name",
        definitions="function_definition.declarator type_definition.declarator "
        "preproc_function_def.name",
        parameters="parameter_declaration.declarator",
    ),
)
CPP = C._replace(
    name="cpp",
    identifiers=(*C.identifiers, "namespace_identifier"),
    classes=("class_specifier", "struct_specifier"),
    binders={**C.binders, **_binders(definitions="class_specifier.name")},
)
JAVA = Language(
    "java",
    ("line_comment", "block_comment"),
    ("identifier", "type_identifier"),
    ("method_declaration", "constructor_declaration"),
    _words("class_declaration interface_declaration enum_declaration record_declaration"),
    _binders(
        imports="import_declaration",
        variables="variable_declarator.name",
        definitions="method_declaration.name class_declaration.name interface_declaration.name "
        "enum_declaration.name record_declaration.name",
        parameters="formal_parameter.name enhanced_for_statement.name catch_formal_parameter.name",
    ),
)

_BY_EXTENSION = {
    extension: language
    for extensions, language in (
        (".py .pyi", PYTHON),
        (".js .mjs .cjs .jsx", JAVASCRIPT),
        (".ts .mts .cts", TYPESCRIPT),
        (".tsx", TYPESCRIPT._replace(name="tsx")),
        (".go", GO),
        (".rs", RUST),
        (".c .h", C),
        (".cc .cpp .cxx .hh .hpp .hxx", CPP),
        (".java", JAVA),
    )
    for extension in extensions.split()
}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1])
