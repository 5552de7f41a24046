"""Steps that a log or note shows to have left a check failing."""

from git_trim.trajectory.model import Trajectory


def recorded_failures(trajectory: Trajectory) -> set[int]:
    """The steps after which a check failed just as before, and later passed."""
    steps = trajectory.steps
    last_pass = {run.command: n for n, step in enumerate(steps) for run in step.runs if run.passed}
    latest = {run.command: run for run in trajectory.first_runs}
    found = set()
    for number, step in enumerate(steps):
        repeated = [(latest[run.command], run) for run in step.runs if run.command in latest]
        mended_something = any(run.passed and not before.passed for before, run in repeated)
        if not mended_something and any(
            run == before and run.passed is False and run.failure
            for before, run in repeated
            if last_pass.get(run.command, -1) > number
        ):
            found.add(number)
        latest |= {run.command: run for run in step.runs}
    return found
