import pytest

from git_trim.report import wording
from git_trim.result import Status
from reports.made_results import bare_result, piece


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
            "No slop found in 1 changed line. The budget ran out, so there may be more.",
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


def test_only_neighbours_with_the_same_story_share_a_row():
    pieces = [
        piece(added=[1]),
        piece(added=[2], deleted=[1]),
        piece(added=[3], verdict="needed"),
        piece(added=[4]),
        piece(added=[5], evidence="Another reason."),
    ]
    rows = wording.removed_rows(bare_result(pieces=pieces))
    assert [(row.location, row.size) for row in rows] == [
        ("calc.py:1-2", "+2 -1"),
        ("calc.py:4", "+1"),
        ("calc.py:5", "+1"),
    ]


def test_a_deleted_file_leads_the_untested_rows():
    pieces = [
        piece(verdict="untested", reason="tests-pass"),
        piece("setup.py", [], [1], "untested", "deleted-file"),
    ]
    assert wording.untested_rows(bare_result(pieces=pieces))[0].first.path == "setup.py"
