import subprocess
import sys

import pytest

from git_trim.trajectory import checks
from git_trim.trajectory.model import OfferedCheck
from git_trim.trajectory.outcomes import read_outcome
from logs.formats import Replace, Shell, Write
from logs.story import CALLS, TRACEBACK, tell, trajectory_of

FIX = CALLS[5]
TOKEN = "ghp_" + "a1" * 18


@pytest.mark.parametrize(
    ("line", "part", "known"),
    [
        ("cd /r && pytest -q 2>&1 | tail -5", "pytest -q", True),
        ("pip install -e . && pytest tests/*.py; git push", "pytest tests/*.py", True),
        (
            "conda activate x; timeout 9 /opt/x/bin/python -m pytest /r/t.py::a",
            "python -m pytest t.py::a",
            True,
        ),
        ("bash -lc 'cd core && cargo test' > out.txt", "cd core && cargo test", True),
        ("(cd web && npm install); go test ./... -run '^A$'", "go test ./... -run '^A$'", True),
        (
            "export PYTHONPATH=$PWD:$PYTHONPATH\n./tests/runtests.py a",
            "PYTHONPATH=. ./tests/runtests.py a",
            True,
        ),
        ("API_KEY=abc DB=postgres://u:p@h/d CI=1 npm test", "CI=1 npm test", True),
        ("npx jest", "npx --no-install jest", True),
        ("make -j4 test", "make -j4 test", True),
        ("./gradlew :a:test --tests B", "./gradlew :a:test --tests B", True),
        ("pytest 'a; b'", "pytest 'a; b'", False),
        ("LD_PRELOAD=x.so pytest", "LD_PRELOAD=x.so pytest", False),
        ("go test -exec ./x", "go test -exec ./x", False),
        ("python -u repro.py", "python -u repro.py", False),
        ("python -c \"print('/r/a')\"", "python -c \"print('a')\"", False),
        ("python <<EOF | tail\nprint(1)\nEOF\nls", "python <<'EOF'\nprint(1)\nEOF", False),
    ],
)
def test_the_test_part(line, part, known):
    assert checks.test_part(line, "/r") == part
    assert checks.test_part(part) == part
    assert checks.is_known_runner(part) is known


@pytest.mark.parametrize(
    "line",
    [
        "pip install pytest",
        "echo pytest",
        "cat <<EOF > notes\npytest\nEOF",
        "git commit -m 'a\npytest'",
        "make test deploy",
        "mvn test deploy",
        "npm run test:update",
        "jest -u",
        "UPDATE_SNAPSHOTS=1 cargo test",
        "pytest --basetemp=src",
        "pytest $(cat list)",
        'pytest "`id`"',
        "pytest ../other",
        "cd /other && pytest",
        "cd $X && pytest",
        "/tmp/pytest",
        "go test -exec 'rm -rf x'",
        "docker run image pytest",
        "python deploy.py",
        "python setup.py install",
        "python -c \"open('a.py', 'w').write('')\"",
        "python -c \"import os; os.system('git push')\"",
        "python -c \"import shutil; shutil.rmtree('src')\"",
        f"python -c \"login('{TOKEN}')\"",
        "pytest --api-key=abc",
        "pytest 'unclosed",
        "pytest a\0b",
        "pytest \ud800",
    ],
)
def test_what_is_never_taken(line):
    assert checks.test_part(line, "/r") is None


def test_a_line_with_more_than_a_runner_is_not_a_known_runner():
    assert not checks.is_known_runner("rm -rf x; pytest")


@pytest.mark.parametrize(
    ("line", "status", "output", "passed"),
    [
        ("pytest", 0, "", True),
        ("pytest && echo done", 0, "", True),
        ("pytest", 1, "", False),
        ("pytest | tail", 0, "", None),
        ("pytest; echo done", 0, "", None),
        ("pytest || true", 0, "", None),
        ("pytest &", 0, "", None),
        ("pytest | tail", 0, "1 failed, 2 passed in 1s", False),
        ("pytest | tail", 0, "\x1b[32m2 passed\x1b[0m in 1s", True),
        ("go test | grep ok", 0, "ok  \tpkg", None),
        ("make && pytest", 2, "no rule", None),
        ("python repro.py", 0, "FAIL: still wrong", None),
        ("pytest", 127, "", None),
        ("python repro.py", 1, TRACEBACK + "ModuleNotFoundError: No module named 'x'", None),
        ("pytest a; pytest b", 1, "1 failed", None),
        ("git stash && pytest && git stash pop", 0, "", None),
    ],
)
def test_outcomes(line, status, output, passed):
    assert read_outcome(line, status, output)[0] is passed


def test_a_failure_is_a_digest_that_ignores_times_and_line_numbers():
    outputs = ("a.py:3: 1 != 2 in 0.1s", "a.py:4: 1 != 2 in 0.25s", "a.py:3: 0 != 2 in 0.1s")
    first, same, other = (read_outcome("pytest", 1, output)[1] for output in outputs)
    assert first == same != other
    assert "!=" not in first


@pytest.mark.parametrize("repair", [Replace("repro.py", "== 5", "== 5.0"), Shell("pip install x")])
def test_failures_differ_if_the_check_itself_was_mended(repo, repair):
    tell(repo)
    steps = trajectory_of(repo, [*CALLS[:5], repair, *CALLS[5:]]).steps
    assert not steps[0].runs[0].failure


def test_a_run_with_the_work_stashed_has_no_outcome(repo):
    tell(repo)
    calls = [FIX, Shell("git stash"), Shell("pytest", 1), Shell("git stash pop"), Shell("pytest")]
    assert [run.passed for run in trajectory_of(repo, calls).steps[0].runs] == [None, True]


def test_a_script_that_edits_source_is_an_edit_and_no_check(repo):
    tell(repo)
    script = "t = open('calc.py').read()\nopen('calc.py', 'w').write(t.replace('a - b', 'a + b'))\n"
    trajectory = trajectory_of(
        repo, [Write("/tmp/check.py", script), Shell("python /tmp/check.py")]
    )
    assert trajectory.checks == []
    assert trajectory.authorship["calc.py"].added == {2: 0}


def test_a_runner_needs_consent_for_code_that_only_the_log_holds(repo):
    tell(repo)
    calls = [
        FIX,
        *(Write(name, "pass\n") for name in ("test_gone.py", "run_tests.py", "test_module.py")),
        *map(
            Shell,
            ("pytest test_gone.py", "python run_tests.py", "python -m unittest test_module.A"),
        ),
    ]
    assert [check.known_runner for check in trajectory_of(repo, calls).checks] == [False] * 3


def test_checks_are_few_distinct_and_best_first(repo):
    tell(repo)
    others = [Shell(f"pytest -k {name}") for name in "abcd"]
    calls = [Shell("pytest tests", 1), FIX, Shell("pytest tests"), *others, Shell("pytest -k d -v")]
    assert trajectory_of(repo, [*calls, Shell("pytest -k broken", 1)]).checks == [
        OfferedCheck(command, True) for command in ("pytest tests", "pytest -k d -v", "pytest -k c")
    ]


def test_hooks_can_afford_the_import():
    code = (
        "import sys, git_trim.trajectory.checks, git_trim.trajectory.outcomes; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dataclasses", "pygit2", "pluggy"} & set(loaded)
