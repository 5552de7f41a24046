"""The instruments that every benchmark's figures rest on."""

import os
import random
from collections import Counter

import pytest

from bench.counting import RunCounter
from bench.processes import environment, measure
from bench.repositories import Commit, create
from bench.sessions import edits_by_step
from bench.speed.tariffs import Tariffs
from bench.tables import Targets
from bench.trees import changes, line_counts, passes_on


@pytest.fixture
def counted(tmp_path):
    """Runs commands on a candidate, or with `None` in the user's checkout, and counts them."""
    checkout, workspace = tmp_path / "checkout", tmp_path / "workspace"
    checkout.mkdir()
    workspace.mkdir()
    counter = RunCounter(tmp_path / "a counter", checkout, ["lib.py", "missing.py"])
    path = {"PATH": f"{counter.programs}{os.pathsep}{environment()['PATH']}"}

    def count(*calls):
        for text, command in calls:
            folder = checkout if text is None else workspace
            (folder / "lib.py").write_text(text or "")
            assert measure(["sh", "-c", counter.counted(command)], folder, path).status == 0
        taken = counter.take()
        return taken.runs, len(taken.starts)

    return count


def test_commands_on_one_tree_are_one_run_in_any_order_and_number(counted):
    first, second = "python -c 1", "python -c 2"
    calls = [("a", first), ("a", second), ("b", second), ("c", second), ("c", first)]
    assert counted(*calls) == (3, 5)


def test_repeating_a_command_on_a_tree_is_another_run_whatever_its_report_file(counted):
    assert counted(("a", "python -c 1 --out=/tmp/1"), ("a", "python -c 1 --out=/tmp/2")) == (2, 2)


def test_what_a_test_starts_is_not_counted(counted):
    nested = 'export PATH="$PATH"; python -c \'import os; exit(os.system("python -c 1"))\''
    assert counted(("a", nested)) == (1, 1)


def test_a_program_started_in_the_checkout_is_not_a_run(counted):
    assert counted((None, "python -c 1")) == (0, 0)


def test_session_edits_rebuild_each_step_despite_repeated_lines(tmp_path):
    rng = random.Random(0)
    texts = ["".join(rng.choices(["a\n", "b\n", "ab\n", "\n"], k=12)) for _ in range(15)]
    create(tmp_path, {"f": texts[0]}, [Commit("step", {"f": text}) for text in texts[1:]])
    text = texts[0]
    for edits, expected in zip(edits_by_step(tmp_path, "main", "agent"), texts[1:], strict=True):
        for edit in edits:
            text = text.replace(edit.before, edit.after, 1)
        assert text == expected


def test_changes_ignore_moved_and_blank_lines(tmp_path):
    commit = Commit("step", {"f": "b\n\na\n-- new\n", "gone": None})
    create(tmp_path, {"f": "a\nb\nold\n", "gone": "x\nx\n"}, [commit])
    assert changes(tmp_path, "main", "agent") == Counter(
        {("f", "+", "-- new"): 1, ("f", "-", "old"): 1, ("gone", "-", "x"): 2}
    )


@pytest.mark.parametrize("named_tests", [True, False])
def test_a_tariff_branch_needs_exactly_its_needed_edits(tmp_path, named_tests):
    branch = Tariffs(20, 4, (3, 12), named_tests).branch("case", tmp_path)
    outcomes = [passes_on(branch.repo, f"agent~{back}", *branch.tests) for back in range(5)]
    assert outcomes == [True, True, False, False, False]
    assert sum(line_counts(branch.repo, "main", "agent").values()) == 40


def test_a_missed_target_is_printed_and_fails_the_run(capsys):
    targets = Targets()
    targets.ratio("quick", 1, 4, 0.5)
    targets.share("thorough", 94, 100, 0.95)
    assert targets.print() == 1
    quick, thorough = capsys.readouterr().out.splitlines()[-2:]
    assert (quick.split()[-1], thorough.split()[-1]) == ("met", "MISSED")
