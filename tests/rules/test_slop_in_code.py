"""Slop inside source files. A rule must be sure of the `!` lines, and suggest the `?` lines."""

import pytest

from rule_examples import NO_SUGGESTIONS, SIGNED, findings_in, planned, wanted_lines

SLOP = {
    "m.py": """
        .import os
        !import sys
        !from pprint import pprint
        ?import requests
        !import plugins
        .
        .
        .def size(path):
        +    # Links count as nothing.
        +    if os.path.islink(path):
        !        print("\\nDEBUG: link", path, file=sys.stderr)
        +        return 0
        !    print("DEBUG", plugins)
        !    seen = 0
        !    seen += 1
        !    if len(path) < 5:  # Log the first
        !        pprint("DBG", seen)
        !    import pdb; pdb.set_trace()
        !    logger.info("DEBUG: size of %s", path)
        !    print(path)  # TODO: remove
        ?    print("debug the size")
        !    if path:
        !        print("DEBUG", path)
        !    # Temporary: what is it?
        !    print("The path is", path)
        ?    print("items:", path)
        ?    print("DEBUG", path.pop())
        ?    name = str(path)
        ?    # old = amount * 0.9
        +    check(path)
        .    return os.stat(path).st_size
        !
        !
        !def _first(path):
        !    '''Never called.'''
        !    return _second(path)
        !
        !
        !def _second(path):
        !    return _first(path)
        """,
    "named.py": """
        ~from os import getcwd
        !from os import getcwd, listdir
        .def f():
        .    return getcwd()
        """,
    "pkg/__init__.py": """
        !from pprint import pprint
        ?import traceback
        +from .core import Thing
        .def f(a):
        !    pprint(a)  # DEBUG
        ?    traceback.print_stack()
        .    return a
        """,
    "above.py": """
        !def _spare(a):
        !    return a
        !
        !
        -def f(a):
        +def f(a, b):
        .    return a
        """,
    "marked.py": """
        .def f(items):
        ?    # TEMPORARY: only the first, to find the leak
        ?    items = items[:1]
        .    return sum(items)
        """,
    "pkg/spare.py": "!'''Doc.'''\n!\n!def _spare():\n!    pass",
    "tests/test_m.py": """
        !import json
        +import pytest
        !def _spare():
        !    pass
        +def test_a():
        ?    breakpoint()
        +    pytest.skip()
        """,
    "m.js": """
        !const util = require('util');
        .function f(a) {
        !  console.log('[DEBUG] a:', util.inspect(a));
        !  debugger;
        !  let count = 0;
        ?  console.error('DEBUG', a);
        -  return a - 1;
        +  return a + 1;
        .}
        !
        !// Gives it back.
        !const unused = (b) => {
        !  return same(b);
        !};
        .module.exports = { f };
        """,
    "m.ts": """
        !import { readFile } from "fs";
        .export function f(a: number): number {
        !  const before: number = a;
        .  return a;
        .}
        !type Spare = string;
        .export class A {
        !  private spare(): void {
        !  }
        .}
        """,
    "m.tsx": ".export function A() {\n!  console.log('here 2');\n.  return <b />;\n.}",
    "m.go": """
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
        !// spareHelper gives it back.
        !func spareHelper(a int) int {
        !\treturn a
        !}
        """,
    "block.go": '.package m\n!import (\n!\t"fmt"\n!)\n.func F() {\n!\tfmt.Println("DEBUG")\n.}',
    "m.rs": """
        !use std::collections::HashMap;
        !use std::io::BufReader;
        .pub fn f(a: i32) -> i32 {
        !    dbg!(a);
        !    let copy = &a;
        !    #[cfg(unix)]
        !    eprintln!("DEBUG copy = {copy} {}", a.to_string());
        .    a
        .}
        !
        !/// Makes one.
        !fn spare() -> HashMap<i32, i32> {
        !    HashMap::new()
        !}
        """,
    "m.c": """
        !#include <stdio.h>
        !#include <string.h>
        !static int spare(int a) {
        !    return a;
        !}
        !
        .uLong ZEXPORT f(int a) {
        !    int before = a;
        !    (void)before;
        !    fprintf(stderr, "DEBUG a=%d\\n", a);
        !    fflush(stderr);
        .    return a;
        .}
        ?#if 0
        ?int b = f();
        ?#endif
        """,
    "m.cpp": """
        !#include <iostream>
        .int f(int a) {
        !    std::cerr << "DEBUG " << a << std::endl;
        .    return a;
        .}
        """,
    "M.java": """
        !import java.util.List;
        .class M {
        .    int f(int a) {
        !        System.out.println("DEBUG a = " + a);
        .        return a;
        .    }
        !
        !    private int spare(List<String> all) {
        !        return 0;
        !    }
        .}
        """,
    "one.go": '.package m\n!import "fmt"\n.func main() {\n!\tfmt.Println("=== DEBUG ===")\n.}',
    "m.sh": '.f() {\n!  echo "DEBUG $1" >&2\n+  echo "DEBUG $1" > "$2"\n.  g\n.}',
    "m.rb": """
        .def f(a)
        !  binding.pry
        !  byebug
        !  require 'debug'; debugger
        !  puts "DEBUG #{a.inspect}"
        +  puts "Saved #{a}"
        .  a
        .end
        """,
    "M.cs": """
        .class M {
        .    int F(int a) {
        !        System.Diagnostics.Debugger.Break();
        !        Console.WriteLine($"DEBUG {a}");
        +        Console.WriteLine($"Saved {a}");
        .        return a;
        .    }
        .}
        """,
    "m.kt": """
        .fun f(a: Int): Int {
        !    Debug.waitForDebugger()
        !    println("DEBUG $a")
        +    println("Saved $a")
        .    return a
        .}
        """,
    "m.php": """
        .<?php
        .function f($a) {
        !    xdebug_break();
        !    dd($a);
        !    echo "DEBUG $a";
        ?    var_dump($a);
        +    echo "Saved $a";
        .    return $a;
        .}
        """,
    "layout.rs": "~fn f(a: u8, b: u8) -> u8 {\n!fn f(\n!    a: u8,\n!    b: u8,\n!) -> u8 {\n.    a + b\n.}",
    "layout.py": """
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
        """,
}


@pytest.mark.parametrize("path", SLOP)
def test_exactly_the_slop_is_found(repo, path):
    files = {path: SLOP[path]}
    assert findings_in(repo, files) == {
        "sure": wanted_lines(files),
        "suggested": wanted_lines(files, "?"),
    }


DUMP = {"m.py": ".def f(a):\n!    print('f:', a)\n.    return a"}


@pytest.mark.parametrize(
    ("message", "strength"),
    [
        (SIGNED, "sure"),
        ("Debug the failure", "sure"),
        ("wip", "suggested"),
        (SIGNED.replace("wip", "Show each value"), "suggested"),
    ],
)
def test_a_bare_dump_is_sure_only_from_an_agent_or_from_debugging(repo, message, strength):
    assert findings_in(repo, DUMP, message)[strength] == wanted_lines(DUMP)


HELPER = ".package a\n!func spare() {\n!}"
IMPORT = "!from shlex import quote\n.def f():\n.    pass"
STATIC = '!static int load(void) {\n!    return 1;\n!}\n.#include "template.h"'


@pytest.mark.parametrize(
    ("path", "text", "other", "its_text", "is_dead"),
    [
        ("a/a.go", HELPER, "b/b.go", ".func spare() {}", True),
        ("a/a.go", HELPER, "a/b.go", ".var x = spare", False),
        ("compat.py", IMPORT, "b.py", ".from compat import (\n.    quote,\n.)", False),
        ("compat.py", IMPORT, "b.py", ".patch('app.compat.quote')", False),
        ("compat.py", IMPORT, "b.py", ".import compat\n.from shlex import quote", True),
        (
            "a.rs",
            "!use std::rc::Rc;\n.mod b;",
            "a/b.rs",
            ".use super::*;\n.type A = Rc<u8>;",
            False,
        ),
        ("m.c", STATIC, "template.h", ".int run(void) { return load(); }", False),
        ("m.c", STATIC, "template.h", ".int run(void) { return 0; }", True),
    ],
)
def test_other_files_may_use_a_name(repo, path, text, other, its_text, is_dead):
    assert bool(findings_in(repo, {path: text, other: its_text})["sure"]) is is_dead


def test_what_a_doubted_piece_uses_is_not_dead(repo):
    repo.start({"m.py": "def f():\n    pass\n"})
    repo.commit({"m.py": "import math\ndef f():\n    return 1\n"}, "Give f a value")
    helper = "def _area(r):\n    return math.pi * r\n"
    repo.commit({"m.py": f"import math\ndef f():\n    return 1\n{helper}"}, "Measure circles")
    with planned(repo, rules=NO_SUGGESTIONS) as plan:
        assert [(f.rule, f.strength) for f in plan.findings] == [("dead", "suggested")] * 2
