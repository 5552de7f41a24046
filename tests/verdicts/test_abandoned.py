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
