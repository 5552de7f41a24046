"""The steps that a log or note shows to have left a check failing."""

from __future__ import annotations

from git_trim.trajectory.model import CheckRun, Step, Trajectory


def recorded_failures(trajectory: Trajectory) -> dict[int, str]:
    """For each step that mended nothing: a command that failed after it, and passed later."""
    last_pass = {}
    for number, step in enumerate(trajectory.steps):
        last_pass.update({run.command: number for run in step.runs if run.passed})

    failures: dict[int, str] = {}
    earlier = {run.command: run for run in trajectory.first_runs}
    for number, step in enumerate(trajectory.steps):
        if not _mended_something(step, earlier):
            for run in step.runs:
                passes_later = last_pass.get(run.command, -1) > number
                if passes_later and _fails_as_before(run, step, earlier):
                    failures.setdefault(number, run.command)
        earlier.update({run.command: run for run in step.runs})
    return failures


def _mended_something(step: Step, earlier: dict[str, CheckRun]) -> bool:
    return any(
        run.passed and run.command in earlier and not earlier[run.command].passed
        for run in step.runs
    )


def _fails_as_before(run: CheckRun, step: Step, earlier: dict[str, CheckRun]) -> bool:
    if run.passed is not False or not run.failure:
        return False
    if run.command in earlier:
        return run == earlier[run.command]
    # Agents often edit before they first run a test, so nothing says how it failed before. A step
    # that has a snapshot needs no benefit of the doubt: the search runs the test on both sides.
    return step.commit is None
