import json
from dataclasses import replace

import pytest

from git_trim.report.annotations import render_github, render_gitlab, render_sarif
from reports.made_results import (
    CART,
    bare_result,
    committed_result,
    large_result,
    mixed_result,
    piece,
    sloppy_result,
    without_lines,
)
from reports.schemas import SARIF, published

HOSTILE = bare_result(pieces=[piece("a,b:c %0A\n\udce9.py", evidence="1%\n::error::{0} [a](b)")])


def fixed(text, result):
    lines = text.splitlines(keepends=True)
    [change] = result["fixes"][0]["artifactChanges"]
    for replacement in reversed(change["replacements"]):
        region = replacement["deletedRegion"]
        assert region["startColumn"] == region["endColumn"] == 1
        new = replacement["insertedContent"]["text"]
        lines[region["startLine"] - 1 : region["endLine"] - 1] = [new]
    return "".join(lines)


def test_sarif_fits_the_published_schema(repo):
    schema = published(SARIF)
    jsonschema = pytest.importorskip("jsonschema")
    clean = bare_result(pieces=[])
    for result in (mixed_result(repo), sloppy_result(repo), large_result(2), HOSTILE, clean):
        jsonschema.validate(json.loads(render_sarif(result)), schema)


def test_sarif_has_each_finding_with_the_fix_that_takes_it(repo):
    sure, refused, suggested = json.loads(render_sarif(mixed_result(repo)))["runs"][0]["results"]
    assert (sure["ruleId"], sure["level"]) == ("debug-print", "warning")
    assert sure["locations"][0]["physicalLocation"]["region"] == {"startLine": 4, "endLine": 4}
    assert fixed(CART, sure) == without_lines(CART, 1, 4)
    assert "fixes" not in refused
    assert (suggested["ruleId"], suggested["level"]) == ("narration", "note")
    assert fixed(CART, suggested) == without_lines(CART, 5)


def test_sarif_offers_no_fix_for_a_whole_file(repo):
    results = json.loads(render_sarif(sloppy_result(repo)))["runs"][0]["results"]
    assert ["fixes" in result for result in results] == [True, False]


def test_github_gets_a_line_for_each_finding(repo):
    lines = render_github(mixed_result(repo)).splitlines()
    assert lines[0].startswith("::warning file=cart.py,line=4,endLine=4,title=git trim%3A debug-")
    assert lines[2].startswith("::notice file=cart.py,line=5,")
    assert lines[2].endswith("git trim main --drop id5")
    assert lines[3].startswith("Can remove")


def test_other_peoples_text_stays_text():
    annotation, _ = render_github(HOSTILE).splitlines()
    assert annotation.startswith("::warning file=a%2Cb%3Ac %250A\\n\\xe9.py,line=2,")
    assert "::1%25\\n::error::" in annotation
    [result] = json.loads(render_sarif(HOSTILE))["runs"][0]["results"]
    assert "{{0}} [a] (b)" in result["message"]["text"]
    location = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert location["uri"] == "a%2Cb%3Ac%20%250A%0A%E9.py"


def test_gitlab_gets_the_fields_that_it_requires(repo):
    issue = json.loads(render_gitlab(mixed_result(repo)))[0]
    assert issue.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
    assert issue["severity"] == "minor"
    assert issue["location"] == {"path": "cart.py", "lines": {"begin": 4, "end": 4}}


def test_fingerprints_differ_between_twins_and_outlast_a_move():
    def fingerprints(pieces):
        return [one["fingerprint"] for one in json.loads(render_gitlab(bare_result(pieces=pieces)))]

    twins = [piece(added=[1]), piece(added=[2], verdict="needed"), piece(added=[3])]
    assert len(set(fingerprints(twins))) == 2
    assert fingerprints([replace(one, added=(9,)) for one in twins]) == fingerprints(twins)


def test_a_deletion_is_marked_where_the_line_was(repo):
    deletion = piece("f", [], [3], reason="abandoned")
    result = committed_result(
        repo, {"f": "a\nb\nc\nd\n"}, {"f": "a\nb\nd\n"}, {}, pieces=[deletion]
    )
    assert "file=f,line=3,endLine=3" in render_github(result)
