"""Exit 2, with the cause and the next step; no traceback, and nothing changed."""

import pytest

from support import BROKEN, TEST, Repo


@pytest.mark.parametrize(
    ("args", "files", "cause", "advice"),
    [
        (["nope..HEAD", "--test", TEST], {}, "'nope' names no commit", "fetch"),
        (["HEAD..HEAD", "--test", TEST], {}, "is empty", "--worktree"),
        (["--staged", "--test", TEST], {}, "no staged change", "range"),
        ([], {}, "no test command", "git trim init"),
        (["--test", "pytset"], {}, "pytset: command not found", "spelling"),
        (["--test", "echo boom; false"], {}, "boom", "--test"),
        (["--test", "sleep 60", "--timeout", "0.5"], {}, "within 0.5 s", "--timeout"),
        (["--test", ""], {}, "not empty", "Correct"),
        (["--jobs", "0"], {}, "'jobs' must be", "Correct"),
        (["--env", "moon"], {}, "no environment named 'moon'", "local"),
        (["--env-option", "a=b"], {}, "option 'a'", "--env"),
        (["--env-option", "a"], {}, "KEY=VALUE", "Correct"),
        (["--apply", "--branch", "x"], {}, "cannot be combined", "Choose"),
        (["--branch", "a..b"], {}, "not a valid branch name", "another"),
        (["--output", "no/such/x"], {}, "Cannot write", "folder"),
        (["main..HEAD~1", "--apply"], {}, "does not end at a local branch", "--branch"),
        ([], {".git-trim.toml": "test = ["}, "not valid TOML", "Correct"),
        ([], {".git-trim.toml": "test = 'x'".encode("utf-16")}, "not valid TOML", "UTF-8"),
        ([], {".git-trim.toml": "tests = ['x']"}, "'tests'", "Did you mean 'test'"),
        ([], {".git-trim.toml": "test = [1]"}, "'test' must be", "Correct"),
        ([], {".git-trim.toml": "apply = true"}, "cannot be set", "--apply"),
        ([], {".git-trim.toml": "version = 2"}, "version 2", "Upgrade"),
        ([], {"pyproject.toml": "[tool.git-trim]\nlevel = 'atom'"}, "pyproject.toml", "statement"),
    ],
)
def test_bad_input(sloppy, args, files, cause, advice):
    sloppy.write(files)
    before = sloppy.state()
    done = sloppy.cli(*args)
    assert (done.returncode, done.stdout, sloppy.state()) == (2, "", before)
    assert cause in done.stderr
    assert advice in done.stderr


@pytest.mark.parametrize("command", [(), ("undo",), ("init",), ("clean",)])
def test_no_repository(tmp_path, command):
    done = Repo(tmp_path).cli(*command)
    assert done.returncode == 2
    assert "not a git working tree" in done.stderr


def test_no_commit_yet(repo):
    assert "names no commit" in repo.trim(status=2)["error"]["cause"]


def test_a_tip_that_fails_shows_its_output_as_text(sloppy):
    sloppy.commit({"calc.py": BROKEN + "print('\\x1b]0;title\\x07')\n"})
    done = sloppy.cli("--test", TEST)
    assert done.returncode == 2
    assert "AssertionError" in done.stderr
    assert "\x1b" not in done.stderr


def test_a_failing_tip_names_its_failures_below_any_noise(sloppy):
    sloppy.commit({"tests/test_new.py": "def test_wrong():\n    assert False\n"})
    done = sloppy.cli("--test", "python -m pytest -q; status=$?; seq 100; exit $status")
    assert done.returncode == 2
    assert "Failed: tests/test_new.py::test_wrong" in done.stderr
