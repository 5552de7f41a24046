"""An attempt is abandoned if the test that it was meant to mend still failed after it."""

import pytest

from support import pieces

BASE = "def add(a, b):\n    return a - b\n\n\ndef twice(a, b):\n    b = a - b\n    return b\n"
TRIED = BASE.replace("b):\n    return", "b):\n    a = int(a)\n    return", 1)
OLD = "from calc import add\n\n\ndef test_zero():\n    assert add(1, 0) == 1\n"
NEW = OLD + "\n\ndef test_sum():\n    assert add(2, 3) == 5\n"
SCRIPT = (
    "from tests.test_calc import *\nfor name in dir():\n    name[:4] == 'test' and eval(name)()\n"
)


def fixed(text):
    return text.replace("return a - b", "return a + b")


@pytest.fixture(params=["python -m pytest -q", "python check.py"])
def removed(request, repo):
    repo.start({"calc.py": BASE, "tests/test_calc.py": OLD, "check.py": SCRIPT})
    return lambda: [
        (p["reason"], p["summary"]) for p in pieces(repo.trim(test=request.param), removed=True)
    ]


def test_an_attempt_made_while_the_test_failed_goes(repo, removed):
    repo.commit({"tests/test_calc.py": NEW})
    repo.commit({"calc.py": TRIED})
    repo.commit({"calc.py": fixed(TRIED)})
    assert removed() == [("abandoned", "a = int(a)")]


def test_work_from_before_the_test_existed_stays(repo, removed):
    repo.commit({"calc.py": TRIED})
    repo.commit({"tests/test_calc.py": NEW})
    repo.commit({"calc.py": fixed(TRIED)})
    assert removed() == []


def test_work_from_after_the_fix_stays(repo, removed):
    repo.commit({"tests/test_calc.py": NEW, "calc.py": fixed(BASE)})
    repo.commit({"calc.py": fixed(TRIED)})
    assert removed() == []


def test_a_commit_that_says_it_is_deliberate_stays(repo, removed):
    repo.commit({"tests/test_calc.py": NEW})
    repo.commit({"calc.py": TRIED}, "refactor: convert the input early")
    repo.commit({"calc.py": fixed(TRIED)})
    assert removed() == []


def test_a_commit_whose_own_test_passed_stays(repo, removed):
    repo.commit({"tests/test_calc.py": NEW})
    own = "\n\ndef test_own():\n    assert add(0, 0) == 0\n"
    repo.commit({"calc.py": TRIED, "tests/test_calc.py": NEW + own})
    repo.commit({"calc.py": fixed(TRIED)})
    assert removed() == []


def test_an_untested_twin_of_the_fix_stays(repo, removed):
    twin = BASE.replace("b = a - b", "b = a + b")
    repo.commit({"tests/test_calc.py": NEW})
    repo.commit({"calc.py": twin})
    repo.commit({"calc.py": fixed(twin)})
    assert removed() == []


@pytest.mark.parametrize("check", ["assert add(2, 3) == 5", "print(add(2, 3))"])
def test_an_attempt_that_came_with_its_reproduction_goes(repo, check):
    repo.start({"calc.py": BASE, "tests/test_calc.py": OLD})
    repo.commit({"calc.py": TRIED, "repro.py": f"from calc import add\n{check}\n"})
    repo.commit({"calc.py": fixed(TRIED)})
    document = repo.trim(test="python repro.py")
    assert [piece["reason"] for piece in pieces(document, removed=True)] == ["abandoned", "scratch"]


def test_a_guard_in_a_new_helper_that_the_fix_then_uses_stays(repo, removed):
    helper = "\n\ndef _sum(a, b):\n    if a is None:\n        return b\n    return a + b\n"
    repo.commit({"tests/test_calc.py": NEW})
    repo.commit({"calc.py": BASE + helper})
    repo.commit({"calc.py": BASE.replace("return a - b", "return _sum(a, b)") + helper})
    assert removed() == []


def test_a_helper_goes_with_the_attempt_that_used_it(repo, removed):
    tried = TRIED.replace("int(a)", "whole(a)") + "\n\ndef whole(a):\n    return int(a)\n"
    repo.commit({"tests/test_calc.py": NEW})
    repo.commit({"calc.py": tried})
    repo.commit({"calc.py": fixed(tried)})
    assert [reason for reason, _ in removed()] == ["abandoned"] * 3


def test_work_on_a_finished_feature_stays_while_another_test_fails(repo, removed):
    other = "\n\ndef test_twice():\n    from calc import twice\n    assert twice(1, 2) == 3\n"
    repo.commit({"tests/test_calc.py": NEW + other})
    repo.commit({"calc.py": fixed(BASE)})
    repo.commit({"calc.py": fixed(TRIED)})
    repo.commit({"calc.py": fixed(TRIED).replace("b = a - b", "b += a")})
    assert removed() == []


def test_a_test_that_the_branch_itself_broke_makes_nothing_abandoned(repo):
    repo.start({"calc.py": BASE, "tests/test_calc.py": OLD + "\n\ndef test_other():\n    pass\n"})
    repo.commit({"calc.py": BASE.replace("return a - b", "return 0")})
    repo.commit({"calc.py": TRIED.replace("return a - b", "return 0")})
    repo.commit({"calc.py": fixed(TRIED), "tests/test_calc.py": NEW})
    assert not pieces(repo.trim(test="python -m pytest"), removed=True)
