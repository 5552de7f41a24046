"""Few runs, cheap runs, parallel runs and the cache, counted from outside."""

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, TEST, notes, pieces


@pytest.fixture
def log(outside):
    (outside / "log").touch()
    return outside / "log"


def logged(log, command=TEST, mark="x"):
    return f"printf {mark} >>{log}; {command}"


def many_edits(repo, check="", count=6):
    """The check runs every function, and needs every other one's edit."""
    text = "".join(f"def f{n}():\n    return {{}}\n\n\n" for n in range(count))
    asserts = "".join(f"assert m.f{n}() or {n % 2}\n" for n in range(count))
    repo.start({"m.py": text.format(*[0] * count), "check.py": f"import m\n{check}\n{asserts}"})
    repo.commit({"m.py": text.format(*[1] * count)})


def test_runs_are_counted_as_they_happen_and_a_second_call_repeats_only_the_final_check(
    sloppy, log
):
    assert sloppy.trim("--jobs", "1", test=logged(log))["runs"] == len(log.read_text()) == 3
    assert sloppy.trim("--jobs", "1", "--no-cache", test=logged(log))["runs"] == 3
    assert sloppy.trim("--apply", test=logged(log))["runs"] == 1
    assert len(log.read_text()) == 7


def test_a_changed_variable_is_another_environment(sloppy):
    test = f'test -z "$BREAK" && {TEST}'
    sloppy.trim(test=test)
    sloppy.trim(test=test, env={"BREAK": "1"}, status=2)


def test_check_without_suspects_runs_nothing_and_makes_no_checkout(repo, sealed, log):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit({"calc.py": FIXED})
    assert repo.trim("--check", test=logged(log))["runs"] == len(log.read_text()) == 0
    assert not list(sealed.rglob("calc.py"))
    repo.commit({"calc.py": SLOPPY})
    assert repo.trim("--check", status=1)["runs"] == 2


def test_the_command_that_last_rejected_goes_first(repo, log):
    many_edits(repo)
    repo.trim("--jobs", "1", "--test", logged(log, mark="b"), test=logged(log, "true", "a"))
    assert log.read_text() == "ab" + "ab" + "b" + "ba" + "b" + "ba" + "b" + "ba"


def test_pytest_stops_at_the_first_failure_of_a_candidate(repo, log):
    tests = f"{CHECK.replace('assert', 'def test_a(): assert')}def test_b(): open('{log}', 'a').write('b')\n"
    repo.start({"calc.py": BROKEN, "tests/test_calc.py": tests})
    repo.commit({"calc.py": FIXED})
    repo.trim("--check", "--drop", "calc.py", test="python -m pytest")
    assert log.read_text() == "b"


@pytest.mark.parametrize("limit", [1, 2, 3, 5, 7])
def test_a_limit_on_runs_holds_and_the_result_passes(repo, log, limit):
    many_edits(repo, count=12)
    document = repo.trim("--aggressive", "--max-runs", limit, test=logged(log))
    assert document["status"] == "partial"
    assert document["runs"] == len(log.read_text()) <= limit
    repo.git("checkout", "-q", document["commit"])
    assert repo.run("python", "check.py").returncode == 0


def test_a_limit_on_time_covers_the_first_run(sloppy):
    document = sloppy.trim("--max-time", "1", test="sleep 600", timeout=60)
    assert (document["status"], document["commit"]) == ("partial", document["head"])


def verdicts(document):
    return [(piece["verdict"], piece["removed"]) for piece in document["pieces"]]


def test_jobs_run_side_by_side_and_change_no_verdict(repo, log):
    many_edits(repo)
    test = f"printf '(' >>{log}; sleep 0.4; printf ')' >>{log}; {TEST}"
    serial = repo.trim("--aggressive", "--jobs", "1", "--no-cache", test=test)
    assert "((" not in log.read_text()
    parallel = repo.trim("--aggressive", "--jobs", "3", "--no-cache", test=test)
    assert "(((" in log.read_text()
    assert verdicts(serial) == verdicts(parallel) == [("needed", False), ("untested", True)] * 3


def test_tests_that_clash_give_the_same_verdicts(repo, outside):
    lock = outside / "lock"
    many_edits(repo)
    document = repo.trim(
        "--aggressive",
        "--jobs",
        "3",
        test=f"mkdir {lock} 2>&- || exit 1; sleep 0.6; rmdir {lock}; {TEST}",
    )
    assert verdicts(document) == [("needed", False), ("untested", True)] * 3
    assert notes(document, "serial")


def test_a_clash_does_not_pass_for_tests_that_see_the_change(repo, outside):
    lock = outside / "lock"
    many_edits(repo)
    document = repo.trim(
        "--aggressive", "--jobs", "2", test=f"mkdir {lock} 2>&- || exit 1; sleep 1.5; rmdir {lock}"
    )
    assert notes(document, "blind")
    assert not pieces(document, removed=True)


def test_exit_status_125_keeps_the_piece_and_is_not_cached(sloppy, outside):
    test = f"grep -q DEBUG calc.py || test -e {outside}/mended || exit 125; {TEST}"
    assert pieces(sloppy.trim(test=test), reason="undecided", removed=False)
    (outside / "mended").touch()
    assert pieces(sloppy.trim(test=test), reason="debug", removed=True)


def test_check_gives_no_answer_if_the_budget_ends_before_the_suspects_are_tested(sloppy):
    assert sloppy.trim("--check", "--max-runs", "1", status=2)["status"] == "partial"


def test_a_candidate_that_stands_in_for_the_final_check_gets_no_earlier_build_output(repo):
    repo.start({".gitignore": "__pycache__/\nbuilt\n", "calc.py": BROKEN, "check.py": CHECK})
    repo.commit({"calc.py": SLOPPY})
    test = f"grep -q DEBUG calc.py && touch built; test -e built && {TEST}"
    assert not pieces(repo.trim("--jobs", "1", test=test), removed=True)


def test_steps_are_replayed_side_by_side(repo, log):
    text = "def f(a, b):\n{}    return {}\n"
    repo.start({"m.py": text.format("", 0), "check.py": "import m\nassert m.f(1, 2)\n"})
    tries = [
        "    a = int(a)\n",
        "    b = float(b)\n",
        "    a += 1\n",
        "    b *= 2\n",
        "    a = -b\n",
    ]
    for step in range(1, 6):
        repo.commit({"m.py": text.format("".join(tries[:step]), 0)})
    repo.commit({"m.py": text.format("".join(tries), "a is not b")})
    is_a_step = "grep -q 'return 0' m.py"
    test = (
        f"{is_a_step} && printf '(' >>{log}; sleep 0.4; {is_a_step} && printf ')' >>{log}; {TEST}"
    )
    document = repo.trim("--jobs", "2", test=test)
    assert [piece["rule"] for piece in document["pieces"]].count("abandoned") == 5
    assert "((" in log.read_text()
