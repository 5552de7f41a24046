"""What the user says must stay."""

import pytest

from git_trim.rules.globs import matches_any
from rule_examples import findings_in, planned, wanted_lines

KEPT_BY_COMMENT = {
    "beside a statement": ".def f():\n+    breakpoint()  # trim: keep\n!    print('DEBUG')\n.    g()",
    "above a statement": ".def f():\n+    # trim: keep\n+    breakpoint()\n!    print('DEBUG')\n.    g()",
    "on a block": ".x = 1\n+# trim: keep, for next week\n+def _f():\n+    breakpoint()\n!breakpoint()",
    "on an old block": ".def f():  # trim: keep\n+    breakpoint()\n.    g()\n!breakpoint()",
    "at the top": ".# trim: keep\n.x = 1\n+breakpoint()",
    "with what it uses": "+import sys\n.def f():\n+    print('DEBUG', file=sys.stderr)  # trim: keep\n.    g()",
    "but not in a string": ".x = 1\n!print('DEBUG # trim: keep')",
}


@pytest.mark.parametrize("name", KEPT_BY_COMMENT)
def test_a_comment_keeps(repo, name):
    files = {"m.py": KEPT_BY_COMMENT[name]}
    assert findings_in(repo, files) == {"sure": wanted_lines(files), "suggested": []}


def test_a_comment_keeps_a_scratch_file(repo):
    files = {
        "repro.py": "+import m\n+\n+print(m)  # trim: keep",
        "NOTES.md": "+<!-- trim: keep -->",
    }
    assert findings_in(repo, files) == {"sure": [], "suggested": []}


@pytest.fixture
def slop(repo):
    repo.start({"src/m.py": "x = 1\n", "old/a.py": ""})
    text = "breakpoint()\nx = 1\nprint('DEBUG')\n"
    repo.commit({"src/m.py": text, "repro.py": "print(1)\n"})
    return repo


def found(repo, **settings):
    with planned(repo, **settings) as plan:
        places = [f"{f.pieces[0].path}:{f.pieces[0].position + 1}" for f in plan.findings]
        return sorted(places), [note.text for note in plan.notes]


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ({"keep": ("src/m.py:3",)}, ["repro.py:1", "src/m.py:1"]),
        ({"keep": ("./src/m.py:1-2",)}, ["repro.py:1", "src/m.py:3"]),
        ({"keep": ("src/m.py:1-1,3-3",)}, ["repro.py:1"]),
        ({"keep": ("src/", "old/")}, ["repro.py:1"]),
        ({"paths": ("src",)}, ["src/m.py:1", "src/m.py:3"]),
        ({"paths": ("repro.py",)}, ["repro.py:1"]),
    ],
)
def test_the_settings_keep(slop, settings, left):
    assert found(slop, **settings) == (left, [])


def test_ids_keep(slop):
    with planned(slop) as plan:
        ids = (plan.change.file("repro.py").id, plan.change.file("src/m.py").pieces[0].id)
    assert found(slop, keep=ids) == (["src/m.py:3"], [])


@pytest.mark.parametrize("value", ["scr/", "src/m.py:40-50", "0123abc", "a\\"])
def test_a_keep_that_matches_nothing_gives_a_notice(slop, value):
    assert found(slop, keep=(value,))[1] == [f"`keep` has '{value}', which matches nothing."]


@pytest.mark.parametrize(
    "glob",
    [
        "x.py",
        "*.py",
        "b",
        "b/",
        "a/",
        "/a",
        "./a/b",
        "a/*",
        "a/*.py",
        "**/x.*",
        "a/**/x.py",
        "a/b/**",
        "a*.py",
        "x.py/",
    ],
)
def test_globs_protect_what_they_did_in_the_first_release(glob):
    assert matches_any("a/b/x.py", [glob])


@pytest.mark.parametrize("glob", ["y.py", "/b", "b/x.py", "a/x.py", "!y.py"])
def test_other_globs_do_not(glob):
    assert not matches_any("a/b/x.py", [glob])
