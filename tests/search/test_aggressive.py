"""--aggressive cuts inside an edit, and leaves nothing half done."""

import pytest

import git_trim
from marked import versions

#: The tests need each line that has `needed` in it.
CASES = {
    "a guard beside the fix": """
        .def f(a):
        !    if a is None:
        !        raise TypeError
        -    return a
        +    return needed(a)
        """,
    "a helper with its one call, and the helper's import": """
        !import re
        !def _tidy(a):
        !    return re.sub(" +", " ", a)
        .def f(a):
        !    a = _tidy(a)
        -    return a
        +    return needed(a)
        """,
    "a wrapper around old code": """
        .def f(a):
        ~    run(a)
        !    try:
        !        run(a)
        !    except OSError:
        !        pass
        +    needed()
        """,
    "a comment goes with its code": """
        .def f(a):
        .    '''Round.'''
        !    # None passes through.
        !    if a is None:
        !        return a
        .    return round(a)
        .def g():
        +    '''Now documented.'''
        +    needed()
        .    pass
        """,
    "not half of a rewritten block": """
        .def f(a):
        -    return legacy(a, 1, 2)
        +    result = needed(a)
        +    result.freeze()
        +    return result
        """,
    "not the lines that the fix made redundant": """
        +import functools
        .def f(method):
        +    @functools.wraps(needed)
        .    def inner():
        .        pass
        -    inner.__name__ = method.__name__
        .    return inner
        """,
    "not an assignment that another branch also makes": """
        .def f(a):
        +    if a:
        +        options = {}
        +    else:
        +        options = None
        +    needed(options)
        .    pass
        """,
    "not a deleted import whose last user went": """
        -import os
        .def f():
        -    return os.getcwd()
        +    return needed()
        """,
    "not a hash whose equality stays": """
        .class A:
        .    def __eq__(self, other):
        -        return self.a == other.a
        +        return self.needed == other.needed
        .    def __hash__(self):
        -        return hash(self.a)
        +        return hash(self.b)
        """,
    "code after a rewritten function": """
        .def f(a, b):
        -    return a - b
        +    r = needed(a)
        +    return r
        !if __name__ == "__main__":
        !    run()
        """,
    "not a call that follows a new signature": """
        -def f(x):
        +def f(x, needed):
        .    pass
        .def g():
        -    return f(1)
        +    return f(1, 0)
        """,
    "not half of a move": """
        .def f(arguments):
        +    arguments.extend(needed)
        .    first()
        .    second()
        -    arguments.extend(needed)
        """,
}

BRACES = """
    .int f(int a) {
    -    return a;
    +    return needed(a);
    .}
    !
    !int g(int a) {
    !    return f(a) + g(a - 1);
    !}
    """


def minimized(path, marked, **settings):
    base, tip, expected = versions(marked)
    wanted = tip.index("needed")

    def passes(files):
        lines = files[path].splitlines()
        in_order = "first()" not in tip or 0 <= files[path].find("needed") <= wanted
        return in_order and all(line in lines for line in tip.splitlines() if "needed" in line)

    files, _ = git_trim.minimize([[(path, base, tip)]], passes, aggressive=True, **settings)
    return files[path], expected, tip


@pytest.mark.parametrize("name", CASES)
def test_what_goes(name):
    text, expected, _ = minimized("m.py", CASES[name])
    assert text == expected


def test_a_new_function_does_not_borrow_the_brace_before_it():
    text, expected, _ = minimized("m.c", BRACES)
    assert text == expected


@pytest.mark.parametrize("level", ["step", "file", "edit"])
def test_a_coarser_level_keeps_the_edit_whole(level):
    text, _, tip = minimized("m.py", CASES["a guard beside the fix"], level=level)
    assert text == tip


def test_other_text_is_cut_into_edits():
    text, expected, _ = minimized("m.rb", "-a\n+needed\n.b\n.c\n!d")
    assert text == expected


def test_a_name_that_another_file_uses_stays():
    steps = [[("a.py", "", "def helper():\n    pass\n"), ("b.py", "", "import a\na.helper()\n")]]
    files, result = git_trim.minimize(steps, lambda f: "helper()" in f["b.py"], aggressive=True)
    assert "def helper" in files["a.py"]
    assert not result.removed


@pytest.mark.parametrize("attempt", ["total = wrap(total, 1 << 16)", "clamp(state, limit=3)"])
def test_a_replaced_line_comes_back_though_a_later_step_wrote_beside_it(attempt):
    base = (
        "def f(total):\n    start()\n    reduce_in_place()  # Only so much was added.\n    end()\n"
    )
    tried = base.replace("reduce_in_place()  # Only so much was added.", attempt)

    def fixed(text):
        return text.replace("start()\n", "start()\n    needed()\n")

    steps = [[("m.py", base, tried)], [("m.py", tried, fixed(tried))]]
    files, _ = git_trim.minimize(steps, lambda f: "needed" in f["m.py"], aggressive=True)
    assert files["m.py"] == fixed(base)
