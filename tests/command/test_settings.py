"""Where the test command and the other settings come from."""

import pytest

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


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("pyproject.toml", "[tool.git_trim]\nkeep = ['repro.py']", "[tool.git_trim]"),
        ("pyproject.toml", "[git-trim]\nkeep = ['repro.py']", "[git-trim]"),
        (".git-trim.toml", "[git-trim]\nkeep = ['repro.py']", "[git-trim]"),
        (".git-trim.toml", "[docker]\nimage = 'x'\nkeep = ['repro.py']", "[docker]"),
        (".git-trim.toml", "[projects]\napi = 'x'\nkeep = ['repro.py']", "[projects]"),
        (".git-trim.toml", "[claude]\nno-sandbox = true", "[claude]"),
    ],
)
def test_a_setting_in_the_wrong_place_is_an_error_that_names_it(sloppy, name, text, place):
    sloppy.write({name: text})
    assert place in sloppy.trim(status=2)["error"]["cause"]


@pytest.mark.parametrize(
    "text",
    [
        "version = '1'\nkeep = ['repro.py']",
        "keep = ['repro.py']\n[tool.git-trim]\njobs = 1",
        "keep = ['repro.py']\n[kgym]\nurl = 'x'",
    ],
)
def test_a_saved_keep_holds_beside_the_flags_own(sloppy, text):
    sloppy.write({".git-trim.toml": text})
    assert sloppy.trim("--keep", "calc.py", "--env", "dry-run")["status"] == "clean"


def test_keep_adds_to_the_list_and_leaves_its_comments(repo):
    text = 'keep = [\n    "a",  # Why.\n]\n\n[docker]\nimage = "x"\n'
    repo.write({".git-trim.toml": text})
    repo.cli("keep", "b", "a")
    assert (repo.path / ".git-trim.toml").read_text() == text.replace("\n]", '\n    "b",\n]')
