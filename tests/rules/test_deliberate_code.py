"""Work that only looks like slop. No rule may be sure of it, even in an agent's commit with no purpose."""

import pytest

from rule_examples import SIGNED, findings_in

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
    "a lookup that raises": ("m.py", ".def f(a):\n+    known = STOCK[a]\n.    return a"),
    "an unpacking that checks a length": ("m.py", ".def f(a):\n+    x, y = a\n.    return a"),
    "a conversion that raises": ("m.py", ".def f(a):\n+    number = int(a)\n.    return a"),
    "a reference that keeps an object alive": ("m.py", ".def f(a):\n+    _keep = a\n.    go()"),
    "a local that a query reads": (
        "m.py",
        ".def f(t):\n+    low = 3\n+    return t.query('n > @low')",
    ),
    "a local that locals() reads": ("m.py", ".def f(t):\n+    low = 3\n.    return t % locals()"),
    "a probe for a name": (
        "m.py",
        ".def f():\n.    try:\n+        x = unicode\n.        g()\n.    except NameError:\n.        pass",
    ),
    "a private override": (
        "m.py",
        ".class A(Formatter):\n.    x = 1\n+    def _split_lines(self):\n+        pass",
    ),
    "a mixin's private method": (
        "m.py",
        ".class AMixin:\n.    x = 1\n+    def _split_lines(self):\n+        pass",
    ),
    "a notebook's hook": (
        "m.py",
        ".class A:\n.    x = 1\n+    def _repr_html_(self):\n+        pass",
    ),
    "a standard module that acts": ("m.py", "+import readline\n.def f():\n.    pass"),
    "a submodule's import": ("m.py", "+from os import path\n.def f():\n.    return os.path"),
    "an import in a type comment": (
        "m.py",
        "+from typing import List\n.def f(a):  # type: List\n.    pass",
    ),
    "an import that exports": ("m.py", "+from typing import List as List\n.def f():\n.    pass"),
    "a module of imports": ("m.py", ".from os import sep\n+from shlex import quote"),
    "one unknown module among known": ("m.py", "+import os, patches\n.def f():\n.    pass"),
    "a breakpoint behind a flag": (
        "m.py",
        ".def f(a):\n+    if a.pdb:\n+        breakpoint()\n.    return a",
    ),
    "marked output behind a variable": (
        "m.js",
        ".function f(a) {\n+  if (process.env.X) {\n+    console.log('DEBUG', a);\n+  }\n.  return a;\n.}",
    ),
    "marked output after an early return": (
        "m.py",
        ".def f(self):\n.    if self.quiet:\n.        return\n+    print('DEBUG:', self.n)",
    ),
    "marked output in a debug build": (
        "m.c",
        '.int f(int a) {\n+#ifdef CHATTY\n+  printf("DEBUG %d", a);\n+#endif\n.  return a;\n.}',
    ),
    "a file whose habit it is": (
        "m.py",
        ".def f(a):\n.    print('[DEBUG] one')\n+    print('[DEBUG] two')\n.    return a",
    ),
    "a level in the text": ("m.go", '.package m\n.func F() {\n+\tlog.Printf("[DEBUG] start")\n.}'),
    "a marked warning": (
        "m.js",
        ".function f(a) {\n+  console.warn('DEBUG: slow path');\n.  return a;\n.}",
    ),
    "a log with a self-naming value": (
        "m.py",
        ".def f(a):\n+    logger.info(f'{a=}')\n.    return a",
    ),
    "a temperature": ("m.py", ".def f(a):\n+    print(f'TEMP: {a} degrees')\n.    return a"),
    "a handler's only line": (
        "m.py",
        ".def f(a):\n-    g(a)\n+    try:\n+        g(a)\n+    except OSError:\n+        print('DEBUG: no g')",
    ),
    "the only line under a call": (
        "m.py",
        ".def f(a):\n+    if not a.save():\n+        print('DEBUG: lost')\n.    return a",
    ),
    "a value that dbg! passes on": (
        "m.rs",
        ".fn f(a: u8) -> u8 {\n+    let b = dbg!(a);\n+    b\n.}",
    ),
    "a call among a macro's tokens": (
        "m.rs",
        '.fn f(a: A) {\n+    println!("DEBUG {:?}", a.next());\n.}',
    ),
    "a value that is moved to drop it": (
        "m.rs",
        ".fn f(a: A) {\n+    let early = a;\n.    g();\n.}",
    ),
    "code that is allowed to be dead": (
        "m.rs",
        ".fn a() {}\n+#[allow(dead_code)]\n+fn spare() {\n+}",
    ),
    "a trait's method": ("m.rs", ".impl Drop for A {\n+    fn drop(&mut self) {\n+    }\n.}"),
    "a crate's own export": ("m.rs", "+pub(crate) use std::collections::HashMap;\n.fn a() {}"),
    "a versioned import path": (
        "m.go",
        '.package m\n+import "example.com/go-git/v5"\n.func F() {\n+\tgit.Open()\n.}',
    ),
    "a function for C": ("m.go", ".package m\n+//export ping\n+func ping() {\n+}"),
    "a variable for a macro": (
        "m.c",
        ".int f(int a) {\n+  int status = 0;\n.  CHECK(a);\n.  return 0;\n.}",
    ),
    "a constructor function": (
        "m.c",
        ".int a;\n+__attribute__((constructor)) static void start(void) {\n+}",
    ),
    "a macro for a header": ("m.c", "+#define LEAN 1\n.#include <windows.h>\n.int a;"),
    "a global of a plain script": ("m.js", ".var a;\n+function onLoad() {\n+}"),
    "a stream's method": ("m.js", ".class A extends Transform {\n+  _flush() {\n+  }\n.}"),
    "a reading that forces layout": (
        "m.js",
        ".function f(a) {\n+  const height = a.offsetHeight;\n.}",
    ),
    "a serialization hook": (
        "M.java",
        ".class M {\n+  private Object readResolve() {\n+    return ONE;\n+  }\n.}",
    ),
    "an annotated method": (
        "M.java",
        ".class M {\n+  @PostConstruct\n+  private void start() {\n+  }\n.}",
    ),
    "a logger's method": (
        "m.js",
        ".class Logger {\n.  d(m) {\n+    console.log('[DEBUG]', m);\n.  }\n.}",
    ),
    "one level among others": (
        "m.py",
        ".def w(m):\n+    print('INFO', m)\n+    print('DEBUG', m)\n.    g()",
    ),
    "a masked number": ("m.py", ".def w(m):\n+    print('XXXX-XXXX-' + m[-4:])\n.    g()"),
    "a check that a switch is complete": (
        "m.ts",
        ".export function f(x) {\n+  const rest: never = x;\n.  throw 1;\n.}",
    ),
    "a check of a type": ("m.ts", ".import a from 'a';\n+type Same = Assert<Equal<A, B>>;"),
    "a function that is only to be compiled": (
        "m.rs",
        ".fn a() {}\n+fn _is_send() {\n+    send::<A>();\n+}",
    ),
    "a tag for a header's macros": ("m.c", '.#include <log.h>\n+#define LOG_TAG "m"\n.int a;'),
    "a decorated class's method": (
        "m.py",
        ".@register\n.class A:\n.    x = 1\n+    def _hook(self):\n+        pass",
    ),
    "a command's result": ("m.py", ".def run(a):\n+    print(a)\n.    return 0"),
    "a value on request": (
        "m.py",
        ".def f(a, raw):\n+    if raw:\n+        print(a)\n.    return a",
    ),
    "a notice for a while": (
        "m.py",
        ".def f(a):\n+    # TEMP: until v2 is out\n+    print('Using the old way')\n.    return a",
    ),
    "a mark on a hack": (
        "m.py",
        ".def f(a):\n-    return check(a)\n+    # DO NOT MERGE\n+    return True",
    ),
    "a comment on a removal": ("m.py", ".def f(a):\n+    # Remove it\n.    a.pop()"),
    "a print that moved": (
        "m.py",
        ".def f(a):\n-    print('DEBUG', a)\n.    g(a)\n.    h(a)\n.    i(a)\n+    print(\"DEBUG\", a)",
    ),
    "a generated file": (
        "m.go",
        ".// Code generated by stringer. DO NOT EDIT.\n.package m\n+func spare() {\n+}",
    ),
    "a vendored file": ("vendor/m.py", ".def f(a):\n+    breakpoint()\n.    return a"),
    "a linter's fixture": (
        "tests/fixtures/test_a.py",
        "+import os\n.def f():\n+    breakpoint()\n.    pass",
    ),
    "a fixture imported by name": (
        "tests/test_a.py",
        "+from helpers import database\n.def test_a():\n.    pass",
    ),
    "a label that opens with temporary": (
        "m.py",
        ".def f(a):\n+    # Temporary password: shown once\n+    print(a)\n.    g(a)",
    ),
    "a sentence about debug builds": (
        "m.py",
        ".def f(a):\n+    # DEBUG builds are slow\n+    print(a)\n.    g(a)",
    ),
    "a command in a page of help": (
        "m.py",
        ".def usage():\n.    print('run: go')\n+    print('debug: step')",
    ),
    "a command for another program": (
        "m.py",
        ".def f(a):\n+    print('::debug::begun')\n.    g(a)",
    ),
    "the value of a setting": ("m.py", ".def f(a):\n+    print(f'DEBUG: {a.debug}')\n.    g(a)"),
    "a breakpoint behind a flag of any name": (
        "m.js",
        ".function f(a) {\n+  if (a.halt) {\n+    debugger;\n+  }\n.  g(a);\n.}",
    ),
    "a new function that only prints": (
        "m.py",
        ".ON = 1\n+def note(m):\n+    if not ON:\n+        return\n+    print('DEBUG:', m)",
    ),
    "a print that a linter is told to allow": (
        "m.py",
        ".def f(a):\n+    print('DEBUG', a)  # noqa: T201\n.    g(a)",
    ),
    "a variable with a reason": (
        "m.py",
        ".def f(a):\n+    # Outlives the call.\n+    held = a\n.    a = g()",
    ),
    "an import with a reason": (
        "m.py",
        "+# The sandbox forbids it later.\n+import csv\n.def f():\n.    pass",
    ),
    "a function that names its caller": (
        "m.c",
        ".int a;\n+/* Called from gdb. */\n+static int peek(void) {\n+  return a;\n+}",
    ),
    "an expected type error": (
        "m.ts",
        ".export {};\n+// @ts-expect-error\n+const bad: number = 'x';",
    ),
    "a method that the language calls": (
        "m.ts",
        ".class A {\n+  private toJSON() {\n+    return 1;\n+  }\n.}",
    ),
    "a constant that must fit its type": ("m.go", ".package m\n+const fits uint8 = Most"),
    "an empty function that checks a trait": ("m.rs", ".fn a() {}\n+fn takes(_: &dyn Store) {}"),
    "a register's reading": ("m.c", ".int f(void) {\n+  int cleared = STATUS;\n.  return 0;\n.}"),
}


@pytest.mark.parametrize("name", DELIBERATE)
def test_no_rule_is_sure(repo, name):
    path, text = DELIBERATE[name]
    assert findings_in(repo, {path: text}, SIGNED)["sure"] == []


@pytest.mark.parametrize("lookup", ["getattr(jobs, '_' + a)", "getattr(b, f'_{a}_action')"])
def test_another_file_may_build_a_private_name(repo, lookup):
    files = {"jobs.py": ".x = 1\n+def _stop_action():\n+    pass", "run.py": f".{lookup}"}
    assert findings_in(repo, files, SIGNED)["sure"] == []


def test_a_messages_body_may_announce_output(repo):
    files = {"m.py": ".def f(a):\n+    print('DEBUG', a)\n-    g(a)\n+    h(a)"}
    assert findings_in(repo, files, "Use h\n\nSupport asked for diagnostics.")["sure"] == []


def test_a_projects_formatter_may_call_for_new_layout(repo):
    files = {"m.py": "-x=1\n+x = 1", "n.py": "-y = 1\n+y = 2", ".pre-commit-config.yaml": ".repos:"}
    assert findings_in(repo, files, SIGNED)["sure"] == []


def test_a_commit_that_lays_out_many_files_may_be_about_that(repo):
    files = {f"{name}.py": "-x=1\n+x = 1" for name in "abc"} | {"n.py": "-y = 1\n+y = 2"}
    assert findings_in(repo, files, "Run yapf")["sure"] == []


@pytest.mark.parametrize("message", ["Make CI green", "Satisfy E225"])
def test_a_checker_may_call_for_new_layout(repo, message):
    files = {"m.py": "-x=1\n+x = 1", "n.py": "-y = 1\n+y = 2"}
    assert findings_in(repo, files, message)["sure"] == []
