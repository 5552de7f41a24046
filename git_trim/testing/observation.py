"""What one command did on one tree, and how that compares with the tip."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from git_trim.environment import Answer, Outcome
from git_trim.result import Reason
from git_trim.testing.printed import first_difference, plain, printed_lines
from git_trim.testing.runners import Tally, read_tally

_SHOWN_CHARACTERS = 6000
_CLASH = re.compile(
    r"(?i)address (is )?already in use|EADDRINUSE|AddrInUse|database .{0,60}(locked|already exists|"
    r"being accessed)|deadlock|could not (obtain|acquire)|resource (temporarily|busy)|file exists|"
    r"text file busy|out of memory|cannot allocate|too many (clients|connections)"
)


@dataclass
class Observation:
    answer: Answer
    exit_code: int | None
    tail: str  # The end of the output, to show.
    printed: list[str] | None  # For scripts.
    tally: Tally | None  # For test runners.
    seconds: float
    left_files: bool
    builds: bool = False
    timed_out: bool = False
    overlapped: bool = field(default=False, compare=False)  # Another run was going on.

    @property
    def failed(self) -> bool:
        """Also when a pipe or `|| true` hid the runner's exit status."""
        return self.answer is Answer.FAIL or bool(self.tally and self.tally.fail_count)

    @property
    def looks_like_a_clash(self) -> bool:
        return self.timed_out or bool(_CLASH.search(self.tail))

    @property
    def last_words(self) -> str:
        lines = [line.strip() for line in self.tail.splitlines() if line.strip()]
        errors = [line for line in lines if re.search(r"(?i)error|assert|panic|fail", line)]
        return (errors or lines or [""])[-1][:160]


def observe(
    outcome: Outcome, seconds: float, timeout: float, is_script: bool, builds: bool
) -> Observation:
    """`is_script` has the output compared even if the script also runs tests."""
    output = plain(outcome.output, outcome.directory)
    ran_a_command = outcome.exit_code is not None
    tally = read_tally(output, outcome.junit) if ran_a_command else None
    compares_output = ran_a_command and (is_script or not tally)
    return Observation(
        outcome.answer,
        outcome.exit_code,
        output[-_SHOWN_CHARACTERS:],
        printed_lines(output) if compares_output else None,
        tally,
        seconds,
        outcome.left_files,
        builds,
        timed_out=outcome.answer is Answer.UNDECIDED and seconds >= timeout,
    )


class Objection(NamedTuple):
    reason: Reason
    what: str  # Completes "Without it, COMMAND ...".


class Allowances(NamedTuple):
    """Differences from the tip that the removal itself accounts for."""

    debug_texts: Collection[str] = ()
    dropped_modules: Collection[str] = ()  # Scratch files whose tests are gone with them.


def object_to(
    seen: Observation, tip: Sequence[Observation], allowances: Allowances
) -> Objection | None:
    """`tip` has one or more samples of the same command on the full change."""
    if seen.answer is Answer.UNDECIDED:
        if seen.timed_out:
            return Objection(Reason.TIMEOUT, f"is still running after {seen.seconds:.0f} s")
        return Objection(Reason.UNDECIDED, f"gives no answer. {seen.last_words}".strip())
    if objection := _object_to_tests(seen, tip[0], allowances.dropped_modules):
        return Objection(Reason.TESTS_FAIL, objection)
    samples = [sample.printed for sample in tip if sample.printed is not None]
    if samples and seen.printed is not None and not (seen.tally and allowances.dropped_modules):
        if difference := first_difference(
            samples, seen.printed, allowances.debug_texts, seen.builds
        ):
            return Objection(Reason.OUTPUT_DIFFERS, difference[:240])
    return None


def _object_to_tests(seen: Observation, tip: Observation, dropped: Collection[str]) -> str | None:
    expected, found = tip.tally or Tally(), seen.tally or Tally()
    if new_failures := found.failed - expected.failed:
        return f"fails {min(new_failures)}"
    # The tip may have old failures. Those excuse only the same exit status and no more of them.
    is_excused = tip.failed and seen.exit_code == tip.exit_code and bool(seen.tally)
    if seen.failed and not (is_excused and found.fail_count <= expected.fail_count):
        return f"fails: {seen.last_words}" if seen.last_words else "fails"
    for name in sorted(expected.passed - found.passed):
        if not any(module in name for module in dropped):
            return f"skips or loses {name}"
    if found.pass_count < (min(expected.pass_count, 1) if dropped else expected.pass_count):
        return f"passes {found.pass_count} tests instead of {expected.pass_count}"
    return None
