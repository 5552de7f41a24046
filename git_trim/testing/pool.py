"""Running commands on trees, side by side or alone, within a budget."""

from __future__ import annotations

import math
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field

from git_trim.budget import Budget, OutOfBudget
from git_trim.environment import Candidate, Command, Environment, Worker
from git_trim.testing.observation import Observation, observe

_BUILD_TOOL = re.compile(
    r"(?<![\w.-])(g?make|cmake|ninja|meson|cargo|gradlew?|mvn|bazel|tsc)(?![\w.])"
)


@dataclass(eq=False)
class Check:
    """One command in one environment."""

    environment: Environment
    line: str
    timeout: float
    is_script: bool = False
    is_optional: bool = False  # It came from a log, and is dropped if the tip fails it.
    sentinels: tuple[str, ...] = ()  # Tests to run by themselves first, as they often reject.

    @property
    def builds(self) -> bool:
        return bool(_BUILD_TOOL.search(self.line))

    @property
    def label(self) -> str:
        first, more, _ = self.line.strip().partition("\n")
        short = (first if len(first) <= 70 else f"…{first[-69:]}") + (more and " …")
        return f"`{short}`" if self.line else self.environment.name


Observations = dict[Check, Observation]


@dataclass(eq=False)
class Run:
    candidate: Candidate
    checks: Sequence[Check]
    stop_at: Callable[[Check, Observation], object] = lambda check, seen: False
    alone: bool = False
    fresh: bool = False
    fail_fast: Callable[[Check], bool] = lambda check: False
    is_baseline: bool = False
    only_tests: tuple[str, ...] = ()
    start_with: threading.Barrier | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)


class Pool:
    def __init__(self, jobs: int, budget: Budget, loads_slowly: bool) -> None:
        self.jobs = jobs
        self.loads_slowly = loads_slowly  # Then two workspaces are best made side by side.
        self._budget = budget
        self._threads = ThreadPoolExecutor(jobs + 1)
        self._workers: list[dict[Environment, Worker]] = [{} for _ in range(jobs)]
        self._changed = threading.Condition()
        self._busy: dict[int, Run] = {}
        self._waiting_alone = 0
        self._commands_running = self._commands_started = 0
        self._unfinished: dict[Future[Observations], Run] = {}

    @property
    def runs_left(self) -> float:
        return self._budget.runs_left

    def start(self, run: Run) -> Future[Observations]:
        if self._budget.runs_left < 1 or self._budget.seconds_left <= 0:
            raise OutOfBudget
        with self._changed:
            self._budget.runs += 1
        future = self._threads.submit(self._execute, run)
        self._unfinished = {f: r for f, r in self._unfinished.items() if not f.done()}
        self._unfinished[future] = run
        return future

    def result(self, future: Future[Observations], patience: float = math.inf) -> Observations:
        """Wait for a run. After `patience` seconds it is cancelled."""
        limit = min(self._budget.seconds_left, patience)
        if not wait([future], None if limit == math.inf else max(limit, 0)).done:
            self.cancel(future)
            if limit < patience:
                raise OutOfBudget
        return future.result()

    def cancel(self, *futures: Future[Observations]) -> None:
        """Stop these runs, or all, and wait until they have."""
        chosen = [f for f in futures or list(self._unfinished) if f in self._unfinished]
        for future in chosen:
            self._unfinished[future].cancelled.set()
        wait(chosen)

    def close(self) -> None:
        self.cancel()
        self._threads.shutdown()
        for workers in self._workers:
            for worker in workers.values():
                worker.close()

    def _execute(self, run: Run) -> Observations:
        with self._changed:
            self._waiting_alone += run.alone
            self._changed.wait_for(lambda: self._has_room_for(run))
            self._waiting_alone -= run.alone
            # The lowest free job has the warmest workspace.
            job = next(job for job in range(self.jobs) if job not in self._busy)
            self._busy[job] = run
        observations: Observations = {}
        try:
            self._run_checks(run, self._workers[job], observations)
        finally:
            if run.start_with:
                run.start_with.abort()
            with self._changed:
                self._budget.runs -= not observations
                del self._busy[job]
                self._changed.notify_all()
        return observations

    def _has_room_for(self, run: Run) -> bool:
        if run.alone:
            return not self._busy
        is_reserved = self._waiting_alone or any(other.alone for other in self._busy.values())
        return len(self._busy) < self.jobs and not is_reserved

    def _run_checks(
        self, run: Run, workers: dict[Environment, Worker], observations: Observations
    ) -> None:
        loaded = set()
        for check in run.checks:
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
            observations[check] = self._run_check(run, check, workers[environment])
            if run.stop_at(check, observations[check]):
                return

    def _run_check(self, run: Run, check: Check, worker: Worker) -> Observation:
        """Sentinels can reject a candidate. Only the whole command can accept one."""
        if check.sentinels and run.fail_fast(check):
            seen = self._run_command(run, check, worker, check.sentinels)
            if seen.tally and seen.tally.failed:
                return seen
        return self._run_command(run, check, worker, run.only_tests)

    def _run_command(
        self, run: Run, check: Check, worker: Worker, only_tests: tuple[str, ...]
    ) -> Observation:
        timeout = check.timeout
        is_followed = run.is_baseline and check is not run.checks[-1]
        command = Command(
            check.line, timeout, run.fail_fast(check), run.cancelled, is_followed, only_tests
        )
        with self._changed:
            joined_another = self._commands_running > 0
            self._commands_running += 1
            self._commands_started += 1
            ticket = self._commands_started
        started = time.monotonic()
        try:
            outcome = worker.run(command)
        finally:
            with self._changed:
                self._commands_running -= 1
                was_joined = self._commands_started > ticket
        seen = observe(outcome, time.monotonic() - started, timeout, check.is_script, check.builds)
        seen.overlapped = (joined_another or was_joined) and not check.environment.isolated
        return seen
