"""What a reviewer reads and answers."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from support import FIXED, SLOPPY, TEST

GUARD = "\n\nadd.is_checked = True\n"


def test_the_report_in_a_pipe_and_its_next_command(sloppy):
    done = sloppy.cli("main..HEAD", "--test", TEST)
    assert done.stdout.startswith("Can remove 4 of 6 changed lines (67%).\n")
    assert done.stdout.endswith("Next: git trim main..HEAD --test 'python check.py' --apply\n")
    assert done.stderr == f"Test (--test): {TEST}\n"
    assert "To undo: git trim undo" in sloppy.run("sh", "-c", done.stdout.split("Next: ")[1]).stdout
    assert sloppy.show("HEAD", "calc.py") == FIXED


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "sarif"])
def test_no_output_but_a_terminal_shows_a_secret_of_the_test_command(sloppy, form):
    test = f"API_KEY=hunter2hunter2 DB=postgres://app:s3cretpw@db/x {TEST}"
    done = sloppy.cli("--format", form, "--test", test)
    assert "repro.py" in done.stdout
    assert not re.search("hunter2|s3cretpw", done.stdout + done.stderr)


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
        ("y\n?\nn\ny\n", SLOPPY, False),
        ("y\nk\nn\ny\nq\n", FIXED + GUARD, True),
        ("n\na\n", FIXED, True),
        ("", SLOPPY + GUARD, True),
    ],
)
def test_choosing_piece_by_piece(sloppy, answers, calc, has_script):
    sloppy.commit({"calc.py": SLOPPY + GUARD})
    sloppy.trim("-i", "--apply", stdin=answers)
    assert sloppy.show("HEAD", "calc.py") == calc
    assert bool(sloppy.show("HEAD", "repro.py")) == has_script


def test_of_two_answers_that_cannot_both_hold_one_does_and_the_pair_is_named(repo):
    text = "def a():\n    return {}\n\n\ndef b():\n    return {}\n"
    repo.start({"m.py": text.format(0, 0), "check.py": "import m\nassert m.a() or m.b()\n"})
    repo.commit({"m.py": text.format(1, 1)})
    document = repo.trim("-i", "--apply", stdin="a\n")
    assert repo.show("HEAD", "m.py") == text.format(0, 1)
    assert "not together with m.py:2-2" in document["findings"][1]["evidence"]
