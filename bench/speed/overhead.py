"""The rows about a tool's own cost: in a large repository, and as a branch grows."""

from __future__ import annotations

import itertools
import random
import sys
from statistics import median

from bench.options import Options
from bench.processes import measure
from bench.speed.tariffs import Tariffs
from bench.tables import Table, Targets
from bench.tools import Branch, tools_for

_FILES = 50_000
_REPEATS = 9
_MEGABYTES = 300
# What "about linear" allows when the branch grows tenfold.
_TENFOLD = 12


def measure_check(options: Options, targets: Targets) -> None:
    if "git-trim" in options.skip:
        return
    branch = Tariffs(2, 1, (0, 1), other_files=_FILES).branch("large-check", options.work)
    calls, imports = [], []
    with tools_for(branch, options.save) as tools:
        for _ in range(_REPEATS):
            calls.append(tools.git_trim("check", "--check"))
            imports.append(measure([sys.executable, "-c", "import pygit2"]).seconds)
    seconds, runs = median(call.seconds for call in calls), max(call.runs for call in calls)
    title = f"--check with no suspects, {_FILES:,} files, median of {_REPEATS}"
    table = Table(title, runs=5, own_runs=8, ms=6, ms_to_import_pygit2=19, remarks=-1)
    table.row(runs, calls[0].own_runs, _ms(seconds), _ms(median(imports)), calls[0].error)
    targets.at_most("large-check: calls with no answer", sum(bool(c.error) for c in calls), 0)
    targets.at_most("large-check: runs", runs, 0)
    targets.ratio("large-check: ms against importing pygit2", _ms(seconds), _ms(median(imports)), 3)


def measure_candidates(options: Options, targets: Targets) -> None:
    project = Tariffs(20, 4, tuple(range(0, 20, 2)), other_files=_FILES)
    branch = project.branch("large-candidates", options.work)
    title = f"Own time between one test's end and the next one's start, {_FILES:,} files, median"
    table = Table(title, call=-8, runs=5, own_runs=8, seconds=8, ms_per_candidate=16, remarks=-1)
    own, errors = {}, 0
    with tools_for(branch, options.save) as tools:
        for call in ("git-trim", "slopcut"):
            if call not in options.skip:
                flags = ("--aggressive", "--jobs", "1")
                outcome = tools.slopcut() if call == "slopcut" else tools.git_trim(call, *flags)
                if gaps := [
                    later - earlier for earlier, later in itertools.pairwise(outcome.starts)
                ]:
                    own[call] = _ms(median(gaps) - _test_seconds(branch))
                costs = (outcome.runs, outcome.own_runs, outcome.seconds, own.get(call))
                table.row(call, *costs, outcome.error)
                errors += bool(outcome.error)
    targets.at_most("large-candidates: calls with no answer", errors, 0)
    if len(own) == 2:
        targets.ratio("large-candidates: ms against slopcut", own["git-trim"], own["slopcut"], 0.1)


def measure_scaling(options: Options, targets: Targets) -> None:
    if "git-trim" in options.skip:
        return
    series = {
        "commits": {n: Tariffs(n, n, _ten_of(n)) for n in (100, 1000)},
        "lines": {n * 10: Tariffs(n, 20, _ten_of(n), lines_per_edit=5) for n in (200, 2000)},
    }
    table = Table(
        "Growth with --jobs 1; own seconds leave out the test command's",
        case=-22,
        call=-10,
        runs=5,
        own_runs=8,
        seconds=8,
        own_seconds=11,
        peak_MB=7,
        remarks=-1,
    )
    for unit, call in itertools.product(series, ("default", "aggressive")):
        if not options.wants(name := f"scaling-{unit}-{call}"):
            continue
        own, outcomes = [], []
        for size, project in series[unit].items():
            branch = project.branch(f"scaling-{unit}-{size}", options.work)
            with tools_for(branch, options.save) as tools:
                flags = ["--aggressive"] if call == "aggressive" else []
                outcome = tools.git_trim(call, "--jobs", "1", *flags)
            outcomes.append(outcome)
            own.append(outcome.seconds - len(outcome.starts) * _test_seconds(branch))
            costs = (outcome.runs, outcome.own_runs, outcome.seconds, own[-1])
            table.row(branch.name, call, *costs, round(outcome.megabytes), outcome.error)
        small, large = outcomes
        targets.at_most(f"{name}: calls with no answer", sum(bool(o.error) for o in outcomes), 0)
        targets.ratio(f"{name}: own seconds, tenfold size", own[1], own[0], _TENFOLD)
        targets.ratio(f"{name}: memory, tenfold size", large.megabytes, small.megabytes, _TENFOLD)
        targets.at_most(f"{name}: peak MB", round(large.megabytes), _MEGABYTES)


def _ten_of(edits: int) -> tuple[int, ...]:
    return tuple(sorted(random.Random(edits).sample(range(edits), 10)))


def _test_seconds(branch: Branch) -> float:
    (test,) = branch.tests
    return median(measure(["sh", "-c", test], branch.repo).seconds for _ in range(_REPEATS))


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
