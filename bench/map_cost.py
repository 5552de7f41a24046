"""What the map adds to one run of a suite, in processor time.

    python -m bench.map_cost CHECKOUT 'pytest -q' --base HEAD~5

The lines that CHECKOUT has changed since the base are watched. The tests run in CHECKOUT itself.
"""

from __future__ import annotations

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

import pygit2

from git_trim import Command, Context, Coverage, Launch, Outcome
from git_trim.roles import is_test


def changed_lines(checkout: Path, base: str) -> dict[str, list[int]]:
    watched: dict[str, list[int]] = {}
    for patch in pygit2.Repository(str(checkout)).diff(base, "HEAD", context_lines=0):
        path = patch.delta.new_file.path
        lines = [line.new_lineno for hunk in patch.hunks for line in hunk.lines]
        if not is_test(path) and max(lines, default=0) > 0:
            watched[path] = [line for line in lines if line > 0]
    return watched


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def run(checkout: Path, command: Command) -> tuple[float, int, Coverage | None]:
    """With nothing watched, the command runs as the user would run it."""
    started, coverage = processor_seconds(), None
    if not command.watched:
        done = subprocess.run(command.argv, cwd=checkout, capture_output=True)
    else:
        context = Context(checkout, checkout, "", "", "", checkout, checkout, None, 1)
        with tempfile.TemporaryDirectory() as folder:
            launch = Launch(command, context, checkout, Path(folder), os.environ)
            argv = Command(launch.line, command.timeout).argv
            done = subprocess.run(argv, cwd=checkout, env=launch.variables, capture_output=True)
            coverage = launch.finish(Outcome(Outcome.answer_for(command, done.returncode))).coverage
    return processor_seconds() - started, done.returncode, coverage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("command")
    parser.add_argument("--base", default="HEAD~1")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    checkout = options.checkout.resolve()
    watched = changed_lines(checkout, options.base)
    plain, mapped = Command(options.command, 3600), Command(options.command, 3600, watched=watched)
    # The first pair fills the caches.
    pairs = [(run(checkout, plain), run(checkout, mapped)) for _ in range(options.repeat + 1)][1:]
    without, with_map = (statistics.median(pair[at][0] for pair in pairs) for at in (0, 1))
    (_, status, _), (_, mapped_status, coverage) = pairs[-1]
    print(f"{without:.1f} s plain, {with_map:.1f} s with the map: {with_map / without:.2f} times")
    print(f"Exit status {status} and {mapped_status}")
    if coverage:
        print(
            f"Of {len(watched)} files and {sum(map(len, watched.values()))} lines, "
            f"{len(coverage.measured)} files are measured and "
            f"{sum(map(len, coverage.reached.values()))} lines reached"
        )


if __name__ == "__main__":
    main()
