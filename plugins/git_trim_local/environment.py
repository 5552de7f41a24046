"""The environment and its workers."""

from __future__ import annotations

import hashlib
import time
from dataclasses import replace

from git_trim import Answer, Candidate, Command, Context, Environment, Outcome, TrimError, Worker
from git_trim_local.ignored import IgnoredFiles
from git_trim_local.process import end_strays, run_process
from git_trim_local.redirect import Redirection, stable_variables
from git_trim_local.reports import collect_reports
from git_trim_local.runner_options import can_select_tests
from git_trim_local.workspace import Workspace

_SETUP_SECONDS = 3600


class LocalEnvironment(Environment):
    name = "local"

    def start(self, context: Context) -> None:
        super().start(context)
        self._ignored = IgnoredFiles(context)

    def identity(self) -> str:
        facts = (
            self.context.subdirectory,
            self.context.setup,
            self._ignored.stamp,
            stable_variables(),
        )
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def can_select_tests(self, line: str) -> bool:
        return can_select_tests(line)

    def worker(self) -> Worker:
        return LocalWorker(self.context, self._ignored)


class LocalWorker(Worker):
    def __init__(self, context: Context, ignored: IgnoredFiles) -> None:
        self._context = context
        self._workspace = Workspace(context, ignored)
        self._redirection = Redirection(context.root, self._workspace.tree)
        self._report = self._workspace.slot / "junit.xml"
        end_strays(self._workspace.tree)

    def load(self, candidate: Candidate, fresh: bool) -> None:
        self._workspace.load(candidate, fresh)

    def run(self, command: Command) -> Outcome:
        if self._workspace.needs_setup and (setup := self._context.setup):
            outcome = self._execute(Command(setup, _SETUP_SECONDS, cancelled=command.cancelled), "")
            if command.cancelled.is_set():
                return outcome
            if outcome.answer is not Answer.PASS:
                raise TrimError(
                    f"The setup command `{setup}` failed.",
                    "It runs at the top of a clean copy of the branch: make it work there.",
                    outcome.output[-4000:],
                )
            self._workspace.record_setup()
        self._report.unlink(missing_ok=True)
        started = time.time()
        outcome = self._execute(command, self._context.subdirectory)
        directory = self._workspace.tree / self._context.subdirectory
        return replace(
            outcome,
            junit=collect_reports(self._report, directory, command.line, started),
            left_files=not command.is_baseline or self._workspace.has_leftovers(),
        )

    def _execute(self, command: Command, subdirectory: str) -> Outcome:
        directory = self._workspace.tree / subdirectory
        directory.mkdir(parents=True, exist_ok=True)
        variables = self._redirection.variables(command, self._report)
        command = replace(command, line=self._redirection.line(command))
        status, output = run_process(command, directory, variables, self._workspace.tree)
        answer = Answer.UNDECIDED if status is None else Outcome.answer_for(command, status)
        return Outcome(answer, output, status, directory=str(self._workspace.tree))

    def close(self) -> None:
        self._workspace.close()
