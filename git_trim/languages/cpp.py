"""C++."""

from git_trim.languages.base import binders, words
from git_trim.languages.c import C


class Cpp(C):
    name = "cpp"
    extensions = words(".cc .cpp .cxx .hh .hpp .hxx")

    strings = words("string_literal raw_string_literal")
    jumps = C.jumps | words("throw co_return")

    identifiers = C.identifiers | words("namespace_identifier")
    classes = words("class_specifier struct_specifier")
    binders = C.binders | binders(definitions="class_specifier.name")
    not_patterns = words("qualified_identifier")
    has_implicit_this = True
