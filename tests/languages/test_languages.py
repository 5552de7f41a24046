"""Every language is cut into statements, and knows its names and its syntax errors."""

import pytest

from change.picking import cut, drop, expected, version
from git_trim.languages import LANGUAGES, language_of, syntax_errors
from git_trim.languages.base import Role

#: In each, the helper is picked. Its use goes along, and so does the block that is left empty.
SAMPLES = {
    "a.py": """
        *def helper(x):
        *    return x
        .def run(a):
        +    first(a)
        !    # Why.
        !    if a:
        !        helper(a)
        .    last()
    """,
    "a.rb": """
        *def helper(x)
        *  x
        *end
        .def run(a)
        +  first(a)
        !  # Why.
        !  a.each do |b|
        !    helper(b)
        !  end
        .  last
        .end
    """,
    "a.sh": """
        *helper() {
        *  echo "$1"
        *}
        .run() {
        +  first "$1"
        !  # Why.
        !  if [ -n "$1" ]; then
        !    helper "$1"
        !  fi
        .  last
        .}
    """,
    "A.cs": """
        .class A
        .{
        *    int helper(int x)
        *    {
        *        return x;
        *    }
        .    void run(int a)
        .    {
        +        first(a);
        !        // Why.
        !        if (a > 0)
        !        {
        !            this.helper(a);
        !        }
        .        last();
        .    }
        .}
    """,
    "A.java": """
        .class A {
        *    int helper(int x) {
        *        return x;
        *    }
        .    void run(int a) {
        +        first(a);
        !        // Why.
        !        if (a > 0) {
        !            helper(a);
        !        }
        .        last();
        .    }
        .}
    """,
}


def with_braces(header, helper, run, condition, end=";"):
    return f"""
        .{header}
        *{helper} {{
        *  return 1{end}
        *}}
        .{run} {{
        +  first(){end}
        !  // Why.
        !  if {condition} {{
        !    helper(){end}
        !  }}
        .  last(){end}
        .}}
    """


for name in ("a.js", "a.ts", "a.tsx"):
    SAMPLES[name] = with_braces("start();", "function helper()", "function run(a)", "(a)")
for name in ("a.c", "a.cpp"):
    SAMPLES[name] = with_braces("int a;", "int helper(void)", "void run(void)", "(a)")
SAMPLES["a.go"] = with_braces("package a", "func helper() int", "func run()", "a", end="")
SAMPLES["a.rs"] = with_braces("mod b;", "fn helper() -> u8", "fn run()", "a")
SAMPLES["a.kt"] = with_braces("package a", "fun helper(): Int", "fun run()", "(a)", end="")
SAMPLES["a.php"] = with_braces("<?php", "function helper()", "function run($a)", "($a)")


def test_every_language_has_a_sample():
    assert {language_of(path) for path in SAMPLES} == set(LANGUAGES)


@pytest.mark.parametrize("path", SAMPLES)
def test_statements_are_cut_and_names_followed(path):
    files = {path: SAMPLES[path]}
    assert drop(files) == (expected(files), [])
    pieces = cut(files).pieces
    assert [piece.within.rpartition(".")[2] for piece in pieces] == ["helper"] * 2 + ["run"] * 4


@pytest.mark.parametrize("path", SAMPLES)
def test_a_syntax_error_is_seen(path):
    lines = version(SAMPLES[path], ".+*!").encode().splitlines(keepends=True)
    assert syntax_errors(path, b"".join(lines)) == 0
    cut_short = lines[:-2] if path == "a.py" else lines[:-1]
    assert syntax_errors(path, b"".join(cut_short)) > 0


@pytest.mark.parametrize(
    ("path", "text", "unused"),
    [
        ("a.py", "import a.b\nfrom c import d as e, f\nf()", ["a", "e"]),
        ("a.ts", 'import a, { b as c, d } from "x";\nimport * as e from "y";\nd();', ["a", "c", "e"]),
        ("a.go", 'package a\nimport "os"\nimport "github.com/go-git/go-git/v5"\nvar x git.Hash', ["os"]),
        ("a.go", 'package a\nimport "example.com/named-otherwise"', []),
        ("a.rs", "use std::io::{BufReader, Read};\nfn f(x: impl Read) {}", ["BufReader"]),
        ("a.c", "#include <string.h>\n#include <stdbool.h>\n#include <own.h>\nbool b;", ["<string.h>"]),
        ("a.c", "#include <string.h>\nint f(char *s) { return strlen(s); }", []),
        ("A.java", "import a.B;\nimport a.C;\nimport d.*;\nclass A extends C {}", ["B"]),
        ("A.cs", "using System;\nusing B = a.C;\nclass A {}", ["B"]),
        ("a.kt", "import a.B\nimport a.C as D\nimport a.E\nimport f.*\nval x = E()", ["B", "D"]),
        ("a.php", "<?php\nuse A\\B;\nuse A\\C as D;\nuse A\\E;\nnew E();", ["B", "D"]),
    ],
)  # fmt: skip
def test_imports_are_bound_by_the_name_that_is_used(path, text, unused):
    names = cut({path: "+" + text.replace("\n", "\n+")}).files[0].new.names
    imported = [binding.name for binding in names.bindings if binding.role is Role.IMPORT]
    assert [name for name in imported if not names.uses.get(name)] == unused


def test_tests_inside_a_source_file_are_known():
    marked = "+fn f() {}\n+#[cfg(not(test))]\n+fn g() {}\n+#[cfg(test)]\n+mod tests {\n+    fn t() {}\n+}"
    outline = cut({"a.rs": marked}).files[0].new
    assert [line for line in range(7) if outline.is_test(line)] == [3, 4, 5, 6]
