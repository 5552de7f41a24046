"""JUnit XML: the one form in which per-test results travel from an environment to the search."""

from __future__ import annotations

import re
from collections.abc import Mapping

from git_trim.testing.runners.base import Tally

PASSED, FAILED = "passed", "failed"


def read_report(report: bytes) -> list[tuple[str, Tally]]:
    """Each suite's name and results."""
    from junitparser import JUnitXml, JUnitXmlError, TestSuite

    try:
        document = JUnitXml.fromstring(report)
    except (JUnitXmlError, SyntaxError, ValueError, LookupError):
        return []  # Not a report, or one that a crash cut short. The exit status still counts.
    suites = []
    for suite in [document] if isinstance(document, TestSuite) else document:
        passed, failed = [], []
        for case in suite:
            name = f"{case.classname}::{case.name}" if case.classname else str(case.name)
            if case.is_passed:
                passed.append(name)
            elif not case.is_skipped:
                failed.append(name)
        suites.append((str(suite.name), Tally.of(passed, failed)))
    return suites


def write_report(runner: str, results: Mapping[str, str]) -> bytes:
    """A suite named after the runner, which tells `read_tally` not to count its output again."""
    from xml.etree.ElementTree import Element, SubElement, tostring

    suite = Element("testsuite", name=runner)
    for name, result in results.items():
        case = SubElement(suite, "testcase", name=writable_name(name))
        if result == FAILED:
            SubElement(case, "failure")
        elif result != PASSED:
            SubElement(case, "skipped")
    return tostring(suite)


def writable_name(name: str) -> str:
    """XML has no way to write these characters."""
    return re.sub("[\0-\x1f\ufffe\uffff]", "?", name)
