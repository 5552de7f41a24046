"""The map from a project's own lcov or Cobertura report."""

import sys

import pytest

from git_trim import TrimError
from runners.launching import launch, reaching

SOURCE = "one\ntwo\nthree\nfour\nfive\nsix\n"
LCOV = "TN:\r\nSF:src/a.rb\r\nDA:1,1\r\nDA:3,0,abc\r\nDA:5,0\r\nend_of_record\r\nSF:src/b.rb\r\nDA:1,0\r\n"
COBERTURA = """\ufeff<?xml version="1.0"?><coverage><sources><source>src</source></sources><packages><package><classes>
<class filename="a.rb"><lines><line number="1" hits="2"/><line number="3" hits="0"/></lines></class>
<class filename="a.rb"><lines><line number="1" hits="0"/><line number="5" hits="0"/></lines></class>
</classes></package></packages></coverage>"""
WATCHED = ["app/src/a.rb", "app/src/b.rb"]


@pytest.mark.parametrize("report", [LCOV, COBERTURA.replace(">src<", ">app/src<")])
def test_only_lines_between_two_idle_ones_are_idle(repo, report):
    repo.write({**dict.fromkeys(WATCHED, SOURCE), "made": report})
    ran = launch(repo, "mkdir app/out; cp made app/out/report", WATCHED, "app/out/report")
    assert ran.coverage.reached == {"app/src/a.rb": {1: {""}, 2: {""}, 6: {""}}}
    assert set(ran.coverage.measured) == {"app/src/a.rb"}


def test_a_report_that_this_run_did_not_write_is_ignored(repo):
    repo.write({**dict.fromkeys(WATCHED, SOURCE), "app/report": LCOV})
    repo.run("touch", "-t", "200001010000", "app/report")
    assert launch(repo, "true", WATCHED, "app/report").coverage is None


def test_another_kind_of_file_is_an_error(repo):
    repo.write(dict.fromkeys(WATCHED, SOURCE))
    with pytest.raises(TrimError, match="neither an lcov nor a Cobertura"):
        launch(repo, "echo '{}' > report", WATCHED, "report")


@pytest.mark.parametrize("form", ["lcov", "xml"])
def test_what_coverage_py_really_writes(repo, form):
    pytest.importorskip("coverage")
    repo.write({"pkg/calc.py": "def used():\n    return 1\ndef idle():\n    return 2\nused()\n"})
    tool = f"{sys.executable} -E -m coverage"
    line = f"{tool} run --source=pkg pkg/calc.py && {tool} {form} -o report"
    ran = launch(repo, line, ["pkg/calc.py"], "report")
    assert reaching(repo, ran, "pkg/calc.py", "return 1") == {""}
    assert reaching(repo, ran, "pkg/calc.py", "return 2") == set()
