"""Making sure that the full change passes, and saying why not."""

from __future__ import annotations

from git_trim.environment import Answer
from git_trim.errors import TrimError
from git_trim.oracle.observation import Observation
from git_trim.oracle.pool import Check

_NOT_FOUND, _NOT_EXECUTABLE = 127, 126
_SHOWN_LINES = 40


def is_mistyped(seen: Observation) -> bool:
    return seen.exit_code in (_NOT_FOUND, _NOT_EXECUTABLE)


def has_failures_to_excuse(seen: Observation) -> bool:
    """Whether some tests pass and the others are known by name."""
    return bool(seen.tally and seen.tally.failed and seen.tally.pass_count)


def failing_tip(check: Check, seen: Observation, subdirectory: str) -> TrimError:
    place = f"a clean copy of the branch{subdirectory and f', from {subdirectory}/'}"
    command = f"`{check.line}`" if check.line else f"The {check.environment.name} environment"
    output = "\n".join(seen.tail.splitlines()[-_SHOWN_LINES:])
    if is_mistyped(seen):
        return TrimError(
            f"{command} could not be started in {place} (exit status {seen.exit_code}).",
            "Check its spelling, and that the program is installed and executable.",
            output,
        )
    if seen.timed_out:
        return TrimError(
            f"{command} did not finish within {check.timeout:g} s on the full change.",
            "Raise --timeout, or pass a quicker command with --test.",
            output,
        )
    if seen.answer is Answer.UNDECIDED:
        return TrimError(
            f"{command} gave no answer for the full change.",
            "Mend the environment, then run git trim again.",
            output,
        )
    status = f" (exit status {seen.exit_code})" if seen.exit_code else ""
    return TrimError(
        f"{command} fails on the full change{status}, so it cannot judge a smaller one. "
        f"It ran in {place}.",
        "Make it pass, or narrow it with --test. If it passes in your checkout, it needs something "
        "uncommitted or built: commit that, or build it with --setup.",
        output,
    )
