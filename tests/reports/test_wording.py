import pytest

from git_trim.report import wording
from git_trim.result import Status
from reports.made_results import bare_result, finding, piece


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {"lines_before": 2000, "lines_after": 500},
            "Can remove 1,500 of 2,000 changed lines (75%).",
        ),
        (
            {"lines_before": 900, "lines_after": 899},
            "Can remove 1 of 900 changed lines (under 1%).",
        ),
        (
            {"lines_before": 900, "lines_after": 1},
            "Can remove 899 of 900 changed lines (over 99%).",
        ),
        ({"applied_to": "agent"}, "Removed 1 of 1 changed line (100%)."),
        ({"pieces": [piece(added=[])]}, "Can remove 1 piece; the line count stays the same."),
        (
            {"pieces": [piece(verdict="needed")], "status": Status.PARTIAL},
            "The budget ran out before any of 1 changed line could be removed.",
        ),
        ({"pieces": [piece(verdict="needed")]}, "No slop found in 1 changed line."),
        (
            {"pieces": [piece(verdict="needed")], "findings": (finding("a"), finding("b"))},
            "No sure slop in 1 changed line. 2 suggestions to decide on.",
        ),
        (
            {"pieces": [piece(verdict="needed")], "findings": (finding("a", strength="sure"),)},
            "Nothing comes out of 1 changed line. 1 sure finding not tried.",
        ),
        (
            {"findings": (finding("a", strength="chosen", evidence="It fails."),)},
            "Can remove 1 of 1 changed line (100%). 1 choice could not be taken.",
        ),
    ],
)
def test_headline(fields, expected):
    assert wording.headline(bare_result(**fields)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"added": [2, 3, 4, 9], "deleted": [7]}, "calc.py:2-4,9"),
        ({"added": [1, 3, 5, 7, 9]}, "calc.py:1,3,…,9"),
        ({"added": [], "deleted": [5, 6]}, "calc.py (was 5-6)"),
        ({"path": "caf\udce9\n\x1b[2J\u202e.png", "added": []}, r"caf\xe9\n\x1b[2J\u202e.png"),
    ],
)
def test_location(fields, expected):
    assert wording.location([piece(**fields)]) == expected


def test_a_piece_that_the_tests_run_is_not_counted_as_unchecked():
    untried = piece(verdict="needed", reason="not-tried")
    assert "checked" not in wording.effort(bare_result(pieces=(untried,)))
