"""Branches below, inside and on top of the range, and commits that were pushed."""

import re
from itertools import pairwise

import pytest

from git_trim.git.repository import Repository
from git_trim.git.span import resolve_span
from support import FIXED, SLOPPY, notes

TRIMMED = {"calc.py": FIXED, "repro.py": None}


@pytest.fixture
def stack(sloppy):
    """`inner` has the slop, `agent` is checked out above it, and `bob's` is on top."""
    sloppy.git("branch", "inner")
    sloppy.commit({"README.md": "Adds.\n"}, "Describe it")
    sloppy.git("checkout", "-qb", "bob's")
    sloppy.commit({"calc.py": SLOPPY + "\n\nONE = 1\n"}, "Add one")
    sloppy.git("checkout", "-q", "agent")
    return sloppy


def default_base(repo):
    span = resolve_span(Repository(repo.path), None)
    return span.base, span.stacked_on


def said(result, kind):
    return [note.text for note in result.notes if note.kind == kind]


def is_stacked(repo, *branches):
    pairs = pairwise(branches)
    return not any(repo.run("git", "merge-base", "--is-ancestor", *p).returncode for p in pairs)


def test_the_default_base_is_the_nearest_branch_below_and_is_named(stack):
    stack.git("checkout", "-q", "bob's")
    stack.git("branch", "backup")
    document = stack.trim()
    assert document["base"] == stack.git("rev-parse", "agent")
    assert "The base is agent" in notes(document, "base")[0]


@pytest.mark.parametrize("options", [[], ["--amend"]])
def test_the_branch_below_is_still_found_after_it_has_moved_on(stack, options):
    fork = stack.git("rev-parse", "agent")
    stack.git("commit", "-q", "--allow-empty", "-m", "Later", *options)
    assert default_base(stack)[1] == "inner"  # The one that forked from it is not below it.
    stack.git("checkout", "-q", "bob's")
    assert default_base(stack) == (fork, "agent")


def test_a_second_name_for_a_branch_has_the_same_base(sloppy):
    sloppy.git("checkout", "-qb", "copy")
    assert default_base(sloppy) == (sloppy.git("rev-parse", "main"), None)


def test_commits_that_were_made_on_main_by_mistake_are_the_branchs(sloppy):
    base = sloppy.git("rev-parse", "main")
    sloppy.git("checkout", "-q", "main")
    sloppy.commit({"one": ""})
    sloppy.git("checkout", "-qb", "rescued")
    sloppy.git("branch", "-f", "main", base)
    sloppy.commit({"two": ""})
    assert default_base(sloppy) == (base, None)


def test_a_local_upstream_comes_first_even_after_it_was_rewritten(stack):
    old = stack.git("rev-parse", "inner")
    stack.git("checkout", "-q", "inner")
    stack.git("commit", "-q", "--amend", "-m", "Reworded")
    stack.git("checkout", "-q", "bob's")
    stack.git("branch", "-q", "--set-upstream-to", "inner")
    assert default_base(stack) == (old, "inner")


def test_an_upstream_that_the_default_branch_has_overtaken_is_passed_over(stack):
    stack.git("branch", "-q", "--set-upstream-to", "main")
    stack.git("update-ref", "refs/remotes/origin/main", "inner")
    assert default_base(stack) == (stack.git("rev-parse", "inner"), None)


@pytest.mark.parametrize("form", ["keep", "squash"])
def test_under_update_refs_the_stack_moves_and_undo_takes_it_back(
    stack, hand_over, take_back, form
):
    stack.git("config", "rebase.updateRefs", "true")
    before = stack.state()
    assert "bob's" in said(hand_over(stack, TRIMMED, form, apply=True), "stack")[0]
    assert is_stacked(stack, "main", "inner", "agent", "bob's")
    assert (stack.show("inner", "calc.py"), stack.show("inner", "README.md")) == (FIXED, None)
    assert stack.show("bob's", "calc.py") == FIXED + "\n\nONE = 1\n"
    take_back(stack)
    assert stack.state() == before


def test_otherwise_each_is_named_with_a_command_that_moves_it(stack, hand_over):
    assert "rebase.updateRefs" in said(hand_over(stack, TRIMMED), "stack")[0]
    old = stack.git("rev-parse", "inner", "bob's")
    result = hand_over(stack, TRIMMED, apply=True)
    assert stack.git("rev-parse", "inner", "bob's") == old
    for note in said(result, "stack"):
        assert stack.run("sh", "-c", re.search("`(.*)`", note)[1]).returncode == 0
    assert is_stacked(stack, "main", "inner", "agent", "bob's")
    assert stack.show("bob's", "calc.py") == FIXED + "\n\nONE = 1\n"


def test_the_command_for_a_branch_inside_a_squash_works(stack):
    [note] = [n for n in notes(stack.trim("main", "--apply"), "stack") if n.startswith("inner")]
    done = stack.run("sh", "-c", re.search("`(.*)`", note)[1])
    assert done.returncode == 0, done.stderr
    stack.trim("main", "--apply")
    assert is_stacked(stack, "main", "inner", "agent", "bob's")


def test_a_branch_that_clashes_or_is_checked_out_elsewhere_stays(stack, hand_over, tmp_path):
    stack.git("config", "rebase.updateRefs", "true")
    stack.git("checkout", "-qb", "clash")
    stack.commit({"repro.py": "print('needed after all')\n"})
    stack.git("checkout", "-q", "agent")
    stack.git("worktree", "add", "-q", tmp_path / "other", "bob's")
    old = stack.git("rev-parse", "clash", "bob's")
    result = hand_over(stack, TRIMMED, apply=True)
    assert stack.git("rev-parse", "clash", "bob's") == old
    assert [note.split()[0] for note in said(result, "stack")] == ["Moved", "bob's", "clash"]


def test_the_checked_out_branch_on_top_moves_with_its_files(stack, hand_over):
    stack.git("config", "rebase.updateRefs", "true")
    stack.git("branch", "-m", "agent", "a&b")
    stack.git("checkout", "-q", "bob's")
    before = stack.state()
    result = hand_over(stack, TRIMMED, revisions="main..a&b", apply=True)
    assert (stack.git("status", "--porcelain"), stack.show("HEAD", "repro.py")) == ("", None)
    assert stack.run("sh", "-c", result.next_command).returncode == 0
    assert stack.state() == before


def test_undo_loses_no_later_work_on_a_branch_that_moved_along(stack, hand_over):
    stack.git("config", "rebase.updateRefs", "true")
    hand_over(stack, TRIMMED, apply=True)
    stack.git("checkout", "-q", "bob's")
    stack.commit({"later": ""})
    before = stack.state()
    assert "bob's has moved" in stack.cli("undo", "agent").stderr
    assert stack.state() == before


@pytest.mark.parametrize("apply", [False, True])
@pytest.mark.parametrize(
    ("form", "files", "needs_force"),
    [
        ("squash", {"calc.py": FIXED}, True),
        ("keep", TRIMMED, True),
        ("keep", {"calc.py": FIXED}, False),
        ("cleanup", TRIMMED, False),
    ],
)
def test_a_rewrite_of_pushed_commits_says_so(sloppy, hand_over, form, files, needs_force, apply):
    sloppy.git("update-ref", "refs/remotes/origin/agent", "HEAD^")
    published = " ".join(said(hand_over(sloppy, files, form, apply=apply), "published"))
    assert ("--force-with-lease" in published and "cleanup" in published) == needs_force
