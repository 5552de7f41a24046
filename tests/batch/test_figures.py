from xml.etree import ElementTree

import pytest

from git_trim.batch.display import render_chart, render_table
from git_trim.batch.figures import patch_size, same_change
from git_trim.batch.record import Record
from git_trim.batch.summary import summarise


def diff(path, *rows, new=False):
    old = sum(row[0] != "+" for row in rows)
    header = f"diff --git a/{path} b/{path}\n" + "new file mode 100644\n" * new
    header += f"--- {'/dev/null' if new else 'a/' + path}\n+++ b/{path}\n"
    hunk = f"@@ -1,{old} +1,{sum(row[0] != '-' for row in rows)} @@\n"
    return header + hunk + "".join(f"{row}\n" for row in rows)


FIX = diff("src/_pytest/a.py", "--- a comment in SQL", "+++ b")
SLOP = diff("tests/test_new.py", "+1", "+2", "+3", new=True)


def test_lines_are_counted_by_the_kind_of_file():
    others = diff("tox.ini", "+x") + diff("tests/a.py", "-x", " y", "+z") + diff("a b.rst", "-x")
    counts = {"source": 2, "scratch": 3, "build": 1, "tests": 2, "docs": 1, "edits": 5}
    assert patch_size(FIX + SLOP + others) == counts


def test_equality_ignores_context_but_not_files():
    assert same_change(diff("a", "-x", "+y"), diff("a", " c", "-x", "+y", " d"))
    assert not same_change(diff("a", "-x", "+y"), diff("b", "-x", "+y"))
    assert not same_change(diff("a", "-x", "+y"), diff("a", "-x", "+y", "+y"))


def test_the_signature_of_a_mailed_fix_is_no_part_of_it():
    assert same_change(FIX, f"Subject: Fix\n\n---\n{FIX}-- \n2.39\n")


def test_sizes_cover_what_is_resolved_before_and_after():
    def record(name, before, after):
        result = {"status": "trimmed", "runs": 3, "original_patch": FIX + SLOP, "patch": FIX}
        return Record(name, "", "", "", result, None, before, after, FIX)

    records = [record("kept", True, True), record("broke", True, False)]
    records += [record("never", False, False), Record("bad\x1b", "", "", error="No image.\nPull.")]
    summary = summarise(records, 5)
    assert summary["statuses"] == {"trimmed": 3, "failed": 1, "pending": 1}
    assert summary["lines"]["all"] == {"before": 5, "after": 2}
    assert summary["resolved"] == {"before": 2, "after": 1, "graded": 3, "broken": ["broke"]}
    assert summary["equal_to_developer_patch"] == {"before": 0, "after": 1}
    table = render_table(summary)
    assert "-60.0%" in table and "No longer resolved: broke" in table and "\x1b" not in table
    assert "5 → 2 (-60.0%)" in "".join(ElementTree.fromstring(render_chart(summary)).itertext())


def test_the_kernel_table_averages_over_each_bugs_runs_and_then_over_bugs():
    def record(bug, before, after, **more):
        result = {"status": "trimmed", "runs": 1, "original_patch": before, "patch": after}
        return Record(bug, "", "", result=result, **more)

    four, two = diff("a.c", *["+x"] * 4) + diff("new.c", "+x", new=True), diff("a.c", "+x", "+x")
    records = [
        record("one", four, two),
        record("one", four, two, resolved_before=True, resolved_after=False),
        record("two", two, four),
        record("two", two, diff("other.h", "+x")),
        Record("two", "", "", submitted=two, error="No server."),
        record("python", FIX, FIX),
    ]
    summary = summarise(records, 6)
    assert summary["kernel"] == {
        "bugs": 2,
        "trajectories": 5,
        "mean_lines": {"before": 3, "after": 2.5},
        "delta_slop": pytest.approx(1 / 6),
        "fallbacks": 3,
        "clamped": 1,
    }
    assert "3.00    2.50   -16.7%" in render_table(summary)
