"""Per-test results, read from JUnit XML and from the output of the usual test runners."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


@dataclass
class Tally:
    """Runners name their passing tests only when verbose, so there is a count as well."""

    passed: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    pass_count: int = 0
    fail_count: int = 0


def read_tally(output: str, junit: Sequence[bytes]) -> Tally | None:
    """None if no test runner shows in the output: then the command is a script."""
    tally = Tally()
    found = [_junit(tally, report) for report in junit]
    readers = _TEXT_READERS if any(found) else (_pytest, *_TEXT_READERS)
    found += [reader(tally, output) for reader in readers]
    tally.passed -= tally.failed
    return tally if any(found) else None


def _junit(tally: Tally, report: bytes) -> bool:
    from junitparser import JUnitXml, JUnitXmlError, TestSuite

    try:
        document = JUnitXml.fromstring(report)
    except (JUnitXmlError, SyntaxError, ValueError, LookupError):
        return False  # Not a report, or one that a crash cut short. The exit status still counts.
    for suite in [document] if isinstance(document, TestSuite) else document:
        for case in suite:
            name = f"{case.classname}::{case.name}" if case.classname else str(case.name)
            if case.is_passed:
                tally.passed.add(name)
                tally.pass_count += 1
            elif not case.is_skipped:
                tally.failed.add(name)
                tally.fail_count += 1
    return True


def _total(pattern: str, text: str) -> int:
    return sum(map(int, re.findall(pattern, text)))


def _pytest(tally: Tally, output: str) -> bool:
    summaries = re.findall(r"(?m)^=* ?((?:\d{1,9} [a-z ]{1,20},? ){1,9})in [\d.]+ ?s", output)
    tally.pass_count += _total(r"(\d+) passed", " ".join(summaries))
    tally.fail_count += _total(r"(\d+) (?:failed|error)", " ".join(summaries))
    if summaries:
        tally.passed.update(re.findall(r"(?m)^(\S+::\S+) PASSED", output))
        tally.passed.update(re.findall(r"(?m)^PASSED (\S+)", output))
        tally.failed.update(re.findall(r"(?m)^(?:FAILED|ERROR) ([^\s(]\S*)", output))
    return bool(summaries)


def _unittest(tally: Tally, output: str) -> bool:
    """Also Django's runner."""
    runs = re.findall(r"(?m)^Ran (\d{1,9}) tests? in \S+\s+((?:OK|FAILED|NO TESTS).*)", output)
    if not runs:
        return False
    failed = set(re.findall(r"(?m)^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \([\w.]+\))", output))
    endings = " ".join(ending for _, ending in runs).replace("expected failures", "skipped")
    failures = _total(r"(?:failures|errors|successes)=(\d{1,9})", endings)
    not_passed = (len(failed) or failures) + _total(r"skipped=(\d{1,9})", endings)
    tally.pass_count += max(sum(int(count) for count, _ in runs) - not_passed, 0)
    tally.fail_count += failures
    tally.failed |= failed
    tally.passed.update(re.findall(r"(?m)^(\w+ \([\w.]+\)) \.\.\. ok$", output))
    return True


def _node(tally: Tally, output: str) -> bool:
    """Node's runner, in its TAP and spec styles, and other TAP."""
    passes = re.findall(r"(?m)^[#\u2139] pass +(\d{1,9})$", output)
    if not passes and not re.search(r"(?m)^(TAP version \d+|1\.\.\d+)$", output):
        return False
    lines = re.findall(r"(?m)^ *(ok|not ok|[\u2714\u2716]) (?:\d+ )?(?:- )?(.*)", output)
    passed = 0
    for status, rest in lines:
        name = re.sub(r" \([\d.]+ms\)$", "", rest)
        if re.search(r"(?i)# (skip|todo)", name) or name == "failing tests:":
            continue
        is_a_pass = status in ("ok", "\u2714")
        (tally.passed if is_a_pass else tally.failed).add(name)
        passed += is_a_pass
        tally.fail_count += status == "not ok" and not passes
    tally.pass_count += sum(map(int, passes)) if passes else passed
    tally.fail_count += _total(r"(?m)^[#\u2139] (?:fail|cancelled) +(\d{1,9})$", output)
    return True


def _go(tally: Tally, output: str) -> bool:
    if not re.search(r"(?m)^(ok|FAIL) *\t\S+\s+([\d.]+s|\(cached\)|\[)", output):
        return False
    passed = re.findall(r"(?m)^ *--- PASS: (\S+)", output)
    failed = re.findall(r"(?m)^ *--- FAIL: (\S+)", output)
    failed += re.findall(r"(?m)^FAIL\t(\S+ \[\w+ failed\])", output)
    tally.passed.update(passed)
    tally.failed.update(failed)
    tally.pass_count += len(passed) + len(re.findall(r"(?m)^ok *\t", output))
    tally.fail_count += len(failed)
    return True


def _cargo(tally: Tally, output: str) -> bool:
    results = re.findall(r"(?m)^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed", output)
    results += re.findall(
        r"tests? run: (\d{1,9}) passed(?:[^,\n]{0,40}, (\d{1,9}) failed)?", output
    )
    for name, status in (
        re.findall(r"(?m)^test (.+) \.\.\. (ok|FAILED)$", output) if results else ()
    ):
        # A doc test's name holds its line, which moves when lines above it go.
        (tally.passed if status == "ok" else tally.failed).add(re.sub(r" \(line \d+\)", "", name))
    tally.failed.update(re.findall(r"(?m)^---- (\S+) stdout ----$", output) if results else ())
    tally.pass_count += sum(int(passed) for passed, _ in results)
    tally.fail_count += sum(int(failed or 0) for _, failed in results)
    return bool(results)


def _jest_and_mocha(tally: Tally, output: str) -> bool:
    """Also Vitest. Only their counts are read."""
    summaries = re.findall(r"(?m)^ *Tests:? +(\d.*(?:total|\)))$", output)
    if mocha := re.search(r"(?m)^  \d+ passing \(.*(\n  \d+ (pending|failing))*", output):
        summaries.append(mocha[0])
    tally.pass_count += _total(r"(?<!\d)(\d{1,9}) pass", " ".join(summaries))
    tally.fail_count += _total(r"(?<!\d)(\d{1,9}) fail", " ".join(summaries))
    return bool(summaries)


_TEXT_READERS: tuple[Callable[[Tally, str], bool], ...] = (
    _unittest,
    _node,
    _go,
    _cargo,
    _jest_and_mocha,
)
