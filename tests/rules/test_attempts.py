"""Which messages state a purpose, and which pieces may be called abandoned."""

import pytest

from git_trim.rules.messages import states_a_purpose
from git_trim.rules.rule import Example
from rule_examples import SIGNED, commit_example, planned


@pytest.mark.parametrize(
    "message",
    [
        *("", "wip", "Step 12", "checkpoint", "fix: another attempt", "Fix the tests", SIGNED),
        *("Try stripping the input", "debug: look at the parser", "Add a repro script"),
    ],
)
def test_no_purpose(message):
    assert not states_a_purpose(message)


@pytest.mark.parametrize(
    "message",
    [
        *("Require admin rights", "wip: close the file", "Fix #42", "Исправить вход"),
        *("Try the mirror when the host is down", "Debug mode for operators", "Update auth.py"),
        *("fix\n\nThe lock was taken twice.", "Add a repro script and close the socket"),
        *(
            "Add temporary file cleanup",
            "Add a debug script for support",
            "Add debug output to sync",
        ),
    ],
)
def test_a_purpose(message):
    assert states_a_purpose(message)


def strengths(repo, lines, message="wip", **settings):
    text = f".def f(a):\n{lines}\n.    return a"
    commit_example(repo, Example({"m.py": text}, message=message))
    with planned(repo, **settings) as plan:
        return set(plan.attempts.values())


@pytest.mark.parametrize(
    "lines",
    [
        "+    a = a.strip()",
        "+    a, b = int(a), 1",
        "+    if isinstance(a, bytes):\n+        a = a.decode()",
        "-    a = round(a)\n+    a = round(a, 2)",
        "+    if a == 2:\n+        return a + 3",
    ],
)
def test_code_that_only_computes_may_be_sure(repo, lines):
    assert strengths(repo, lines) == {"sure"}


@pytest.mark.parametrize(
    "lines",
    [
        "+    if a < 0:\n+        raise ValueError(a)",
        "+    if not a.owner:\n+        return None",
        "-    g(a)\n+    with GATE:\n+        g(a)",
        "+    a.shutdown()",
        ".    size = 0\n+    size = len(a)\n+    assert size < 9",
        "+    import warnings\n+    warnings.warn('Use g.')",
        "+    size = len(a)\n+    if size > 9:\n+        raise ValueError(a)",
        "+    a = escape(a)",
        ".    import bleach\n+    a = bleach.clean(a)",
        "-    a = eval(a)\n+    a = int(a)",
        "+    # The law asks for it: FIN-12.\n+    a = abs(a)",
        "-    a = 'hunter2-not-real'\n+    a = load()",
        "-    g(a)",
        "+    a = g(a)\n.def g(a):\n.    assert a",
    ],
)
def test_other_code_is_at_most_suggested(repo, lines):
    assert strengths(repo, lines) == {"suggested"}


def test_a_commit_with_a_purpose_is_never_abandoned(repo):
    assert strengths(repo, "+    a = a.strip()", "Ignore spaces around names") == set()


@pytest.mark.parametrize(("setting", "left"), [("off", set()), ("suggested", {"suggested"})])
def test_the_settings_can_weaken_it(repo, setting, left):
    assert strengths(repo, "+    a = a.strip()", rules={"abandoned": setting}) == left
