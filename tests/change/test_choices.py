"""What picked lines take, and what goes along. `picking` explains the signs."""

import pytest

from change.picking import choose, cut, drop, expected
from git_trim.change.choices import grow_choice
from git_trim.change.content import content_without
from git_trim.change.model import LineRange

TAKEN = {
    "one line of a comment": {"a.py": """
        +# The limit is the server's.
        *# It used to be 10.
        +LIMIT = 20
    """},
    "a paragraph of a docstring": {"a.py": '''
        +def f(x):
        +    """Double it.
        !
        *    Args:
        *        x: A number.
        +    """
        +    return 2 * x
    '''},
    "a middle paragraph of a block comment": {"a.js": """
        +/**
        + * Doubles it.
        + *
        * * This was changed.
        ! *
        + * @param x
        + */
        +function f(x) {}
    """},
    "a docstring goes back to one line": {"a.py": '''
        .def f(x):
        ~    """Double it."""
        !    """Double it.
        !
        *    It used to triple it.
        !    """
        .    return 2 * x
    '''},
    "a docstring, and not its function": {"a.py": '''
        +def f(x):
        *    """Double it."""
        +    return 2 * x
    '''},
    "a reworded comment goes back": {"a.py": """
        ~# Retry three times.
        *# Retry three times (now fixed).
        -tries = 2
        +tries = 3
    """},
    "a statement takes its comment": {"a.py": """
        .def f(x):
        !    # Show the value.
        *    print(x)
        .    return x
    """},
    "a comment about a later statement stays": {"a.py": """
        .def f(items):
        +    # Sort the items by their weight.
        *    print("here")
        +    items.sort(key=weight)
        .    return items
    """},
    "a test, with the import that only it used": {"test_a.py": """
        !import os
        .import a
        .
        .
        .def test_one():
        .    assert a.one()
        !
        !
        *def test_two():
        *    assert os.sep
    """},
    "one assertion of a test": {"a.test.js": """
        +it("adds", () => {
        +  expect(add(1, 2)).toBe(3);
        *  expect(add).toBeDefined();
        +});
    """},
    "entries of a dict": {"a.py": """
        +LIMITS = {
        +    "a": 1,
        *    "b": [
        *        2,
        *    ],
        +    "c": 3,
        +}
    """},
    "an entry of an old list": {"a.rs": """
        .const ALL: &[u8] = &[
        .    1,
        +    2,
        *    3,
        .];
    """},
    "a variant takes its match arm": {"a.rs": """
        .enum Shape {
        .    Round,
        *    Square,
        .}
        .fn sides(shape: Shape) -> u8 {
        .    match shape {
        .        Shape::Round => 0,
        !        Shape::Square => 4,
        .    }
        .}
    """},
    "a field takes its values": {"a.go": """
        .package a
        .type T struct {
        .	A int
        *	DebugLevel int
        .}
    """, "b.go": """
        .package a
        +var t = T{
        +	A: 1,
        !	DebugLevel: 2,
        +}
    """},
    "an export is no unused import": {"a.rs": """
        +pub use other::Thing;
        .fn f() {
        *    Thing::new();
        .}
    """},
    "a statement takes its heredoc": {"a.rb": """
        .def f
        *  puts <<~TEXT
        !    one
        !  TEXT
        .  g
        .end
    """},
    "a decorator": {"a.py": """
        !from functools import cache
        *@cache
        +def f():
        +    return 1
    """},
    "an attribute": {"a.rs": """
        *#[allow(dead_code)]
        +fn f() {}
    """},
    "a link of a chain": {"a.js": """
        +const names = users
        *  .filter((user) => user)
        +  .map((user) => user.name);
    """},
    "a condition": {"a.py": """
        +ok = (
        +    a
        *    and b is not None
        +    and c
        +)
    """},
    "an element and an attribute": {"a.tsx": """
        +const view = (
        +  <Panel
        +    title="a"
        *    debug={true}
        +  >
        *    <Hint>
        *      old
        *    </Hint>
        +    <Body />
        +  </Panel>
        +);
    """},
    "a line of a string": {"a.py": '''
        +PROMPT = """
        +Be brief.
        *Be very brief.
        +"""
    '''},
    "a parameter, with its arguments": {"a.py": """
        +def render_page(
        +    page,
        *    verbose=False,
        +):
        !    if verbose:
        !        log(page)
        +    return page
    """, "b.py": """
        +from a import render_page
        +render_page(
        +    1,
        !    verbose=True,
        +)
        +render_page(
        +    2,
        !    True,
        +)
        +render_page(3)
    """},
    "a parameter of an old function": {"a.js": """
        ~function area(w, h) {
        *function area(w, h, unit) {
        .  return w * h;
        .}
        ~area(1, 2);
        !area(1, 2, "cm");
    """},
    "a definition, with its uses and its place in lists": {"a.py": """
        .import os
        *def old_name():
        *    return 1
        +def new_name():
        +    return 2
    """, "b.py": """
        +from a import (
        +    new_name,
        !    old_name,
        +)
        +ALL = [
        +    new_name,
        !    old_name,
        +]
        !old_name()
    """},
    "a list of imports goes with its last entry": {"a.ts": """
        !import {
        !  one,
        !  two,
        !} from "./numbers";
        .run();
        *log(one, two);
    """},
    "a method of a common name leaves other calls alone": {"a.py": """
        .class Store:
        .    size = 1
        *    def get(self):
        *        return 1
    """, "b.py": """
        .import a
        +print({}.get("x"))
    """},
    "a keyword or a key is no use of a local": {"a.py": """
        .def f():
        *    size = 1
        +    g(size=2)
        +    h({"size": 3})
        .    return 0
    """},
    "a helper stays though its last use goes": {"a.py": """
        +def _helper():
        +    return 1
        .def f():
        *    _helper()
        .    return 0
    """},
    "an unused local would not compile": {"a.go": """
        .package a
        .func f() {
        !	n := 1
        *	println(n)
        .	g()
        .}
    """},
    "an emptied block": {"a.c": """
        .void f(void) {
        !  if (verbose) {
        *    puts("x");
        !  }
        .  g();
        .}
    """},
    "an emptied else, and not its if": {"a.js": """
        +if (a) {
        +  b();
        !} else {
        *  c();
        +}
    """},
    "a try goes with its body": {"a.py": """
        .def f():
        !    try:
        *        log()
        !    except OSError:
        !        pass
        .    return 1
    """},
    "one handler of two": {"a.py": """
        +try:
        +    f()
        +except KeyError:
        +    g()
        *except Exception:
        *    pass
    """},
    "a closing bracket does not name its function": {"a.js": """
        +function a() {
        +  one();
        ?}
        *function b() {
        *  two();
        !}
    """},
    "an import of a file that goes": {"extra.rs": """
        *pub fn f() {}
    """, "lib.rs": """
        .pub mod old;
        !pub mod extra;
    """},
    "a moved line goes back": {"a.py": """
        .def f():
        ~    lock()
        .    one()
        .    two()
        *    lock()
        .    three()
    """},
    "a line that moved to another file goes back": {"a.py": """
        .def f():
        ~    check_permissions(user, path)
        .    return 1
    """, "b.py": """
        .def g():
        *    check_permissions(user, path)
        .    return 2
    """},
    "an alias for an old name, and not the renaming": {"a.py": """
        -def status(self):
        +def execution_status(self):
        .    return 1
        *def status(self):
        *    return execution_status(self)
    """},
    "an import that the module has too": {"a.py": """
        .import os
        .def f():
        *    import os
        +    print(os.sep)
        .    return 1
    """},
    "a statement that borrowed an old bracket": {"a.py": """
        .def f():
        -    start(
        -        1,
        -    )
        +    if ready:
        +        start(
        +            1,
        +        )
        *    log(
        *        2,
        !    )
    """},
    "a helper above a changed signature": {"a.py": """
        *def unused(a, b):
        *    return 0
        !
        !
        -def add(a, b):
        +def add(a, b, c=0, *, exact=False):
        .    return a + b
    """},
    "lines of a document": {"a.md": """
        .# Title
        +
        +Keep this.
        *Not this.
        !
        *## Notes
        !
        *None of these.
        +
        +The end.
    """},
    "a line in a block of code leaves its fence": {"a.md": """
        +```sh
        +one
        *two
        +```
    """},
    "the last entry of JSON gives back the comma": {"a.json": """
        .{
        ~  "a": 1
        !  "a": 1,
        *  "b": 2
        .}
    """},
    "a key of JSON takes its value": {"a.json": """
        +{
        *  "a": {
        !    "b": 1
        !  },
        +  "c": 2
        +}
    """},
    "a table of TOML takes its keys": {"a.toml": """
        +[one]
        +a = 1
        *[two]
        !b = 2
        +[three]
    """},
    "a key of YAML takes its list": {"a.yml": """
        +name: a
        *steps:
        !- one
        !- two
        +other: b
    """},
    "a key of YAML goes with its last value": {"a.yml": """
        +name: a
        !env:
        *  DEBUG: 1
        +other: b
    """},
}  # fmt: skip


@pytest.mark.parametrize("name", TAKEN)
def test_picks_take_what_they_must(name):
    assert drop(TAKEN[name]) == (expected(TAKEN[name]), [])


UNWRAPPED = {
    "try": ("a.py", '''
        .def f():
        *    try:
        +        text = """
        +  as it is"""
        +        if text:
        +            g()
        *    except Exception:
        *        pass
        .    return 1
    ''', 'def f():\n    text = """\n  as it is"""\n    if text:\n        g()\n    return 1\n'),
    "try, by its only handler": ("a.js", """
        +try {
        +  a();
        +} catch (error) {
        *  console.log(error);
        +}
    """, "a();\n"),
    "try, alone in a block and under comments": ("a.py", """
        +if ready:
        +    # Ask for a prompt.
        *    try:
        +        # One.
        +
        +        write()
        *    except Exception:
        *        # Never mind.
        *        pass
    """, "if ready:\n    # Ask for a prompt.\n    # One.\n\n    write()\n"),
    "try with finally": ("A.java", """
        .class A { void f() {
        *  try {
        +    a();
        *  } catch (Exception e) {
        *    b();
        *  } finally {
        +    c();
        *  }
        .} }
    """, "class A { void f() {\n  a();\n  c();\n} }\n"),
    "if around old and edited lines": ("a.py", """
        .def f(x):
        -    one(x)
        -    two(x, 1)
        *    if x is not None:
        +        one(x)
        +        two(x, 2)
        +        three()
    """, "def f(x):\n    one(x)\n    two(x, 2)\n    three()\n"),
    "if, leaving its else": ("a.py", """
        *if legacy:
        *    old()
        *else:
        +    new()
    """, "new()\n"),
    "two at once": ("a.go", """
        .package a
        .func f() {
        *	if a {
        *		if b {
        +			c()
        *		}
        *	}
        .}
    """, "package a\nfunc f() {\n\tc()\n}\n"),
    "begin": ("a.rb", """
        *begin
        +  a
        *rescue
        *  nil
        *end
    """, "a\n"),
    "a guard goes whole": ("a.py", """
        .def f(x):
        *    if x is None:
        +        return 0
        .    return x
    """, "def f(x):\n    return x\n"),
    "a header that binds goes whole": ("a.rs", """
        .fn f() {
        *    if let Some(x) = y {
        +        g(x);
        +    }
        .    h();
        .}
    """, "fn f() {\n    h();\n}\n"),
}  # fmt: skip


@pytest.mark.parametrize("name", UNWRAPPED)
def test_a_wrapper_goes_from_around_its_body(name):
    path, marked, left = UNWRAPPED[name]
    assert drop({path: marked}) == ({path: left}, [])


REFUSED = {
    "The test at test_a.py:3 uses it": {"a.py": """
        .import os
        ?# Checks the header.
        ?def check_header():
        ?    one()
        ?    two()
        *print(1)
    """, "test_a.py": """
        +from a import check_header
        +def test_it():
        +    assert check_header()
    """},
    "The test at test_a.py:3 uses": {"a.py": """
        .import os
        ?def check(): ...
    """, "test_a.py": """
        +from a import check as renamed
        .import os
        +renamed()
    """},
    "The test at test_b.py:4 uses it": {"a.py": """
        .import os
        ?def check_header(): ...
    """, "test_b.py": """
        !from a import check_header
        .import os
        *sample = 1
        !assert check_header(sample)
    """},
    "b.py:1 imports `two` on one line": {"a.py": """
        +one = 1
        ?two = 2
    """, "b.py": """
        +from a import one, two
        +print(one)
    """},
    "The base has it too": {"a.py": """
        .def f():
        -    check_permissions(user, path)
        -    write_the_audit_log(user, path)
        .    return 1
    """, "b.py": """
        .def g():
        ?    check_permissions(user, path)
        +    write_the_audit_log(user, path)
        .    return 2
    """},
    "a.py:6 passes `fast`": {"a.py": """
        +def run(
        +    job,
        ?    fast,
        +):
        +    return job
        +run(1, True)
    """},
    "It would leave the block under `if a:` empty": {"a.py": """
        +if a:
        ?    b()
        +else:
        +    c()
    """},
    "Without it, a.json would have a syntax error": {"a.json": """
        +{
        *  "a": 1,
        +  "b": 2,
        ?  "c": 3
        +}
    """},
}  # fmt: skip


@pytest.mark.parametrize("sentence", REFUSED)
def test_only_the_picks_at_fault_are_refused(sentence):
    left, refusals = drop(REFUSED[sentence])
    assert left == expected(REFUSED[sentence])
    assert len(refusals) == 1 and refusals[0].startswith(sentence)


def test_code_goes_with_its_test_if_both_are_named():
    files = {
        "a.py": ".import os\n*def check_header():\n*    return 1",
        "test_a.py": "!from a import check_header\n.x = 1\n*def test_it():\n*    check_header()",
    }
    assert drop(files) == (expected(files), [])


def test_the_piece_of_a_try_leaves_its_body():
    change = cut({"a.py": "+try:\n+    one()\n+except OSError:\n+    pass"})
    choice = grow_choice(change, change.pieces[:1])
    assert content_without(change.files[0], set(choice.pieces)) == b"one()\n"
    # A search has not read the body, so it takes all or nothing.
    assert change.search_needs((), "piece").close(frozenset(), [0]) == {0, 1, 2}


def test_what_is_kept_never_goes():
    change = cut({"a.py": "+import os\n+x = os.sep\n+y = x"})
    imported, x, y = change.pieces
    assert grow_choice(change, [x], kept=[y]).refused == {x: "a.py:3 needs it, and is to be kept."}
    assert grow_choice(change, [x], kept=[imported]) == ({x: x, y: x}, {})


def test_a_range_inside_another_can_go_alone():
    inner, outer = LineRange("a.py", 2, 2), LineRange("a.py", 1, 3)
    change = cut({"a.py": "+# one\n+# two\n+# three\n+x = 1"}, [outer, inner])
    assert choose(change, [inner])[0] == {"a.py": "# one\n# three\nx = 1\n"}
    assert choose(change, [outer])[0] == {"a.py": "x = 1\n"}
