import io
import json
from pathlib import Path

import pytest

from git_trim.report import render
from git_trim.report.document import from_document, to_document
from git_trim.result import FindingResult, Strength
from git_trim.settings import FORMATS
from reports.made_results import bare_result, piece

STORED = json.loads(Path(__file__).with_name("stored_by_0.1.0.json").read_text())


def test_a_document_that_the_first_release_wrote_opens_whole():
    written = to_document(from_document(STORED))
    for key in STORED.keys() - {"pieces"}:
        assert written[key] == STORED[key]
    for old, new in zip(STORED["pieces"], written["pieces"], strict=True):
        assert old.items() < new.items()


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_what_it_removed(format):
    stream = io.StringIO()
    render(from_document(STORED), format, stream)
    assert "calc.py" in stream.getvalue()


def test_findings_survive_the_round_trip():
    finding = FindingResult(
        "a1", "narration", Strength.SUGGESTED, "Why.", ("a1",), ("b2",), False, "", b"caf\xe9\n"
    )
    result = bare_result(
        pieces=[piece(id="a1", rule="narration", suggested=True, within="Cart.total")],
        findings=(finding,),
        command="git trim main",
    )
    document = json.loads(json.dumps(to_document(result)))
    assert document["schema"] == 1
    assert document["pieces"][0]["within"] == "Cart.total"
    assert from_document(document) == result


def test_fields_of_a_later_release_are_ignored():
    later = STORED | {"new": 1, "steps": [step | {"new": 2} for step in STORED["steps"]]}
    assert from_document(later) == from_document(STORED)
