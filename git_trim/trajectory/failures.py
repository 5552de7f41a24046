"""The steps that a log or note shows to have left a check failing."""

from __future__ import annotations

from git_trim.roles import is_test
from git_trim.trajectory.model import CheckRun, Step, Trajectory


def recorded_failures(trajectory: Trajectory) -> dict[int, str]:
    """For each step that mended nothing: a command that failed after it, and passed later."""
    last_pass = {}
    for number, step in enumerate(trajectory.steps):
        last_pass.update({run.command: number for run in step.runs if run.passed})

    failures: dict[int, str] = {}
    earlier = {run.command: run for run in trajectory.first_runs}
    for number, step in enumerate(trajectory.steps):
        for run in step.runs:
            passed_in = last_pass.get(run.command, -1)
            if run.passed is not False or not run.failure or passed_in <= number:
                continue
            if run.command in earlier:
                is_unchanged = run == earlier[run.command]
            else:
                is_unchanged = _may_have_failed_before(trajectory.steps[number : passed_in + 1])
            if is_unchanged and not _mended_something(step, earlier):
                failures.setdefault(number, run.command)
        earlier.update({run.command: run for run in step.runs})
    return failures


def _mended_something(step: Step, earlier: dict[str, CheckRun]) -> bool:
    return any(
        run.passed and run.command in earlier and not earlier[run.command].passed
        for run in step.runs
    )


def _may_have_failed_before(steps: list[Step]) -> bool:
    """Agents often edit before they first run a test. `steps` lead from that edit to the pass."""
    if steps[0].commit:
        return False  # The search can run the test on both sides of a snapshot.
    test_was_mended = any(is_test(path) for step in steps[1:] for path in step.paths)
    return not test_was_mended
