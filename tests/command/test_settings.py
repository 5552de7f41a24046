"""Where the test command and the other settings come from."""

import pytest

from git_trim.detection import detect_test
from support import TEST


@pytest.mark.parametrize(
    "files",
    [
        {".git-trim.toml": f"test = ['{TEST}']\nmax-runs = 1\n[docker]\nimage = 'x'\n"},
        {".git-trim.toml": f"\ufefftest = '{TEST}'\r\nmax_runs = 1\r\n"},
        {"pyproject.toml": f"[tool.git-trim]\ntest = ['{TEST}']\nmax-runs = 1\n"},
    ],
)
def test_saved_settings_apply_from_the_top_and_flags_win(sloppy, files):
    sloppy.write({**files, "sub/file": ""})
    assert sloppy.trim(test=None, cwd="sub")["status"] == "partial"
    document = sloppy.trim("--max-runs", "9", test="true")
    assert (document["status"], document["tests"]) == ("trimmed", ["true"])


@pytest.mark.parametrize(
    ("files", "changed", "command"),
    [
        ({"tests/test_a.py": ""}, [], "python -m pytest"),
        ({"test_a.py": "", ".venv/bin/pytest": ""}, [], ".venv/bin/python -m pytest"),
        ({"package.json": '{"scripts": {"test": "node t.js"}}'}, [], "npm test"),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, [], None),
        ({"Cargo.toml": ""}, [], "cargo test"),
        ({"Cargo.toml": "", "tests/test_a.py": ""}, ["a.py"], "python -m pytest"),
        ({"go.mod": ""}, [], "go test ./..."),
        ({"Makefile": "all:\ncheck: all\n"}, [], "make check"),
        ({"Makefile": "test := 1\n"}, [], None),
    ],
)
def test_detection(repo, files, changed, command):
    repo.write(files)
    assert detect_test(repo.path, changed) == command


def test_the_detected_command_is_printed_and_init_saves_it(sloppy):
    sloppy.commit({"Makefile": f"test:\n\t{TEST}\n"})
    assert "Test (detected): make test" in sloppy.cli().stderr
    assert sloppy.cli("init").returncode == 0
    assert (sloppy.path / ".git-trim.toml").read_text() == 'version = 1\ntest = ["make test"]\n'


@pytest.mark.parametrize(
    ("name", "table"), [(".git-trim.toml", ""), ("pyproject.toml", "[tool.git-trim]\n")]
)
def test_init_keeps_comments(repo, name, table):
    repo.write({name: f"# Why.\n{table}jobs = 2  # Few.\n"})
    repo.cli("init", "--test", "a 'b'")
    assert (
        repo.path / name
    ).read_text() == f"# Why.\n{table}jobs = 2  # Few.\ntest = [\"a 'b'\"]\n"
