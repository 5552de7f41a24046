"""Running commands on trees, side by side or alone, within a budget.

This is the only module with threads. Each job keeps one worker, and so one warm workspace, for each
environment.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace

from git_trim.environment import Candidate, Command, Environment, Worker
from git_trim.testing.budget import Budget, OutOfBudget
from git_trim.testing.check import Check
from git_trim.testing.observation import Observation, Observations, observe

Running = Future[Observations]


@dataclass(eq=False)
class Run:
    """Commands to run in order on one candidate."""

    candidate: Candidate
    commands: Sequence[tuple[Check, Command]]
    stop_at: Callable[[Check, Observation], object] = lambda check, seen: False
    alone: bool = False  # No other run may be going on.
    fresh: bool = False  # No earlier build output may be there.
    start_with: threading.Barrier | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)


class Pool:
    def __init__(self, jobs: int, budget: Budget, mask: Callable[[str], str]) -> None:
        """`mask` takes the secrets out of a command's output."""
        self._mask = mask
        self.jobs = jobs
        self.budget = budget
        self._threads = ThreadPoolExecutor(jobs + 1)
        self._workers: list[dict[Environment, Worker]] = [{} for _ in range(jobs)]
        self._unfinished: dict[Running, Run] = {}
        self._changed = threading.Condition()  # Guards all below.
        self._busy: dict[int, Run] = {}
        self._waiting_alone: set[Run] = set()
        self._commands_running = 0
        self._commands_started = 0

    def run(self, run: Run) -> Observations:
        return self.result(self.start(run))

    def start(self, run: Run) -> Running:
        if self.budget.runs_left < 1 or self.budget.seconds_left <= 0:
            raise OutOfBudget
        with self._changed:
            self.budget.runs += 1
        running = self._threads.submit(self._execute, run)
        self._unfinished = {one: its for one, its in self._unfinished.items() if not one.done()}
        self._unfinished[running] = run
        return running

    def result(self, running: Running, patience: float = math.inf) -> Observations:
        """Wait for a run. After `patience` seconds it is cancelled."""
        limit = min(self.budget.seconds_left, patience)
        if not wait([running], None if limit == math.inf else max(limit, 0)).done:
            self.cancel([running])
            if limit < patience:
                raise OutOfBudget
        return running.result()

    def cancel(self, runs: Sequence[Running]) -> None:
        """Stop these runs, and wait until they have."""
        for running in runs:
            if running in self._unfinished:
                self._unfinished[running].cancelled.set()
        wait(runs)

    def close_workers(self) -> None:
        """Stop all runs. A later run gets new workers."""
        self.cancel(list(self._unfinished))
        for workers in self._workers:
            while workers:
                workers.popitem()[1].close()

    def close(self) -> None:
        self.close_workers()
        self._threads.shutdown()

    def _execute(self, run: Run) -> Observations:
        job = self._take_job(run)
        observations: Observations = {}
        try:
            self._run_commands(run, self._workers[job], observations)
        finally:
            if run.start_with:
                run.start_with.abort()
            with self._changed:
                if not observations:
                    self.budget.runs -= 1  # It was cancelled before any command started.
                del self._busy[job]
                self._changed.notify_all()
        return observations

    def _take_job(self, run: Run) -> int:
        with self._changed:
            if run.alone:
                self._waiting_alone.add(run)
            self._changed.wait_for(lambda: self._has_room_for(run))
            self._waiting_alone.discard(run)
            # The lowest free job has the warmest workspace.
            job = min(set(range(self.jobs)) - self._busy.keys())
            self._busy[job] = run
            return job

    def _has_room_for(self, run: Run) -> bool:
        if run.alone:
            return not self._busy
        if self._waiting_alone or any(other.alone for other in self._busy.values()):
            return False
        return len(self._busy) < self.jobs

    def _run_commands(
        self, run: Run, workers: dict[Environment, Worker], observations: Observations
    ) -> None:
        loaded = set()
        for check, command in run.commands:
            environment = check.environment
            if environment not in loaded and not run.cancelled.is_set():
                if environment not in workers:
                    workers[environment] = environment.worker()
                workers[environment].load(run.candidate, run.fresh)
                loaded.add(environment)
            if run.start_with and not observations:
                with suppress(threading.BrokenBarrierError):
                    run.start_with.wait()
            if run.cancelled.is_set():
                return
            command = replace(command, cancelled=run.cancelled)
            observations[check] = self._run_command(check, command, workers[environment])
            if run.stop_at(check, observations[check]):
                return

    def _run_command(self, check: Check, command: Command, worker: Worker) -> Observation:
        with self._changed:
            overlapped = self._commands_running > 0
            self._commands_running += 1
            self._commands_started += 1
            ticket = self._commands_started
        started = time.monotonic()
        try:
            outcome = worker.run(command)
        finally:
            with self._changed:
                self._commands_running -= 1
                overlapped = overlapped or self._commands_started > ticket
        seen = observe(check, command, outcome, time.monotonic() - started, self._mask)
        return replace(seen, overlapped=overlapped)
