"""Pieces that do nothing but define names, and who could be using those names."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from git_trim.change.model import CutFile, Piece
from git_trim.languages.languages import GO, JAVA, PYTHON, RUST, Role
from git_trim.languages.names import WORD, Binding
from git_trim.languages.outline import Outline, Statement
from git_trim.rules.effects import is_harmless, skeleton


class Reach(Enum):
    """Where a name can be used from."""

    FUNCTION = auto()
    FILE = auto()
    PROJECT = auto()  # Private by name or keyword, yet other files can get at it.
    PUBLIC = auto()


class Definition(NamedTuple):
    piece: Piece
    extent: list[Piece]  # With the pieces of its body.
    names: frozenset[str]
    role: Role
    reach: Reach
    line: int


_EXPORTED = re.compile(
    r"(?m)^\s*(export|declare|public|protected|extern|pub(?!\())\b|\b(override|virtual)\b"
)
_DECORATED = re.compile(r"(?m)^\s*(@(?!staticmethod)|#\[(?!allow|derive|inline|must_use|doc))")
_KEPT_ON_PURPOSE = re.compile(
    r"noqa|NOQA|pylint|eslint|NOLINT|IWYU|constructor|\bused\b|^\s*(\w+) as \1"
)
_CALLED_BY_THE_RUNTIME = re.compile(
    r"__\w+__|main|init|constructor|toString|toJSON|valueOf|then|serialVersionUID|React|"
    r"_(repr|missing|ipython)_\w*|(read|write)(Object|Resolve|Replace)|_[A-Z]+_SOURCE|NDEBUG|"
    r"\w+_(IRQ)?Handler|\w+_isr|(Java|JNI|PyInit|luaopen|Init|LLVMFuzzer)_?\w+|(lambda_)?handler"
)
_KEYWORDS = ("if", "for", "while", "switch")  # After a macro, they parse as functions.
_ACTS_ON_IMPORT = frozenset({"readline", "rlcompleter", "site", "faulthandler"})
_READ_BY_A_FRAMEWORK = re.compile(
    r"(^|[/_.])(settings|conf|config|defaults|urls|hooks|tasks|fabfile)([/._]|$)|"
    r"(^|/)(migrations?|versions|commands|plugins|extensions|handlers|routes|pages|templatetags)/"
)
# A Rust trait acts without being named, and only its path could tell it from a type.
_SURELY_NO_TRAIT = re.compile(
    r"[a-z_\d]+|[A-Z_\d]+|(Hash|BTree)(Map|Set)|Vec\w*|BinaryHeap|LinkedList|A?[Rr]c|(Ref)?Cell|"
    r"Mutex|RwLock|Cow|Instant|Duration|SystemTime|Path(Buf)?|File|Ordering|Range\w{0,2}|Reverse"
)
_RUST_PRIMITIVE = re.compile(r"[iuf](\d+|size)|char|str")
_HAS_BASES = re.compile(
    r"class \w+\s*(\((?!\s*(object|\w*Exception|\w*Error|NamedTuple|Enum)?\s*\))|"
    r":\s*(public|\w+\s*{))|"
    r"\b(extends|implements|trait|interface)\b|\bimpl\b.*\bfor\b"
)
_DISCARD = re.compile(r"(?:(?:let )?_ =(?![=>])|\(void\)|void )\s*(.*?);?$", re.DOTALL)
_COUNTER = re.compile(r"(\w+)\s*(?:\+\+|[-+]= *\d+);?$")


def find_definitions(file: CutFile) -> Iterator[Definition]:
    old, new = file.old, file.new
    if not (old and new) or file.change.path.endswith((".d.ts", ".pyi")):
        return
    bindings: dict[int, list[Binding]] = {}
    for binding in new.names.bindings:
        bindings.setdefault(binding.line, []).append(binding)
    for piece in file.pieces:
        code = piece.added_code
        statement = new.owners.get(code[0]) if code else None
        if not statement or _KEPT_ON_PURPOSE.search(new.source(code)):
            continue
        if any(new.text[s.lines.start].startswith("declare ") for s in statement.lineage()):
            continue  # TypeScript merges it into a declaration elsewhere.
        bound = [b for line in code for b in bindings.get(line, ()) if b.role is not Role.PARAMETER]
        if bound and all(binding.role is Role.IMPORT for binding in bound):
            found = _import(piece, old, new, statement, bound)
        elif not piece.inserted:
            continue
        else:
            found = _upkeep(piece, new) or _declaration(piece, new, statement, bound)
        if found:
            yield found


def _import(
    piece: Piece, old: Outline, new: Outline, statement: Statement, bound: list[Binding]
) -> Definition | None:
    """The names that a piece adds to the imports, if that is all it does."""
    before = set(WORD.findall(old.source(piece.deleted_code)))
    text = new.source(statement.lines)
    names = frozenset(binding.name for binding in bound) - before
    if not names or not before <= set(WORD.findall(text)) or ";" in text.strip().rstrip(";"):
        return None
    if _EXPORTED.search(text):
        return None
    if new.language is RUST and any(map(_RUST_PRIMITIVE.fullmatch, names)):
        return None  # Its uses look like the type's.
    if names & {"_", "React", *_ACTS_ON_IMPORT} or any(
        f"{name} as {name}" in text for name in names
    ):
        return None
    if any(re.match(r"\s*try\b", new.text[s.lines.start]) for s in statement.lineage()):
        return None  # It probes for the module.
    source = re.match(r"\s*(?:from|import) (\w*)", text)
    is_standard = new.language is not PYTHON or (source and source[1] in sys.stdlib_module_names)
    # An import may act without being named. One that is named was surely added for that.
    may_act_unnamed = (
        piece.path.endswith((".h", ".hpp"))
        or (piece.path.endswith("__init__.py") and not (is_standard and any(new.names.functions)))
        or (new.language is RUST and not all(map(_SURELY_NO_TRAIT.fullmatch, names)))
    )
    if may_act_unnamed and not all(map(new.names.uses.get, names)):
        return None
    reach = Reach.FILE if is_standard else Reach.PROJECT
    return Definition(piece, [piece], names, Role.IMPORT, reach, bound[0].line)


def _upkeep(piece: Piece, new: Outline) -> Definition | None:
    """A statement that only counts in a local, or only silences a warning about one."""
    line, bare = piece.added_code[0], skeleton(new.source(piece.added_code))
    match = _DISCARD.match(bare) or _COUNTER.match(bare)
    if not match or not new.names.functions[line] or re.search(r"[(!?<]", match[1]):
        return None
    names = frozenset(WORD.findall(match[1]))
    scope = new.names.scopes[line]
    new_locals = {
        binding.name
        for binding in new.names.bindings
        if binding.scope == scope and binding.role is Role.VARIABLE
        if (adder := piece.file.adders.get(binding.line)) and adder.inserted
    }
    if names <= new_locals:
        return Definition(piece, [piece], names, Role.VARIABLE, Reach.FUNCTION, line)
    return None


def _declaration(
    piece: Piece, new: Outline, statement: Statement, bound: list[Binding]
) -> Definition | None:
    if not bound or _may_be_misread(new, statement):
        return None
    first, text = bound[0], new.source(piece.added_code)
    header = skeleton(new.source(n for n in piece.added_code if n <= first.line))
    if _DECORATED.search(header) or _EXPORTED.search(header):
        return None
    if _CALLED_BY_THE_RUNTIME.fullmatch(first.name) or not _declares(statement, first, header):
        return None
    if statement.node.kind() in ("declaration", "type_definition"):
        # In C a macro may pass for the name, and an array type may be a compile-time assertion.
        follows = r"[=;,\[]" if statement.node.kind() == "declaration" else "[;,)]"
        if not re.search(rf"\b{re.escape(first.name)}\s*{follows}", text):
            return None
    reach = _reach(piece.path, new, first, header)
    if first.role is Role.VARIABLE:
        bound = [binding for binding in bound if binding.scope == first.scope]
        if not _only_stores_a_value(skeleton(text), statement):
            return None
    else:
        bound = [first]
        if reach is Reach.PUBLIC and _HAS_BASES.search(header):
            return None  # Subclassing can register a class.
    headers = (new.text[outer.lines.start] for outer in statement.lineage())
    if first.role is Role.VARIABLE and first.owner and any(map(_HAS_BASES.search, headers)):
        return None  # A base class from a library may be what reads it.
    is_an_export = first.owner or new.language in (GO, JAVA, RUST)
    if reach is Reach.PUBLIC and (is_an_export or _READ_BY_A_FRAMEWORK.search(piece.path)):
        return None
    names = frozenset(binding.name for binding in bound)
    return Definition(
        piece, piece.file.pieces_within(statement), names, first.role, reach, first.line
    )


def _may_be_misread(new: Outline, statement: Statement) -> bool:
    """Macros, and C++ in a `.h`, can make a use look like a definition."""
    if new.language.name not in ("c", "cpp"):
        return False
    # A macro in a function's first line, such as one that exports it, leaves the body clear.
    body = (new.names.functions[statement.lines.start] or range(0))[1:]
    return not new.unclear_lines.isdisjoint((*statement.lines, *body))


def _declares(statement: Statement, first: Binding, header: str) -> bool:
    """Whether the binding is the statement's own, not one in a loop header or a nested block."""
    if re.match(r"(if|else|elif|for|while|with|try|switch|case|return|match)\b", header):
        return False
    if first.role is Role.DEFINITION:  # Not one within a call, such as a module's wrapper.
        return statement.node.kind() != "expression_statement" and first.name not in _KEYWORDS
    return statement.node.kind().endswith(
        ("declaration", "expression_statement", "_item", "preproc_def", "field_definition")
    )


def _only_stores_a_value(bare: str, statement: Statement) -> bool:
    target, equals, value = bare.partition("=")
    if statement.node.kind() == "preproc_def":
        return bool(
            re.match(r"#\s*define \w+ +\S", bare)
        )  # A bare one switches on a header's code.
    if not equals:
        # Without a value it may be a constructor call, a prototype or a dataclass field.
        is_plain = re.match(
            r"(static |const |unsigned )*(int|long|char|size_t|let|var)\b[^(]*$", bare
        )
        return bool(is_plain)
    if re.search(r"\.|\[.*\]\s*$", target.removeprefix("self.")) and " " not in target.strip():
        return False  # It also stores into something else.
    if re.match(r"\s*(async\s+)?(function\b|lambda\b|\([\w, ]*\) =>|\w+ =>)", value):
        return ")(" not in value and not value.rstrip(";").endswith(("()", ".call(this)"))
    stores_twice = re.search(r"(?<![=!<>])=(?![=>])", re.sub(r"\(.*\)", "", value, flags=re.DOTALL))
    return is_harmless(value) and not stores_twice and ";" not in value.strip(";").split("[")[0]


def _reach(path: str, new: Outline, binding: Binding, header: str) -> Reach:
    if binding.scope and not binding.owner:
        return Reach.FUNCTION
    language, name = new.language, binding.name
    if language is GO:
        return Reach.PUBLIC if name[0].isupper() else Reach.PROJECT
    if language is RUST:
        in_a_trait = binding.owner and _HAS_BASES.search(new.text[binding.owner.range().start.line])
        return Reach.PUBLIC if in_a_trait else Reach.PROJECT
    if language.name in ("c", "cpp"):
        is_local = header.startswith(("static", "#define", "typedef")) and not binding.owner
        is_source = posixpath.splitext(path)[1] in (".c", ".cc", ".cpp", ".cxx")
        # Not only its file: #include lets other files use it.
        return Reach.PROJECT if is_local and is_source else Reach.PUBLIC
    if name.startswith(("_", "#")) or re.search(r"\bprivate\b", header):
        return Reach.PROJECT
    is_script = language.name.endswith(("script", "tsx"))
    if is_script and not binding.owner and new.is_module:
        return Reach.FILE
    return Reach.PUBLIC
