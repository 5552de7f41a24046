"""The rows in which both tools search a branch whose minimum is known."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Sequence

from bench.options import Options
from bench.sessions import Edit
from bench.speed import synthetic
from bench.speed.tariffs import Tariffs
from bench.tables import Table, Targets
from bench.tools import Branch, tools_for
from bench.totals import COST_COLUMNS, Figures, cost, cost_cells
from bench.trees import line_counts, passes_on

_EDITS, _STEPS = 300, 60
_PER_STEP = _EDITS // _STEPS


class Race:
    """A table of branches, each given to both tools."""

    def __init__(self, title: str, options: Options) -> None:
        self._title = title
        self._options = options
        self._table: Table | None = None
        self.totals: dict[str, Figures] = defaultdict(Figures)

    def run(
        self,
        branch: Branch,
        minimum: int,
        flags: Sequence[str] = (),
        steps: list[list[Edit]] | None = None,
    ) -> None:
        with tools_for(branch, self._options.save) as tools:
            for call in ("git-trim", "slopcut"):
                if call not in self._options.skip:
                    is_ours = call == "git-trim"
                    outcome = tools.git_trim(call, *flags) if is_ours else tools.slopcut(steps)
                    lines = sum(line_counts(branch.repo, branch.base, outcome.result).values())
                    found = lines <= minimum and passes_on(
                        branch.repo, outcome.result, *branch.tests
                    )
                    figures = Figures(cost(outcome), lines=lines, minimum=minimum, found=int(found))
                    self.show(branch.name, call, figures, outcome.error)
                    self.totals[call].add(figures)

    def show(self, name: str, call: str, figures: Figures, error: str = "") -> None:
        self._table = self._table or Table(
            self._title, case=-32, call=-8, lines=5, minimum=7, found=5, **COST_COLUMNS
        )
        scores = (figures[score] for score in ("lines", "minimum", "found"))
        self._table.row(name, call, *scores, *cost_cells(figures), error)

    def judge(self, name: str, halved: Sequence[str], targets: Targets) -> None:
        if ours := self.totals.get("git-trim"):
            targets.share(f"{name}: minimum found", ours["found"], ours["cases"], 1)
            # From outside, a tree that is run again with other arguments looks like one run.
            ours = Figures(ours, runs=max(ours["runs"], ours["own_runs"]))
            for figure in halved:
                theirs = self.totals.get("slopcut", Figures())[figure]
                targets.ratio(f"{name}: {figure} against slopcut", ours[figure], theirs, 0.5)


def measure_synthetic(options: Options, targets: Targets) -> None:
    race = Race("slopcut's synthetic benchmark, --drop suggested", options)
    for task in synthetic.tasks(options.work):
        if options.wants(task.branch.name):
            race.run(task.branch, task.minimum, ("--drop", "suggested"), steps=task.attempts)
    for call, total in race.totals.items():
        race.show(f"total of {total['cases']}", call, total)
    race.judge("synthetic", ("runs", "seconds"), targets)


def measure_edits(options: Options, targets: Targets, seed: int, scattered: bool) -> None:
    rng = random.Random(seed)
    few = rng.sample(range(_EDITS), 10)
    steps = rng.sample(range(_STEPS), _STEPS // 2)
    half = [edit for edit in range(_EDITS) if edit // _PER_STEP in steps]
    if scattered:
        half = rng.sample(range(_EDITS), _EDITS // 2)
    rows = (("sparse", few, 0, "1", "runs"), ("dense", half, 1, "2", "seconds"))
    for row, needed, seconds, jobs, figure in rows:
        for check in ("named", "status", "opaque"):
            if options.wants(name := f"{row}-{check}"):
                project = Tariffs(_EDITS, _STEPS, tuple(sorted(needed)), check, seconds)
                flags = ("--aggressive", "--jobs", jobs)
                race = Race(f"{_EDITS} edits, {len(needed)} needed, {' '.join(flags)}", options)
                race.run(project.branch(name, options.work), project.minimum, flags)
                race.judge(name, [figure], targets)
