"""Go. Its compiler refuses an unused import or local, so those go with their last use."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from git_trim.languages.base import Language, Role, binders, words

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from git_trim.languages.names import Names

# What paths have and package names lack, as in go-git/v5, yaml.v3 and stripe-go.
_VERSION = re.compile(r"[/.]v\d+$")
_DECORATION = re.compile(r"^go-|[-.]go$")


class Go(Language):
    name = "go"
    extensions = words(".go")

    blocks = words("source_file block statement_list field_declaration_list import_spec_list")
    bare_blocks = words("statement_list")
    entries = words(
        "const_spec var_spec type_spec method_elem expression_case type_case default_case "
        "communication_case"
    )
    strings = words("raw_string_literal")

    members = words("field_identifier")
    identifiers = members | words("identifier type_identifier package_identifier")
    functions = words("function_declaration method_declaration func_literal")
    binders = binders(
        imports="import_spec",
        variables="short_var_declaration.left var_spec.name const_spec.name",
        definitions="function_declaration.name method_declaration.name type_spec.name",
        parameters="parameter_declaration.name range_clause.left",
        fields="field_declaration.name",
    )

    unused_locals_fail = True
    shares_names_in_a_folder = True

    def imported_names(self, node: SgNode) -> list[SgNode]:
        return node.field_children("name") or node.field_children("path")

    def imported_as(self, node: SgNode) -> str:
        path = _VERSION.sub("", node.text().strip('"`'))
        return _DECORATION.sub("", posixpath.basename(path))

    def amend(self, names: Names) -> None:
        """Outside the standard library the name is a guess, and if nothing uses it, a wrong one."""
        for binding in list(names.bindings):
            if binding.role is Role.IMPORT and binding.name not in names.uses:
                if "." in binding.node.text().partition("/")[0]:
                    names.bindings.remove(binding)

    def module_name(self, path: str) -> str:
        return posixpath.basename(posixpath.dirname(path))
