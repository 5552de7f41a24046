"""What the default removes from source files, and what only looks like it. See `marked`."""

import pytest

import git_trim
from marked import FIX, trim_text

SLOP = {
    "a trace file": (
        "m.py",
        """
        .def f(a):
        !    with open("/tmp/debug.log", "a") as out:
        !        out.write(f"a={a}\\n")
        !        print("in f", a, file=out)
        .    return a
        """,
    ),
    "a print below a comment that moved into a block": (
        "m.py",
        """
        .def f(a):
        -    # Units are cents.
        -    total = price(a)
        +    if a:
        +        # Units are cents.
        !        print("DEBUG", a)
        +        total = price(a)
        .    return total
        """,
    ),
    "a print below a block comment that moved into a block": (
        "m.c",
        """
        .void f(int a) {
        -  /* Units are
        -     cents. */
        -  pay(a);
        +  if (a) {
        +    /* Units are
        +       cents. */
        !    printf("DEBUG %d", a);
        +    pay(a);
        +  }
        .}
        """,
    ),
    "a print under a condition that only sounds like a switch": (
        "m.py",
        ".def f(login, traceback):\n.    if login or traceback:\n!        print('DEBUG', login)\n.        return 1",
    ),
    "a blank line that lost its trailing spaces, below the fix": (
        "m.py",
        ".def f(a):\n-    b = g(a)\n+    b = g(a, 1)\n~    \n~    c = g( b )\n-    return c\n"
        "!\n!    c = g(b)\n+    return c + 1",
    ),
    "layout that the diff spreads over several pieces": (
        "m.py",
        """
        .x = 1
        .
        ~class A(B):
        .
        !class A(B):
        .    def f(self):
        ~        'Doc.'
        ~        g(); h()
        !        \"\"\"Doc.\"\"\"
        !        g()
        !        h()
        .y = 2
        +check(y)
        """,
    ),
    "a variable in a function that a macro exports": (
        "m.c",
        ".uLong ZEXPORT sum(uLong a) {\n!    int probe = 0;\n.    return a;\n.}",
    ),
    "parameters that a formatter wrapped": (
        "m.rs",
        "~fn f(a: u8, b: u8) -> u8 {\n!fn f(\n!    a: u8,\n!    b: u8,\n!) -> u8 {\n.    a + b\n.}",
    ),
    "a list that a formatter wrapped": (
        "m.js",
        "~exports.sizes = ['s', 'm'];\n!exports.sizes = [\n!  \"s\",\n!  \"m\",\n!];",
    ),
    "a note on the search": (
        "m.py",
        ".def f(a):\n+    check(a)\n.    b = 1\n!    # ruled out: a is fine by now\n.    return a + b",
    ),
    "python": (
        "m.py",
        """
        .import os
        !import sys
        !from pprint import pprint
        .
        .
        .def size(path):
        +    # Links count as nothing.
        +    if os.path.islink(path):
        !        print("DEBUG link", path, file=sys.stderr)
        +        return 0
        !    seen = 0
        !    seen += 1
        !    if len(path) > 3:
        !        pprint(seen)
        !    import pdb; pdb.set_trace()
        .    return os.stat(path).st_size
        !
        !
        !def _first(path):
        !    '''Never called.'''
        !    return _second(path)
        !
        !
        !def _second(path):
        !    return path
        """,
    ),
    "a name added to an import": (
        "m.py",
        """
        ~from os import getcwd
        !from os import getcwd, listdir
        .print(getcwd())
        """,
    ),
    "layout and quotes": (
        "m.py",
        """
        ~x = call('a',1)
        !x = call(
        !    "a", 1,
        !)
        .y = 2
        !
        .z = 3
        """,
    ),
    "notes and code in comments": (
        "m.py",
        """
        .def f(a):
        !    # TODO: is this the place?
        .    return a
        .
        .def g(a):
        -    return a - 1
        !    # return a - 1
        +    return a + 1
        """,
    ),
    "slop in a rewritten block": (
        "m.py",
        """
        .def f(items):
        -    return sum(items)
        +    total = 0
        !    unused = None
        +    for item in items:
        !        print(f"{item=}")
        +        total += abs(item)
        +    return total
        """,
    ),
    "javascript": (
        "m.js",
        """
        !const util = require('util');
        .function f(a) {
        !  console.log('a:', util.inspect(a));
        !  debugger;
        -  return a - 1;
        +  return a + 1;
        .}
        !
        !function unused(b) {
        !  return b;
        !}
        .module.exports = { f };
        """,
    ),
    "no gap at the top of a block": (
        "m.js",
        """
        -const f = (a) => a;
        +const f = (a) => {
        !  console.log('DEBUG', a);
        !
        +  return a + 1;
        +};
        """,
    ),
    "an earlier try, commented out": (
        "m.rs",
        ".fn f(a: u8) -> u8 {\n!    // let d = old(a);\n+    go(a);\n.    a\n.}",
    ),
    "code that is switched off": ("m.c", ".int a;\n!#if 0\n!int b = f();\n!#endif"),
    "a header's include": (
        "m.h",
        '!#include <stdio.h>\n.int f(int a) {\n!    puts("DEBUG");\n.    return a;\n.}',
    ),
    "a whole import block": (
        "m.go",
        '.package m\n!import (\n!\t"fmt"\n!)\n.func F() {\n!\tfmt.Println("DEBUG")\n.}',
    ),
    "prints in a new method": (
        "m.py",
        ".f(1)\n+def f(size):\n!    print('f', size)\n+    trim(size)\n+    store(size)",
    ),
    "a remark after the function": (
        "m.py",
        ".def f(a):\n-    return a\n+    return -a\n!# that was all",
    ),
    "typescript": (
        "m.ts",
        """
        !import { readFile } from "fs";
        .export function f(a: number): number {
        !  const before: number = a;
        .  return a;
        .}
        !type Spare = string;
        """,
    ),
    "go": (
        "m.go",
        """
        .package m
        .
        .import (
        !\t"fmt"
        .\t"os"
        .)
        .
        .func F(a int) int {
        !\tfmt.Println("DEBUG", a)
        !\tspare := a
        !\t_ = spare
        .\treturn a + os.Getpid()
        .}
        !
        !func spareHelper(a int) int {
        !\treturn a
        !}
        """,
    ),
    "rust": (
        "m.rs",
        """
        !use std::collections::HashMap;
        .pub fn f(a: i32) -> i32 {
        !    dbg!(a);
        !    let copy = a;
        !    eprintln!("copy = {copy}");
        .    a
        .}
        !
        !#[allow(dead_code)]
        !fn spare() -> HashMap<i32, i32> {
        !    HashMap::new()
        !}
        """,
    ),
    "c": (
        "m.c",
        """
        !#include <stdio.h>
        !static int spare(int a) {
        !    return a;
        !}
        !
        .int f(int a) {
        !    int before = a;
        !    (void)before;
        !    fprintf(stderr, "a=%d\\n", a);
        !    fflush(stderr);
        .    return a;
        .}
        """,
    ),
    "c++": (
        "m.cpp",
        """
        !#include <iostream>
        .int f(int a) {
        !    std::cerr << "DEBUG " << a << std::endl;
        .    return a;
        .}
        """,
    ),
    "java": (
        "M.java",
        """
        !import java.util.List;
        .class M {
        .    int f(int a) {
        !        System.out.println("a = " + a);
        .        return a;
        .    }
        !
        !    private int spare(List<String> all) {
        !        return 0;
        !    }
        .}
        """,
    ),
    "a new module that nothing uses": ("pkg/spare.py", "!'''Doc.'''\n!\n!def _spare():\n!    pass"),
}

DELIBERATE = {
    "a question's title": ("m.py", ".def ask(title):\n+    print(title)\n.    return input()"),
    "a new first line of an old comment": (
        "m.py",
        ".x = 1\n+# Joining is slow on some systems, and\n.# a builder is fastest.\n.y = 2",
    ),
    "a sentence that names its function": (
        "m.py",
        ".def annotate(a):\n+    print('The annotate command will go in the next version.')\n.    return a",
    ),
    "a complaint on the console": (
        "m.js",
        ".function f(a, message) {\n.  if (a.silent) {\n+    console.error(message);\n.    a.stop();\n.  }\n.  return a;\n.}",
    ),
    "a heading over new code": (
        "m.rs",
        ".pub const A: u8 = 1;\n+// Signals\n+\n+pub const B: u8 = 2;",
    ),
    "a use after a macro": (
        "m.c",
        ".int f(void) {\n+    int ret;\n+    BEGIN_THREADS\n+    ret = g();\n+    END_THREADS\n+    if (ret) {\n+        h();\n+    }\n.    return 0;\n.}",
    ),
    "a class in a C header": (
        "m.h",
        ".int a;\n+class Box {\n+ public:\n+  static const int kMost = 25;\n+  int size;\n+};",
    ),
    "a compile-time assertion": ("m.c", ".int a;\n+typedef char fits[1 - 2 * (sizeof(int) != 4)];"),
    "a module's wrapper": ("m.js", ".require('a');\n+!function(w){function c(){};w.go=c}(this);"),
    "an import kept in capitals": ("m.py", "+import plugins  # NOQA\n.x = 1"),
    "an explanation that opens with try": (
        "m.py",
        ".x = 1\n+# Try the cache first,\n+# as the disk is slow.\n.y = 2",
    ),
    "a warning on new code": (
        "m.py",
        ".def f():\n+    # XXX: this order matters to\n+    # the callers of g.\n+    g()\n.    pass",
    ),
    "a docstring turned into a comment": (
        "m.py",
        "-'''\n-Tools.\n-\n-For sizes.\n-'''\n+# Tools.\n+\n+# For sizes.\n.x = 1",
    ),
    "an empty arm": (
        "m.rs",
        ".fn a(n: u8) {\n.    match n {\n.        0 => b(),\n+        _ => {\n+        }\n.    }\n.}",
    ),
    "a declaration behind a macro": (
        "m.c",
        '.int f(int n) {\n+    REG int r0 __asm__("r0") = n;\n+    use(r0);\n.    return n;\n.}',
    ),
    "a name in a quoted type": (
        "m.py",
        '+from decimal import Decimal\n-def f():\n+def f() -> "int | list[Decimal]":\n.    pass',
    ),
    "a reported error": (
        "m.py",
        ".def f(a):\n.    try:\n.        return a.open()\n.    except OSError as e:\n.        a.close()\n.        a.reset()\n+        print(e.strerror)\n.        raise",
    ),
    "a blank line of output": (
        "m.py",
        ".def f(a):\n+    print()\n+    print('Skipping it')\n.    return a",
    ),
    "an explanation of old code": (
        "m.py",
        ".x = 1\n+# Rounding happens last,\n+# so that errors do not add up.\n.y = 2",
    ),
    "a long explanation that says try": (
        "m.c",
        ".int a;\n+/*\n+ The tables come in three sizes.\n+ Try each on your processor.\n+ */\n.int b;",
    ),
    "a link": ("m.py", ".x = 1\n+# See https://example.invalid/spec\n.y = 2"),
    "a line within an old comment": (
        "m.c",
        ".int a;\n./* Resets the stream.\n+   The totals start again.\n.*/\n.int b;",
    ),
    "an import in a class": (
        "m.py",
        ".class A:\n+    import abc\n.    def f(self):\n+        self.abc.update(self)\n.        pass",
    ),
    "a primitive's module": ("m.rs", "+use core::isize;\n.fn a() -> isize {\n.    isize::MAX\n.}"),
    "a log file": (
        "m.py",
        ".def f(a):\n+    with open('debug.log', 'a') as out:\n+        out.write(a)\n.    pass",
    ),
    "a trace file's block that also works": (
        "m.py",
        ".def f(a):\n+    with open('/tmp/trace', 'w') as out:\n+        out.write(a.pop())\n.    pass",
    ),
    "a comment that moved to another statement": (
        "m.js",
        "-// eslint-disable-next-line\n.a();\n.b();\n+// eslint-disable-next-line\n.c();",
    ),
    "a comma that makes a tuple": (
        "m.rs",
        ".fn f(a: A) {\n-    let (b) = a;\n+    let (b,) = a;\n.    g(b);\n.}",
    ),
    "a comma that makes a hole": ("m.js", "-exports.a = [1,];\n+exports.a = [1,,];"),
    "a comma for a macro": ("m.rs", "-m!(a, b);\n+m!(a, b,);"),
    "a warning": ("m.py", ".def f(a):\n+    print('warning: a is odd', a)\n.    return a"),
    "verbose output": (
        "m.py",
        ".def f(a, verbose):\n+    if verbose:\n+        print('a:', a)\n.    return a",
    ),
    "a program's output": (
        "m.py",
        ".def run(a):\n.    print(a)\n+    print('total:', a)\n.    return a",
    ),
    "a function that prints": ("m.py", ".f()\n+def f():\n+    print('total:', 1)"),
    "a new program's progress": (
        "m.py",
        "+def f(a):\n+    print('kernel: waiting')\n+    return a\n+f(1)",
    ),
    "relayed output": ("m.py", ".f(1)\n+def f(a):\n+    sys.stderr.write(a.text)\n+    return a"),
    "a plain sentence": ("m.py", ".def f(a):\n+    print('Done.')\n.    return a"),
    "a trait's import": ("m.rs", "+use std::io::Write;\n.fn f() {\n+    out().flush();\n.}"),
    "a migration": ("db/versions/age.py", "+revision = 'a1'\n+def upgrade():\n+    pass"),
    "a server's settings": ("gunicorn.conf.py", ".bind = ''\n+workers = 4"),
    "a merged declaration": (
        "m.ts",
        ".export {};\n+declare global {\n+  interface Window {\n+  }\n+}",
    ),
    "a public method": ("m.py", ".class A:\n.    x = 1\n+    def peek(self):\n+        pass"),
    "an interrupt handler": ("m.c", ".int a;\n+void SysTick_Handler(void) {\n+}"),
    "a package's standard import": ("pkg/__init__.py", ".x = 1\n+from os.path import join"),
    "an example in a comment": (
        "m.py",
        ".def f(a):\n+    # Like this:\n+    # g(1)\n+    g(a)\n.    return a",
    ),
    "a base class's attribute": (
        "m.py",
        ".class A(Pool):\n.    def f(self):\n+        self._limit = 5\n.        go()",
    ),
    "logging": ("m.py", ".def f(a):\n+    logger.debug('got %s', a)\n.    return a"),
    "a print with an effect": ("m.py", ".def f(a):\n+    print('DEBUG', a.pop())\n.    return a"),
    "printing to a file": ("m.py", ".def f(a, out):\n+    print(a, file=out)\n.    return a"),
    "a complaint in a guard": (
        "m.c",
        '.int f(char *s) {\n+    if (!s) {\n+        puts("f: the text is NULL");\n+        return 0;\n+    }\n.    return 1;\n.}',
    ),
    "an unused result of a call": ("m.py", ".def f(a):\n+    handle = register(a)\n.    return a"),
    "a chained assignment": ("m.py", ".def f(a):\n+    spare = a.size = 0\n.    return a"),
    "a lock guard": ("m.rs", ".fn f() {\n+    let _guard = LOCK.lock();\n.    g();\n.}"),
    "a scoped object": ("m.cpp", ".void f() {\n+    Timer timer;\n.    g();\n.}"),
    "a decorated function": ("m.py", ".x = 1\n+@route\n+def index():\n+    pass"),
    "a special method": (
        "m.py",
        ".class A:\n.    x = 1\n+    def __len__(self):\n+        return 0",
    ),
    "an override": (
        "m.py",
        ".class A(Parser):\n.    x = 1\n+    def handle_tag(self):\n+        pass",
    ),
    "a class attribute": ("m.py", ".class A:\n.    x = 1\n+    unique = True"),
    "a dispatched method": (
        "m.py",
        ".class A:\n.    def go(self, n):\n.        getattr(self, '_on_' + n)()\n+    def _on_stop(self):\n+        pass",
    ),
    "a subclass": ("m.py", ".x = 1\n+class Plugin(Base):\n+    pass"),
    "an export by name": ("m.py", "-__all__ = []\n+__all__ = ['spare']\n+def spare():\n+    pass"),
    "a package's import": ("pkg/__init__.py", ".x = 1\n+from .core import Thing"),
    "an import kept on purpose": ("m.py", "+import plugins  # noqa: F401\n.x = 1"),
    "a probing import": (
        "m.py",
        ".x = 1\n+try:\n+    import yaml\n+except ImportError:\n+    x = 0",
    ),
    "a setting": ("app/settings.py", ".A = 1\n+USE_TZ = True"),
    "a global": (
        "m.py",
        ".def f():\n.    global ready\n+    ready = True\n.def g():\n.    return ready",
    ),
    "an exported function": ("m.js", ".let a;\n+export function spare() {\n+}"),
    "a public function": ("m.rs", ".fn a() {}\n+pub fn spare() {\n+}"),
    "a Go export": ("m.go", ".package m\n+func Spare() {\n+}"),
    "a feature macro": ("m.c", "+#define _GNU_SOURCE 1\n.int a;"),
    "a docstring": ("m.py", ".def f():\n+    '''Say why.'''\n.    pass"),
    "a corrected comment": ("m.py", "-# teh reason\n+# the reason\n.x = 1"),
    "a directive": ("m.js", "+// eslint-disable-next-line\n.let a;"),
    "white space in a string": ("m.py", "-x = 'a b'\n+x = 'a  b'"),
    "brackets that matter": ("m.c", "-int x = 1 + 2 * 3;\n+int x = (1 + 2) * 3;"),
    "indentation that matters": ("m.py", ".if a:\n.    f()\n-g()\n+    g()"),
    "an inline test": ("m.rs", ".fn a() {}\n+#[cfg(test)]\n+mod t {\n+    fn spare() {}\n+}"),
}


@pytest.mark.parametrize("name", [*SLOP, *DELIBERATE])
def test_exactly_the_slop_goes(name):
    text, expected, _ = trim_text(*(SLOP | DELIBERATE)[name])
    assert text == expected


@pytest.mark.parametrize("name", ["python", "javascript", "go", "rust", "c", "java"])
def test_private_slop_goes_even_if_the_tests_see_nothing(name):
    text, expected, result = trim_text(*SLOP[name], sees=False)
    assert text == expected
    assert result.notes[0].kind == "blind"


PUBLIC = ".x = 1\n!import math\n!def area(r):\n!    return math.pi * r"


def test_a_public_name_is_dead_only_if_the_tests_see_the_change():
    assert trim_text("m.py", PUBLIC)[0] == "x = 1\n"
    assert "import math\ndef area" in trim_text("m.py", PUBLIC, sees=False, aggressive=True)[0]


def test_each_removal_has_its_reason():
    result = trim_text(*SLOP["python"])[2]
    assert {p.reason for p in result.removed} == {"debug", "dead"}
    assert {p.verdict for p in result.removed} == {"slop"}
    assert {p.reason for p in trim_text(*SLOP["layout and quotes"])[2].removed} == {"cosmetic"}


def test_a_static_function_that_an_included_header_calls_is_not_dead():
    before = '#include "template.h"\n'
    after = "static int load(void) {\n    return 1;\n}\n" + before
    header = "#ifdef FAST\nint run(void) { return load(); }\n#endif\n"
    steps = [[FIX, ("m.c", before, after)]]
    _, result = git_trim.minimize(steps, lambda files: True, files={"template.h": header})
    assert not result.removed


def test_a_minified_file_is_cut_into_edits_without_being_parsed():
    text, _, result = trim_text("m.js", f".{'a(b);' * 5000}\n+debugger;\n+console.log('DEBUG');")
    assert "debugger" in text
    assert [piece.added for piece in result.pieces if piece.path == "m.js"] == [(2, 3)]


def test_a_missing_import_stays_though_its_one_use_was_reformatted():
    marked = "+import os\n.def f():\n~    return os.getcwd( )\n!    return os.getcwd()"
    text, expected, _ = trim_text("m.py", marked, sees=False)
    assert text == expected
