"""Passing tests do not make an edit unneeded."""

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, notes, pieces

PYTEST = "python -m pytest -q"
OLD_TEST = "from calc import add\n\n\ndef test_zero():\n    assert add(1, 0) == 1\n"
NEW_TEST = OLD_TEST + "\n\ndef test_sum():\n    assert add(2, 3) == 5\n"
PRINTS = "from calc import add\n\nprint('sum', add(2, 3))\n"
GUARD = "\n\ndef half(a):\n{}    return a / 2\n"
GUARDED = GUARD.format("    if a is None:\n        return None\n")


def result(repo, document, path="calc.py"):
    return repo.show(document["commit"], path)


@pytest.fixture
def project(repo):
    repo.start({"calc.py": BROKEN + GUARD.format(""), "tests/test_calc.py": OLD_TEST})
    return repo


@pytest.mark.parametrize("flags", [(), ("--aggressive",)])
def test_a_regression_test_its_fix_and_the_docs_stay(project, flags):
    project.commit({"tests/test_calc.py": NEW_TEST})
    project.commit(
        {"calc.py": SLOPPY + GUARD.format(""), "README.md": "Adds.\n", "CHANGELOG": "-\n"}
    )
    document = project.trim(*flags, test=PYTEST)
    assert project.git("diff", "--name-only", "HEAD", document["commit"]) == "calc.py"
    assert result(project, document) == FIXED + GUARD.format("")


def test_a_weakened_test_is_called_out_and_the_fix_stays(repo):
    repo.start({"calc.py": BROKEN, "tests/test_calc.py": NEW_TEST})
    repo.commit({"tests/test_calc.py": NEW_TEST.replace("assert add(2, 3) == 5", "pass")})
    repo.commit({"calc.py": FIXED})
    document = repo.trim("--aggressive", test=PYTEST)
    assert document["commit"] == document["head"]
    assert "assert add(2, 3) == 5" in notes(document, "weakened-test")[0]


def test_tests_that_pass_on_the_base_drop_nothing_and_say_so_first(project):
    project.commit({"calc.py": FIXED + GUARDED + "\n\ndef triple(a):\n    return 3 * a\n"})
    document = project.trim("--aggressive", test=PYTEST)
    assert (document["commit"], document["runs"]) == (document["head"], 2)
    assert {piece["reason"] for piece in document["pieces"]} == {"blind"}
    assert project.cli("--test", PYTEST).stdout.startswith("! The tests pass with every source")


def test_untested_code_is_listed_by_default_and_removed_on_request(project):
    project.commit({"calc.py": FIXED + GUARDED, "tests/test_calc.py": NEW_TEST})
    document = project.trim(test=PYTEST)
    assert [p["verdict"] for p in pieces(document, path="calc.py")] == ["needed", *["untested"] * 2]
    assert document["commit"] == document["head"]
    assert result(project, project.trim("--aggressive", test=PYTEST)) == FIXED + GUARD.format("")


@pytest.mark.parametrize("test", [PYTEST, f"{PYTEST} | tail -1", f"{PYTEST} >/dev/null || true"])
def test_an_old_failure_is_tolerated_and_no_shell_hides_a_new_one(repo, test):
    old = "def test_old():\n    assert False\n"
    repo.start({"calc.py": BROKEN, "tests/test_calc.py": NEW_TEST, "tests/test_old.py": old})
    repo.commit({"calc.py": SLOPPY})
    document = repo.trim("--aggressive", test=test)
    assert result(repo, document) == FIXED
    assert "test_old" in notes(document, "old-failures")[0]
    assert pieces(document, verdict="needed")


def test_a_new_test_that_the_tip_fails_is_not_an_old_failure(project):
    project.commit({"calc.py": BROKEN + GUARDED, "tests/test_calc.py": NEW_TEST})
    assert "test_sum" in project.trim(test=PYTEST, status=2)["error"]["output"]


def test_a_pipe_does_not_hide_a_scripts_failure(sloppy):
    assert pieces(sloppy.trim(test="python check.py 2>/dev/null | tail -1"), verdict="needed")


@pytest.mark.parametrize("test", [PYTEST, "python -m unittest discover -s tests"])
def test_a_test_that_skips_itself_without_the_piece_needs_it(repo, test):
    skipping = (
        "import unittest, calc\n\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
        "    def test_b(self):\n        if calc.add(2, 3) != 5: self.skipTest('no')\n"
    )
    repo.start({"calc.py": BROKEN, "tests/test_calc.py": skipping})
    repo.commit({"calc.py": FIXED})
    assert pieces(repo.trim(test=test), verdict="needed")


def test_a_script_that_only_prints_is_a_check_and_is_then_dropped(project):
    noisy = "import os, random, time\nprint(time.ctime(), object(), 'luck', random.random())\n"
    project.commit({"repro.py": noisy + PRINTS})
    project.commit({"calc.py": SLOPPY + GUARDED})
    document = project.trim("--aggressive", test="python repro.py")
    assert result(project, document) == FIXED + GUARD.format("")
    assert result(project, document, "repro.py") is None
    assert pieces(document, verdict="needed")[0]["reason"] == "output-differs"


def test_a_scratch_test_that_the_runner_collects_is_a_check_and_is_then_dropped(project):
    project.commit({"test_issue.py": NEW_TEST, "calc.py": SLOPPY + GUARD.format("")})
    document = project.trim("--aggressive", test=PYTEST)
    assert result(project, document) == FIXED + GUARD.format("")
    assert result(project, document, "test_issue.py") is None


def test_a_script_that_the_settings_name_is_a_test(project):
    project.commit(
        {"repro.py": CHECK, "calc.py": FIXED, ".git-trim.toml": 'test = "python repro.py"'}
    )
    assert pieces(project.trim(test=None), path="repro.py")[0]["verdict"] == "protected"


def test_a_deleted_script_is_offered_and_then_sees_the_fix(project):
    project.commit({"repro.py": PRINTS})
    project.commit({"calc.py": FIXED + GUARDED, "repro.py": None})
    assert "--test 'python repro.py'" in notes(project.trim(test=PYTEST), "extra-check")[0]
    for flags in (("--test", "python repro.py"), ("--trust-log",)):
        document = project.trim("--aggressive", *flags, test=PYTEST)
        assert result(project, document) == FIXED + GUARD.format("")
        assert result(project, document, "repro.py") is None


def test_a_deleted_file_is_untested_and_called_out(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK, "setup.py": "setup()\n"})
    repo.commit({"calc.py": FIXED, "setup.py": None})
    document = repo.trim()
    assert pieces(document, path="setup.py", verdict="untested", removed=False)
    assert "setup.py" in notes(document, "deleted-file")[0]
    assert result(repo, repo.trim("--aggressive"), "setup.py") == "setup()\n"


def test_a_name_in_a_commit_message_is_not_dead(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit(
        {"calc.py": FIXED + "\n\ndef triple(a):\n    return 3 * a\n"}, "Fix add; add triple"
    )
    assert repo.trim()["status"] == "clean"


@pytest.mark.parametrize(
    ("message", "files"),
    [
        ("feat: export", {"calc.py": FIXED + "\n\ndef to_csv(a):\n    return a\n"}),
        ("Add parsing", {"calc.py": FIXED + "\n\ndef parse_duration(a):\n    return a\n"}),
        ("Add deploy script", {"deploy.sh": "rsync . host:\n"}),
    ],
)
def test_what_a_commit_announces_stays(repo, message, files):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit({"calc.py": FIXED})
    repo.commit(files, message)
    assert repo.trim()["status"] == "clean"


def test_a_scratch_script_that_leaves_files_is_not_run_where_it_has_gone(project):
    project.commit({"repro.py": PRINTS + "open('out.txt', 'w')\n"})
    project.commit({"calc.py": FIXED + GUARD.format("")})
    document = project.trim("--test", PYTEST, test="python repro.py")
    assert result(project, document, "repro.py") is None


def test_a_breakpoint_that_fails_the_tip_goes(project):
    stopping = FIXED.replace("    return", "    breakpoint()\n    return")
    project.commit({"calc.py": stopping + GUARD.format(""), "tests/test_calc.py": NEW_TEST})
    document = project.trim(test=PYTEST)
    assert result(project, document) == FIXED + GUARD.format("")
    assert notes(document, "failing-tip")
