"""Per-test results from real runners, and comparable output from scripts."""

import subprocess
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_trim.testing.printed import first_difference, printed_lines
from git_trim.testing.runners import read_tally
from support import needs

UNITTEST = """\
import unittest
class T(unittest.TestCase):
    def test_good(self): pass
    def test_bad(self):
        for n in range(2):
            with self.subTest(n): self.fail()
    @unittest.skip("no")
    def test_skipped(self): pass
"""
PYTEST = "import pytest\ndef test_good(): pass\ndef test_bad(): 1 / 0\ndef test_no(): pytest.skip()"
NODE = (
    "const t = require('node:test'); t('good', () => {}); t('bad', () => { throw 1 }); t.skip('no')"
)
GO = """\
package m
import "testing"
func TestGood(t *testing.T) {}
func Test_bad(t *testing.T) { t.Fail() }
func TestSkipped(t *testing.T) { t.Skip() }
"""
RUST = "#[test] fn good() {} #[test] fn bad() { panic!() } #[test] #[ignore] fn skipped() {}"
CRATE = {"Cargo.toml": '[package]\nname = "m"\nedition = "2021"\n', "src/lib.rs": RUST}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python -m unittest", {"test_m.py": UNITTEST}),
        ("python -m unittest -v", {"test_m.py": UNITTEST}),
        ("python -m pytest -q", {"test_m.py": PYTEST}),
        ("python -m pytest -v", {"test_m.py": PYTEST}),
        ("python -m pytest --junitxml=report.xml >/dev/null", {"test_m.py": PYTEST}),
        pytest.param("node --test --test-reporter=tap", {"m.test.js": NODE}, marks=needs("node")),
        pytest.param("node --test --test-reporter=spec", {"m.test.js": NODE}, marks=needs("node")),
        pytest.param("go test -v", {"go.mod": "module m", "m_test.go": GO}, marks=needs("go")),
        pytest.param("cargo test", CRATE, marks=needs("cargo")),
        pytest.param("cargo test -q", CRATE, marks=needs("cargo")),
    ],
)
def test_one_pass_one_failure_and_one_skip(repo, command, files):
    repo.write(files)
    output = subprocess.getoutput(f"cd {repo.path} && {command}")
    tally = read_tally(output, [report.read_bytes() for report in repo.path.glob("*.xml")])
    assert tally.pass_count == 1
    assert ["bad" in name for name in tally.failed] == [True]
    assert all("good" in name.lower() for name in tally.passed)


@pytest.mark.parametrize("output", ["", "ok\n", "3 passed\n", "PASS: all is well\nok 1\n"])
def test_a_script_is_not_taken_for_a_runner(output):
    assert read_tally(output, [b"<testsuite"]) is None


@given(st.text(), st.binary())
def test_any_output_can_be_read_and_equals_itself(output, report):
    read_tally(output, [report])
    assert first_difference([printed_lines(output)], printed_lines(output), ()) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<A at 0x7f00aa11bb22>", "<A at 0x7f99cc33dd44>"),
        ("took 0.31 seconds, 12ms", "took 1.2 seconds, 9ms"),
        ('File "m.py", line 3', 'File "m.py", line 4'),
        ("in /tmp/tmpab12/x", "in /tmp/tmpcd34/x"),
        ("cc -c a.c\nsum 5", "make: 'all' is up to date.\nsum 5"),
        (f"{datetime.now():%H}:00:01", f"{datetime.now():%H}:00:02"),
    ],
)
def test_unstable_parts_are_masked(one, other):
    assert printed_lines(one) == printed_lines(other)


@pytest.mark.parametrize(
    ("one", "other"), [("1999-01-02", "1999-02-01"), ("0.25", "0.5"), ("0xff", "0xfe")]
)
def test_values_are_not_masked(one, other):
    assert printed_lines(one) != printed_lines(other)


def test_only_the_words_that_vary_on_the_tip_are_ignored():
    samples = [["id 17 sum 5"], ["id 42 sum 5"]]
    assert first_difference(samples, ["id 99 sum 5"], ()) is None
    assert "sum 6" in first_difference(samples, ["id 99 sum 6"], ())


def test_only_what_removed_debug_code_printed_may_be_missing():
    tip = [["DEBUG 1", "sum 5", "done"]]
    assert first_difference(tip, ["sum 5", "done"], {"DEBUG"}) is None
    assert first_difference(tip, ["sum 5"], {"DEBUG"}) == "no longer prints `done`"
    assert first_difference(tip, ["sum 6", "done"], {""}) is not None
