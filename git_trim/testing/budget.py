"""How many runs and how much time a call may spend."""

import math
import time
from dataclasses import dataclass, field


class OutOfBudget(Exception):
    """The runs or the time allowed are spent."""


@dataclass
class Budget:
    max_runs: float = math.inf
    deadline: float = math.inf  # On the monotonic clock.
    runs: int = 0
    started: float = field(default_factory=time.monotonic)
    # Held back for the final check.
    reserved_runs: int = 0
    reserved_seconds: float = 0

    @classmethod
    def starting_now(cls, max_runs: int | None, max_seconds: float | None) -> "Budget":
        return cls(max_runs or math.inf, time.monotonic() + (max_seconds or math.inf))

    @property
    def seconds_left(self) -> float:
        return self.deadline - self.reserved_seconds - time.monotonic()

    @property
    def runs_left(self) -> float:
        return self.max_runs - self.reserved_runs - self.runs

    @property
    def seconds_spent(self) -> float:
        return time.monotonic() - self.started

    def reserve(self, runs: int, seconds: float) -> None:
        self.reserved_runs, self.reserved_seconds = runs, seconds

    def release_reserve(self) -> None:
        """For the final check, which may overrun the deadline rather than be skipped."""
        self.reserved_runs, self.deadline = 0, math.inf
