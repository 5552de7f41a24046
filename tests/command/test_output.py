"""What a reviewer reads and answers."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from support import FIXED, SLOPPY, TEST

GUARD = "\n\ndef half(a):\n    return a / 2\n\n\nhalf(1)\n"

REPORT = """\
Can remove 4 of 6 changed lines (67%).
ID..ID: 6 -> 2 lines; 3 test runs in T s

To remove
  debug    calc.py:2     +1  print("DEBUG add", a, b)
  scratch  repro.py:1-3  +3  A script that nothing refers to, outside the project's tests.

What remains
diff --git a/calc.py b/calc.py
--- a/calc.py
+++ b/calc.py
@@ -1,2 +1,2 @@
 def add(a, b):
-    return a - b
+    return a + b

Nothing was changed. The result is commit ID.
Next: git trim main..HEAD --test 'python check.py' --apply
"""


def test_the_report_in_a_pipe_and_its_next_command(sloppy):
    done = sloppy.cli("main..HEAD", "--test", TEST)
    assert re.sub(r"[\d.]+ s\n", "T s\n", re.sub(r"\b[0-9a-f]{8}\b", "ID", done.stdout)) == REPORT
    assert done.stderr == f"Test (--test): {TEST}\n"
    assert "To undo: git trim undo" in sloppy.run("sh", "-c", done.stdout.split("Next: ")[1]).stdout
    assert sloppy.show("HEAD", "calc.py") == FIXED


def test_a_terminal_gets_colour_and_a_progress_bar(sloppy):
    ours, theirs = pty.openpty()
    argv, shown = ["git-trim", "--test", f"sleep 0.5; {TEST}"], b""
    variables = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen(argv, cwd=sloppy.path, stdout=theirs, stderr=theirs, env=variables):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    assert b"Removing slop" in shown
    assert b"\x1b[1mCan remove 4 of 6" in shown


def test_the_document_has_the_contracts_fields(sloppy):
    document = sloppy.trim("--apply")
    assert {"schema", "status", "base", "head", "commit", "lines", "runs", "tests"} <= set(document)
    keys = ("path", "lines", "step", "verdict", "reason", "removed")
    assert [[piece[key] for key in keys] for piece in document["pieces"]] == [
        ["calc.py", 1, 2, "slop", "debug", True],
        ["calc.py", 2, 2, "needed", "tests-fail", False],
        ["repro.py", 3, 1, "slop", "scratch", True],
    ]


@pytest.mark.parametrize(
    ("answers", "calc", "has_script"),
    [
        ("y\ny\ny\n", FIXED, False),
        ("n\n?\ny\nn\n", SLOPPY, True),
        ("n\nk\ny\nq\n", FIXED + GUARD, True),
        ("n\na\n", SLOPPY, False),
        ("", SLOPPY + GUARD, True),
    ],
)
def test_choosing_piece_by_piece(sloppy, answers, calc, has_script):
    sloppy.commit({"calc.py": SLOPPY + GUARD})
    sloppy.trim("-i", "--apply", stdin=answers)
    assert sloppy.show("HEAD", "calc.py") == calc
    assert bool(sloppy.show("HEAD", "repro.py")) == has_script


def test_a_chosen_set_that_fails_is_not_delivered(repo):
    text = "def a():\n    return {}\n\n\ndef b():\n    return {}\n"
    repo.start({"m.py": text.format(0, 0), "check.py": "import m\nassert m.a() or m.b()\n"})
    repo.commit({"m.py": text.format(1, 1)})
    document = repo.trim("-i", "--apply", stdin="a\n")
    assert document["commit"] == document["head"]
    assert document["notes"][0]["kind"] == "unconfirmed"
