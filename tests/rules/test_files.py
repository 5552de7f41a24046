"""Which files are scratch, and which are protected."""

import pytest

import git_trim
from marked import FIX

SCRIPT = "import calc\n\nprint(calc.add(1, 2))\n"
PROJECT = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/test_calc.py": "",
    "docs/a.md": "",
}


def verdicts(new, project=PROJECT, **settings):
    edits = [FIX, *((path, None, text) for path, text in new.items())]
    _, result = git_trim.minimize(
        [edits], lambda files: files["fix.cfg2"] == "fixed\n", files=project, **settings
    )
    return {piece.path: (piece.reason, piece.removed) for piece in result.pieces}


@pytest.mark.parametrize(
    "path",
    [
        *(
            "repro.py",
            "test_issue.py",
            "check_sum.py",
            "poke.py",
            "pkg/debug_add.py",
            "run_test.sh",
            "try.sh",
        ),
        *("calc.py.bak", "tests/test_calc.py.orig", "NOTES.md", "FIX_SUMMARY.md", "output.txt"),
        *("run.log", "test_app/models.py", "scratch/data.json", "examples/debug_issue.py"),
    ],
)
def test_scratch(path):
    assert verdicts({path: SCRIPT})[path] == ("scratch", True)


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        *(("tests/repro.py", "test"), ("pkg/a_test.go", "test"), ("conftest.py", "test")),
        *(("docs/notes.md", "docs"), ("CHANGELOG.md", "docs"), ("GUIDE.md", "docs")),
        *(("requirements-dev.txt", "manifest"), ("uv.lock", "manifest"), ("setup.py", "manifest")),
        (".github/workflows/check.yml", "ci"),
    ],
)
def test_protected_even_when_aggressive(path, reason):
    assert verdicts({path: SCRIPT}, aggressive=True)[path] == (reason, False)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("scripts/release.py", SCRIPT),
        ("convert.py", f"import argparse\n{SCRIPT}print(argparse)\n"),
        ("pkg/__main__.py", SCRIPT),
        ("temp_sensor.py", "class Sensor(Device):\n    pass\n"),
        ("other/tests.py", SCRIPT),
        ("data/table.json", "{}\n"),
    ],
)
def test_programs_and_data_are_not_scratch(path, text):
    assert not verdicts({path: text})[path][1]


@pytest.mark.parametrize("referrer", ["Makefile", "docs/a.md", "calc.py"])
def test_a_script_that_something_refers_to_stays(referrer):
    project = {**PROJECT, referrer: "# python verify_sum.py\n"}
    assert not verdicts({"verify_sum.py": SCRIPT}, project)["verify_sum.py"][1]


def test_a_script_that_only_edits_a_file_is_scratch():
    script = "with open('calc.py', 'w') as file:\n    file.write('')\n"
    assert verdicts({"tidy_file.py": script})["tidy_file.py"] == ("scratch", True)


def test_scratch_that_only_scratch_refers_to_goes():
    found = verdicts({"repro.py": "import repro_data\nprint(1)\n", "repro_data.py": "X = 1\n"})
    assert found["repro.py"] == found["repro_data.py"] == ("scratch", True)


@pytest.mark.parametrize("project", [{"calc.py": ""}, {"test_calc.py": "", "tests/test_a.py": ""}])
def test_a_test_is_a_test_where_the_project_has_no_other_place_for_it(project):
    assert verdicts({"test_issue.py": SCRIPT}, project)["test_issue.py"] == ("test", False)


@pytest.mark.parametrize("glob", ["repro.py", "*.py", "sub/", "**/repro.*", "sub/*"])
def test_keep(glob):
    assert verdicts({"sub/repro.py": SCRIPT}, keep=[glob])["sub/repro.py"] == ("keep", False)


def test_a_name_in_an_unchanged_file_is_not_dead():
    new = {"extra.py": "def spare():\n    pass\n"}
    assert verdicts(new)["extra.py"] == ("dead", True)
    assert not verdicts(new, {**PROJECT, "docs/a.md": "Call `spare`.\n"})["extra.py"][1]
