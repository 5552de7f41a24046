"""What the rules and the search learn of a step, whatever its source."""

import pytest

from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.trajectory.failures import recorded_failures
from logs.formats import Replace, Shell
from logs.story import BASE, CALLS, TIP, show, tell, trajectory_of

ATTEMPT, FIX = CALLS[3], CALLS[5]
PASSES = Shell("pytest", 0, "1 passed in 0.1s")


def fails(message):
    return Shell("pytest", 1, f"FAILED tests/test_calc.py::test_add - {message}\n1 failed in 0.1s")


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([fails("a"), ATTEMPT, fails("a"), FIX, PASSES], {0: "pytest"}),
        ([ATTEMPT, fails("a"), FIX, PASSES], {0: "pytest"}),
        ([fails("a"), ATTEMPT, fails("b"), FIX, PASSES], {}),
        ([PASSES, ATTEMPT, fails("a"), FIX, PASSES], {}),
        ([ATTEMPT, fails("a"), FIX], {}),
        ([ATTEMPT, fails("a"), Replace("tests/test_calc.py", "5", "5.0"), FIX, PASSES], {}),
    ],
    ids=["as before", "first run", "progress", "broke it", "never passes", "test was mended"],
)
def test_the_steps_that_left_a_check_failing(repo, calls, expected):
    tell(repo)
    assert recorded_failures(trajectory_of(repo, calls)) == expected


def test_a_logs_steps_are_an_agents(repo):
    tell(repo)
    assert {step.by_agent for step in trajectory_of(repo, CALLS).steps} == {True}


@pytest.mark.parametrize(
    ("author", "trailer", "by_agent"),
    [
        ("Ada <ada@example.com>", "Co-Authored-By: Claude <noreply@anthropic.com>", True),
        ("Ada <ada@example.com>", "Assisted-by: Codex", True),
        ("copilot-swe-agent[bot] <1+Copilot@users.noreply.github.com>", "", True),
        ("Cursor Agent <cursoragent@cursor.com>", "", True),
        ("Ada (aider) <ada@example.com>", "", True),
        ("Claude Martin <claude@example.com>", "Co-authored-by: Devin <devin@example.com>", False),
        ("Ada <ada@example.com>", "Mail noreply@anthropic.com about the cursor.", False),
    ],
)
def test_a_commit_that_names_an_agent(repo, author, trailer, by_agent):
    repo.start(BASE)
    repo.write({"calc.py": TIP})
    repo.git("commit", "-qam", f"Fix add\n\n{trailer}", "--author", author)
    with open_branch(Repository(repo.path), None) as branch:
        assert branch.trajectory.steps[0].by_agent is by_agent


def test_show_masks_a_password_in_a_recorded_command(repo):
    tell(repo)
    repo.write({"calc.py": TIP + "x = 1\n"})
    repo.cli("checkpoint", "--test", "pytest --pw hunter22", "--status", "0")
    assert show(repo, "--worktree")["steps"][0]["runs"][0]["command"] == "pytest --pw ***"


def test_what_a_merge_of_main_brings_is_no_edit(repo):
    tell(repo)
    repo.git("checkout", "-q", "main")
    repo.commit({"other.py": "x = 1\n"})
    repo.git("checkout", "-q", "agent")
    repo.git("merge", "-q", "--no-edit", "main")
    shown = show(repo)
    assert (shown["edits"], [step["paths"] for step in shown["steps"]]) == (1, [["calc.py"], []])
