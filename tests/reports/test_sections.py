"""What every format says, and the sorting of a result that they share."""

import io
import shlex

import pytest

from git_trim.report import render
from git_trim.report.sections import command_for_all, command_with, sections_of
from git_trim.result import Note
from reports.made_results import bare_result, finding, mixed_result, piece


def rendered(result, format):
    stream = io.StringIO()
    render(result, format, stream)
    return stream.getvalue()


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_report_has_all_that_a_decision_needs(repo, format):
    notes = (Note("history", "A late remark."), Note("sandbox", "An early remark."))
    text = rendered(mixed_result(repo, notes=notes), format)
    text = text.partition("</style>")[2] or text
    in_order = [
        "An early remark.",
        "To remove",
        "Along with it:",
        "Not removed",
        "test_negative",
        "Suggested",
        "Cart.total",
        "It restates the code.",
        "git trim main --drop id5",
        "Lacks a test",
        "cart.py:8-9",
        "A late remark.",
    ]
    rest = text
    for words in in_order:
        assert words in rest
        rest = rest.partition(words)[2]
    assert "import sys" in text.partition("Not removed")[0]
    assert "1 piece not checked for a test" in text
    assert "The tests pass without it" not in text


def test_what_no_test_can_see_or_was_not_tried_does_not_lack_a_test(repo):
    [entry] = sections_of(mixed_result(repo)).untested
    assert entry.location == "cart.py:8-9"
    assert entry.why == "The tests pass without any one of these pieces."


def test_a_piece_is_listed_once(repo):
    [entry] = sections_of(mixed_result(repo)).removed
    assert (entry.kind, entry.location, entry.lines) == ("debug-print", "cart.py:4", 2)


def test_only_neighbours_with_the_same_story_share_an_entry():
    pieces = [
        piece(added=[1]),
        piece(added=[2], deleted=[1]),
        piece(added=[3], verdict="needed"),
        piece(added=[4]),
        piece(added=[5], evidence="Another reason."),
    ]
    entries = sections_of(bare_result(pieces=pieces)).removed
    assert [(entry.location, entry.lines) for entry in entries] == [
        ("calc.py:1-2", 3),
        ("calc.py:4", 1),
        ("calc.py:5", 1),
    ]


def test_what_a_short_list_must_not_hide_comes_first():
    pieces = [
        piece(),
        piece("try.py", reason="abandoned"),
        piece(verdict="untested", reason="tests-pass"),
        piece("setup.py", [], [1], "untested", "deleted-file"),
    ]
    found = sections_of(bare_result(pieces=pieces))
    assert (found.removed[0].kind, found.untested[0].kind) == ("abandoned", "deleted-file")


def test_a_sure_finding_without_evidence_is_called_untried():
    result = bare_result(findings=(finding("gone.py:1-2", strength="sure", why="Dead."),))
    [entry] = sections_of(result).refused
    assert (entry.location, entry.why) == ("gone.py:1-2", "Dead. Not tried.")


def test_flags_are_quoted_and_go_before_the_paths():
    result = bare_result(command="git trim --test 'npm test -- x' -- src")
    words = shlex.split(command_with(result, "--drop", "a b's.py:1-2"))
    assert words[3:] == ["npm test -- x", "--drop", "a b's.py:1-2", "--", "src"]


@pytest.mark.parametrize(
    ("command", "more"), [("git trim --review llm", ""), ("git trim", " --drop a.py:1-2")]
)
@pytest.mark.parametrize("rule", ["review", "review:comment"])
def test_the_command_for_all_reaches_a_models_picks(command, more, rule):
    result = bare_result(findings=(finding("a.py:1-2", rule=rule), finding("b")), command=command)
    everything = command_for_all(result, sections_of(result).suggested)
    assert everything == f"{command} --drop suggested{more}"
