"""C. An `#include` names no names, so it is followed only for standard headers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from git_trim.languages.base import Language, binders, words

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from git_trim.languages.names import Names

_STDIO = (
    r"\w*(printf|scanf)\w*|f?(puts|putc|getc|gets)|(put|get)char|ungetc|std(in|out|err)|FILE|EOF|"
    r"f(d|re|mem)?open|f(close|read|write|flush|seeko?|tello?|eof|error|ileno)|p(error|open|close)|"
    r"BUFSIZ|FILENAME_MAX|SEEK_\w+|remove|rename|rewind|tmp(file|nam)|setv?buf|getline|clearerr"
)
_STRING = r"_?(str|stp|mem|wcs)\w+|(explicit_)?b(zero|copy|cmp)|r?index|ffsl*|basename|size_t|NULL"
_STDLIB = (
    r"\w*(alloc|exit|Exit|rand|env|sort|temp|div|cvt)\w*|free|abort|system|l*abs|ato\w+|strto\w+|"
    r"bsearch|realpath|posix_\w+|get(loadavg|subopt|progname)|\w+pt|ptsname\w*|(mb|wc)\w+|"
    r"(EXIT|RAND|MB)_\w+|W[A-Z]+|size_t|NULL"
)
#: What each header offers. A pattern may match too much, which only keeps the header.
_HEADERS = {
    "<stdio.h>": _STDIO,
    "<cstdio>": _STDIO,
    "<string.h>": _STRING,
    "<cstring>": _STRING,
    "<iostream>": r"w?c(out|err|log|in)|endl|flush|\w*stream\w*|ios\w*",
    "<assert.h>": r"(static_)?assert",
    "<cassert>": r"assert",
    "<ctype.h>": r"is[a-z]+|to(lower|upper|ascii)",
    "<errno.h>": r"errno\w*|E[A-Z0-9]{3,}",
    "<float.h>": r"(FLT|L?DBL|DECIMAL)_\w+",
    "<limits.h>": r"\w+_(MAX|MIN|BIT|WIDTH)|PIPE_BUF",
    "<math.h>": (
        r"(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|hypot|pow|(ld|fr)?exp\w*|i?log\w*|ceil|floor|trunc|"
        r"modf|l*(round|rint)|nearbyint|f(abs|mod|min|max|ma|dim)|remainder|copysign|nan|nextafter|"
        r"erfc?|[lt]gamma|scalbn)[fl]?|is(nan|inf|finite|normal)|signbit|fpclassify|NAN|INFINITY|"
        r"(M|FP|HUGE)_\w+|(float|double)_t"
    ),
    "<setjmp.h>": r"\w*jmp\w*",
    "<signal.h>": r"\w*(sig|SIG)\w*|raise|kill\w*",
    "<stdarg.h>": r"va_\w+",
    "<stdbool.h>": r"bool|true|false",
    "<stdint.h>": r"u?int\w+_t|\w+_(MAX|MIN|C)",
    "<stddef.h>": r"NULL|offsetof|unreachable|\w+_t",
    "<stdlib.h>": _STDLIB,
    "<cstdlib>": _STDLIB,
    "<time.h>": r"\w*(time|clock|CLOCK)\w*|tm|nanosleep|tz\w+",
}


class C(Language):
    name = "c"
    family = "c"
    extensions = words(".c .h")

    blocks = words(
        "translation_unit compound_statement declaration_list field_declaration_list "
        "case_statement preproc_if preproc_ifdef preproc_else"
    )
    lists = words("concatenated_string")
    imports = words("preproc_include")
    jumps = words("return break continue goto exit abort")

    members = words("field_identifier")
    identifiers = members | words("identifier type_identifier")
    functions = words("function_definition")
    binders = binders(
        imports="preproc_include.path",
        variables="declaration.declarator preproc_def.name",
        definitions="function_definition.declarator type_definition.declarator "
        "preproc_function_def.name",
        parameters="parameter_declaration.declarator",
        fields="field_declaration.declarator enumerator.name",
    )
    # The grammar takes `size_t`, `bool` and `NULL` for keywords, though headers define them.
    texts_with_names = words("preproc_arg primitive_type true false null")
    shares_names = True

    def imported_names(self, node: SgNode) -> list[SgNode]:
        return [node] if node.text() in _HEADERS else []

    def amend(self, names: Names) -> None:
        """A header is used wherever one of its names is."""
        for header in _HEADERS.keys() & {binding.name for binding in names.bindings}:
            offered = [name for name in names.uses if re.fullmatch(_HEADERS[header], name)]
            names.uses[header] = [use for name in offered for use in names.uses[name]]
