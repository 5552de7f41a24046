"""Figures that add up over cases, and the columns of cost that end every table."""

from __future__ import annotations

from bench.tools import Outcome

COST_COLUMNS = {"runs": 5, "own_runs": 8, "commands": 8, "seconds": 8, "remarks": -1}


class Figures(dict[str, float]):
    def __missing__(self, name: str) -> float:
        return 0

    def add(self, other: Figures) -> None:
        for name, value in other.items():
            self[name] += value


def cost(outcome: Outcome) -> Figures:
    return Figures(
        cases=1,
        errors=int(bool(outcome.error)),
        runs=outcome.runs,
        own_runs=outcome.own_runs,
        commands=len(outcome.starts),
        seconds=outcome.seconds,
    )


def cost_cells(figures: Figures) -> list[float]:
    return [figures[name] for name in ("runs", "own_runs", "commands", "seconds")]
