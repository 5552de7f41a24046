"""pytest, unittest and Django, on a Python with `sys.monitoring` and on ours."""

import subprocess
import sys

import pytest

from git_trim.testing.runners import can_excuse
from runners.launching import NEW_PYTHON, launch, needs_new_python, reaching
from support import needs

CALC = '''\
"""Sums."""
from __future__ import annotations

LIMIT = max(
    10,
    20,
)


def add(a, b):
    """Both together."""
    global LIMIT
    if a > LIMIT:
        # Too large.
        raise ValueError(a)
    else:
        total = sum(
            (a,
             b, 0)
        )
    return total


def halve(a):
    try:
        return a // 2
    except TypeError:
        return None


def unused():
    """Nothing calls this."""
    return "never"
'''
PYTEST = """\
import pytest
from calc import add, halve

@pytest.mark.parametrize("n", [1, "a b\\t::c"], ids=str)
def test_halve(n):
    assert halve(n) in (0, None)

class TestAdd:
    def test_small(self):
        assert add(1, 2) == 3
    def test_again(self):
        assert add(2, 2) == 4
"""
UNITTEST = """\
from unittest import TestCase, skip
from calc import add, halve

class Sums(TestCase):
    def test_a_bad(self):
        for n in range(2):
            with self.subTest(n):
                self.assertEqual(halve(n), 5)
    def test_add(self):
        self.assertEqual(add(1, 2), 3)
    @skip("no")
    def test_skipped(self): pass

class Others(TestCase):
    def test_add(self):
        add(0, 0)
"""
MANAGE = """\
import os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line
if __name__ == "__main__":
    execute_from_command_line(sys.argv)
"""
SETTINGS = "SECRET_KEY = 'x'\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}\n"
ADDERS = {"test_calc.py::TestAdd::test_small", "test_calc.py::TestAdd::test_again"}
OLD_FAILURE = "def test_old(): assert False\ndef test_later(): pass\n"


@pytest.fixture(params=["ours", pytest.param("new", marks=needs_new_python)])
def python(request):
    return sys.executable if request.param == "ours" else NEW_PYTHON


def require(python, module):
    if subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode:
        pytest.skip(f"{module} is not installed")


@pytest.mark.parametrize(
    ("options", "module"),
    [("", "pytest"), ("-n 2", "xdist"), ("--cov=calc --cov-report=term-missing", "pytest_cov")],
)
def test_pytest_maps_each_test(repo, python, options, module):
    require(python, module)
    repo.write({"calc.py": CALC, "test_calc.py": PYTEST, "other.py": "x = 1\n"})
    ran = launch(repo, f"{python} -m pytest {options}", watch=["calc.py", "other.py"])
    assert (ran.status, ran.tally.pass_count) == (0, 4)
    assert set(ran.coverage.measured) == {"calc.py", "other.py"}
    assert set(ran.coverage.reached) == {"calc.py"}
    for text in ("Both together", "global", "if a >", "else:", "b, 0)", "return total"):
        assert reaching(repo, ran, "calc.py", text) == ADDERS
    for text in ("20,", "Sums", "def unused"):
        assert reaching(repo, ran, "calc.py", text) == {""}
    for text in ("raise", "Too large", "never", "Nothing calls"):
        assert reaching(repo, ran, "calc.py", text) == set()
    assert reaching(repo, ran, "calc.py", "def add") == {"", *ADDERS}
    (odd,) = reaching(repo, ran, "calc.py", "except TypeError")
    assert odd in ran.tally.passed
    assert launch(repo, f"{python} -m pytest {options}", only_tests=[odd]).tally.passed == {odd}
    if "--cov" in options:
        assert " 15, 33\n" in ran.output


def test_pytest_collects_only_the_files_of_selected_tests(repo):
    repo.write(
        {"calc.py": CALC, "test_calc.py": PYTEST, "test_slow.py": "open('collected', 'w')\n"}
    )
    repo.write({"Makefile": "test:\n\tpython -m pytest --junitxml=report.xml\n"})
    ran = launch(repo, "PYTHONPATH=. make test", only_tests=[*ADDERS, "test_gone.py::test_x"])
    assert (ran.status, ran.tally.passed, ran.tally.pass_count) == (0, ADDERS, 2)
    assert not (repo.path / "collected").exists()


def test_a_selection_is_not_held_to_a_coverage_threshold(repo):
    require(sys.executable, "pytest_cov")
    repo.write({"calc.py": CALC, "test_calc.py": PYTEST})
    assert (
        launch(repo, "python -m pytest --cov=calc --cov-fail-under=80", only_tests=[*ADDERS]).status
        == 0
    )


@pytest.mark.parametrize("line", ["python -m pytest", "python -m pytest -x", "python -I -m pytest"])
def test_pytest_runs_on_past_a_failure_whatever_the_project_says(repo, line):
    repo.write({"pytest.ini": "[pytest]\naddopts = -x\n", "test_a.py": OLD_FAILURE})
    tally = launch(repo, line).tally
    assert (tally.pass_count, tally.fail_count, tally.stopped_early) == (1, 1, False)
    tally = launch(repo, line, fail_fast=True).tally
    assert (tally.pass_count, tally.fail_count, tally.stopped_early) == (0, 1, True)


def test_a_file_that_cannot_be_imported_is_a_named_failure(repo):
    repo.write({"test_a.py": "import missing\n", "test_b.py": "def test_b(): pass\n"})
    tally = launch(repo, "python -m pytest").tally
    assert (tally.failed, tally.passed) == ({"test_a.py"}, {"test_b.py::test_b"})


def test_a_session_that_a_test_starts_is_left_alone(repo):
    outer = """\
import subprocess, sys, pytest
def test_outer():
    inner = subprocess.run([sys.executable, "-m", "pytest", "inner.py"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in inner.stdout
    assert pytest.main(["inner.py", "-k", "old"]) == 1
"""
    repo.write({"test_outer.py": outer, "inner.py": OLD_FAILURE})
    name = "test_outer.py::test_outer"
    tally = launch(repo, "python -m pytest", fail_fast=True, only_tests=[name]).tally
    assert (tally.passed, tally.failed) == ({name}, set())


@pytest.mark.parametrize(
    "runner", ["-m unittest", "-m unittest -f", "manage.py test", "manage.py test --parallel 2"]
)
def test_unittest_and_django(repo, python, runner):
    if "manage" in runner:
        require(python, "django")
    source = UNITTEST
    if "parallel" in runner:  # Django cannot send a failure between processes without tblib.
        source = UNITTEST.replace("self.assertEqual(halve(n), 5)", "halve(n)")
    repo.write({"calc.py": CALC, "tests.py": source, "manage.py": MANAGE, "settings.py": SETTINGS})
    adders = {"tests.Sums.test_add", "tests.Others.test_add"}
    ran = launch(repo, f"{python} {runner}", watch=["calc.py"])
    assert ran.tally.passed | ran.tally.failed == {*adders, "tests.Sums.test_a_bad"}
    assert ran.tally.fail_count == (0 if "parallel" in runner else 1)
    assert reaching(repo, ran, "calc.py", "return total") == adders
    assert reaching(repo, ran, "calc.py", "a // 2") == {"tests.Sums.test_a_bad"}
    chosen = launch(repo, f"{python} {runner}", only_tests=["tests.Sums.test_add"])
    assert (chosen.status, chosen.tally.passed) == (0, {"tests.Sums.test_add"})


def test_unittest_stops_at_a_failure(repo):
    repo.write({"calc.py": CALC, "tests.py": UNITTEST})
    assert launch(repo, "python -m unittest", fail_fast=True).tally.passed == {
        "tests.Others.test_add"
    }


CALL = "'import calc; calc.add(1, 2)'"


@pytest.mark.parametrize(
    ("body", "is_seen", "is_measured"),
    [
        (f"run([sys.executable, '-c', {CALL}])", True, True),
        (
            "run([sys.executable, '-c', 'import calc, os; calc.add(1, 2); os.kill(os.getpid(), 9)'])",
            True,
            True,
        ),
        (
            "import calc; p = multiprocessing.get_context('fork').Process(target=calc.add, args=(1, 2)); p.start(); p.join()",
            True,
            True,
        ),
        (
            "shutil.copytree('.', tmp_path / 'c'); run([sys.executable, '-c', "
            + CALL
            + "], cwd=tmp_path / 'c')",
            True,
            True,
        ),
        (f"run([sys.executable, '-c', {CALL}], env={{}})", False, False),
        (f"run([sys.executable, '-E', '-c', {CALL}])", False, False),
        (
            f"run(['sh', '-c', 'PYTHONPATH=. \"$0\" -c \"$1\"', sys.executable, {CALL}])",
            False,
            False,
        ),
        ("run([shutil.which('git'), 'version'], env={})", False, True),
    ],
)
def test_a_path_is_measured_only_if_no_child_process_escaped(
    repo, python, body, is_seen, is_measured
):
    test = f"import multiprocessing, shutil, sys\nfrom subprocess import run\ndef test_child(tmp_path):\n    {body}\n"
    repo.write({"calc.py": CALC, "test_child.py": test})
    ran = launch(repo, f"{python} -m pytest", watch=["calc.py"])
    assert ran.status == 0
    assert reaching(repo, ran, "calc.py", "return total") == (
        {"test_child.py::test_child"} if is_seen else set()
    )
    assert ("calc.py" in ran.coverage.measured) is is_measured


def test_a_script_is_either_seen_or_not_measured(repo, python):
    repo.write({"calc.py": CALC, "check.py": "import calc\nassert calc.add(1, 2) == 3\n"})
    ran = launch(repo, f"{python} check.py", watch=["calc.py", "check.py"])
    assert ran.tally is None
    assert reaching(repo, ran, "calc.py", "return total") == {""}
    assert bool(reaching(repo, ran, "check.py", "assert")) is ("check.py" in ran.coverage.measured)


def test_there_is_no_map_where_the_shim_cannot_load(repo):
    repo.write({"calc.py": CALC, "test_calc.py": PYTEST, "conftest.py": ""})
    ran = launch(repo, "python -c pass && python -I -m pytest", watch=["calc.py"])
    assert (ran.tally.pass_count, ran.coverage) == (4, None)


def test_the_tests_notice_nothing(repo, python):
    check = "import sys, calc\nprint(sorted({'ast', 'json', 'typing', 'inspect'} & set(sys.modules)), calc.__doc__, calc.add.__doc__, sitecustomize.mine)\n"
    repo.write(
        {
            "calc.py": CALC,
            "check.py": "import sitecustomize\n" + check,
            "own/sitecustomize.py": "mine = 1\n",
        }
    )
    line = f"PYTHONPATH=own {python} check.py"
    ran = launch(repo, line, watch=["calc.py"])
    assert ran.output == repo.run("sh", "-c", line).stdout
    assert ran.coverage


@pytest.mark.parametrize(
    ("line", "script", "is_excused"),
    [
        ("make test", "test: build\n\ttrue\n\tpytest\n\nbuild:\n\ttrue\n", True),
        ("make test", "test:\n\tpytest\n\tmypy\n", False),
        ("make test", "test: unit types\nunit:\n\tpytest\ntypes:\n\tmypy\n", False),
        pytest.param("npm test", '{"scripts": {"test": "true && pytest"}}', True, marks=needs("npm")),
        pytest.param("npm t", '{"scripts": {"test": "pytest && tsc"}}', False, marks=needs("npm")),
    ],
)  # fmt: skip
def test_a_failure_that_cuts_a_script_short_is_not_excused(repo, line, script, is_excused):
    repo.write({"test_a.py": OLD_FAILURE, "Makefile" if "make" in line else "package.json": script})
    assert can_excuse(line, launch(repo, line).tally) is is_excused
