"""What one command did on one tree, and how that compares with what it did on the tip."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from git_trim.environment import Answer, Command, Coverage, Outcome
from git_trim.result import Reason
from git_trim.testing.check import Check
from git_trim.testing.printed import first_difference, plain, printed_lines
from git_trim.testing.runners import Tally, builds, read_tally

_KEPT_CHARACTERS = 6000
_TELLING_LINE = re.compile(r"(?i)error|assert|panic|fail")
_CLASH = re.compile(
    r"(?i)address (is )?already in use|EADDRINUSE|AddrInUse|database .{0,60}(locked|already exists|"
    r"being accessed)|deadlock|could not (obtain|acquire)|resource (temporarily|busy)|file exists|"
    r"text file busy|out of memory|cannot allocate|too many (clients|connections)"
)


@dataclass(frozen=True)
class Observation:
    answer: Answer
    exit_code: int | None
    tail: str  # The end of the output, to show.
    printed: list[str] | None  # A script's lines, made comparable.
    tally: Tally | None  # A test runner's results.
    seconds: float
    left_files: bool = False
    timed_out: bool = False
    coverage: Coverage | None = None
    overlapped: bool = field(default=False, compare=False)  # Another run could have disturbed it.

    @property
    def failed(self) -> bool:
        """Also when a pipe or `|| true` hid the runner's exit status."""
        return self.answer is Answer.FAIL or bool(self.tally and self.tally.fail_count)

    @property
    def passed(self) -> bool:
        return self.answer is Answer.PASS and not self.failed

    @property
    def failed_tests(self) -> frozenset[str]:
        return frozenset(self.tally.failed if self.tally else ())

    @property
    def looks_like_a_clash(self) -> bool:
        return self.timed_out or bool(_CLASH.search(self.tail))

    @property
    def last_words(self) -> str:
        """The line of the output that most likely says what went wrong."""
        lines = [line.strip() for line in self.tail.splitlines() if line.strip()]
        telling = [line for line in lines if _TELLING_LINE.search(line)]
        return (telling or lines or [""])[-1][:160]


Observations = dict[Check, Observation]


def observe(
    check: Check, command: Command, outcome: Outcome, seconds: float, mask: Callable[[str], str]
) -> Observation:
    output = plain(outcome.output, outcome.directory)
    ran_a_command = outcome.exit_code is not None
    tally = read_tally(output, outcome.junit) if ran_a_command else None
    output = mask(output)  # Before it is cut or cached, so that no half of a secret is left.
    printed = printed_lines(output) if ran_a_command and (check.is_script or not tally) else None
    return Observation(
        outcome.answer,
        outcome.exit_code,
        output[-_KEPT_CHARACTERS:],
        printed,
        tally,
        seconds,
        outcome.left_files,
        timed_out=outcome.answer is Answer.UNDECIDED and seconds >= command.timeout,
        coverage=outcome.coverage,
    )


class Allowances(NamedTuple):
    """Differences from the tip that the removal itself accounts for."""

    printed: Collection[str] = ()  # Text on lines that removed code printed.
    tests: Collection[str] = ()  # Parts of the names of tests that were removed.

    def excuses(self, test: str) -> bool:
        return any(part in test for part in self.tests)


class Failure(NamedTuple):
    """How a candidate falls short of the tip."""

    reason: Reason
    what: str  # Follows the check's label in a sentence.
    check: Check
    seen: Observation

    def __str__(self) -> str:
        return f"{self.check.label} {self.what}"


def compare(
    check: Check, seen: Observation, on_tip: Sequence[Observation], allowances: Allowances
) -> Failure | None:
    """`on_tip` has one or more samples of the same check on the full change."""
    if seen.timed_out:
        return Failure(Reason.TIMEOUT, f"is still running after {seen.seconds:.0f} s", check, seen)
    if seen.answer is Answer.UNDECIDED:
        return Failure(Reason.UNDECIDED, f"gives no answer. {seen.last_words}".strip(), check, seen)
    what = new_failure(seen, on_tip[0]) or _lost_test(seen, on_tip[0], allowances)
    if what:
        return Failure(Reason.TESTS_FAIL, what, check, seen)
    samples = [sample.printed for sample in on_tip if sample.printed is not None]
    if not samples or seen.printed is None or (seen.tally and allowances.tests):
        return None
    what = first_difference(samples, seen.printed, allowances.printed, builds(check.line))
    return Failure(Reason.OUTPUT_DIFFERS, what[:240], check, seen) if what else None


def new_failure(seen: Observation, tip: Observation) -> str | None:
    """What fails that does not on the tip."""
    newly_failed = seen.failed_tests - tip.failed_tests
    if newly_failed:
        return f"fails {min(newly_failed)}"
    if not seen.failed:
        return None
    # The tip may have old failures. They excuse only the same exit status, and no more of them.
    if tip.failed and seen.exit_code == tip.exit_code and seen.tally and tip.tally:
        if seen.tally.fail_count <= tip.tally.fail_count:
            return None
    return f"fails: {seen.last_words}" if seen.last_words else "fails"


def _lost_test(seen: Observation, tip: Observation, allowances: Allowances) -> str | None:
    expected, found = tip.tally or Tally(), seen.tally or Tally()
    for name in sorted(expected.passed - found.passed):
        if not allowances.excuses(name):
            return f"skips or loses {name}"
    fewest = min(expected.pass_count, 1) if allowances.tests else expected.pass_count
    if found.pass_count < fewest:
        return f"passes {found.pass_count} tests instead of {expected.pass_count}"
    return None
