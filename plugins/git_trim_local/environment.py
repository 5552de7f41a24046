"""The local environment: whether commands run in the sandbox, and the worker that runs them."""

from __future__ import annotations

import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from git_trim import (
    Answer,
    Candidate,
    Command,
    Context,
    Environment,
    Launch,
    Outcome,
    TrimError,
    Worker,
    can_select_tests,
)
from git_trim_local.ignored import IgnoredFiles
from git_trim_local.process import Starter, end_strays, run_process
from git_trim_local.providing import can_share
from git_trim_local.redirect import Redirection
from git_trim_local.sandbox.access import ToolAccess, paths_named_writable
from git_trim_local.sandbox.policy import Policy, Program, Sandbox
from git_trim_local.sandbox.probe import NoSandbox, find_sandbox
from git_trim_local.slots import delete_abandoned_slots
from git_trim_local.variables import facts_of_variables
from git_trim_local.workspace import Workspace

_SETUP_SECONDS = 3600
_PASSES_ONLY_OUTSIDE = (
    "The tests pass only outside the sandbox, which keeps them from the network, from services "
    "that they did not start, and from changing files outside their workspace. Allow a file, "
    "folder or Unix socket with --writable PATH, download with --setup CMD, or use --no-sandbox if "
    "it is safe to run the new tests against the old code."
)
_KEPT_FROM_SERVICES = (
    "The sandbox kept the tests from services that they did not start: {}. A test that skips "
    "itself without its service has checked nothing; --no-sandbox lets it run."
)
_NO_SANDBOX = (
    "There is no sandbox here: {}. So --writable PATH cannot help. Use --no-sandbox if it is safe "
    "to run the new tests against the old code, as it is in a container or an agent's own sandbox."
)


class LocalEnvironment(Environment):
    name = "local"

    def start(self, context: Context) -> None:
        super().start(context)
        self._writable = paths_named_writable(context)
        self._sandbox: Sandbox | None = None
        self._why_no_sandbox: str | None = None
        self._has_left_sandbox = False
        self._workers: list[LocalWorker] = []
        self._sharing_fails = context.cache / "copy-dependencies"
        delete_abandoned_slots(context.cache)
        with ThreadPoolExecutor(2) as beside:
            ignored = beside.submit(IgnoredFiles, context)
            variables = beside.submit(facts_of_variables, context)
            if context.sandbox:
                try:
                    self._sandbox = find_sandbox()
                except NoSandbox as why:
                    self._why_no_sandbox = _NO_SANDBOX.format(why)
        self._ignored = ignored.result()
        self._variables = variables.result()
        self._shared = [] if self._sharing_fails.exists() else self._dependencies_to_share()

    @property
    def _sandbox_in_use(self) -> Sandbox | None:
        return None if self._has_left_sandbox else self._sandbox

    def identity(self) -> str:
        context = self.context
        confinement = (self._writable, self._shared) if self._sandbox_in_use else None
        facts = (context.subdirectory, context.setup, self._ignored.stamp, self._variables)
        return hashlib.sha256(ascii((facts, confinement)).encode()).hexdigest()

    def leave_sandbox(self) -> bool:
        if not self._sandbox_in_use:
            return False
        self._has_left_sandbox = True
        return True

    def return_to_sandbox(self) -> None:
        self._has_left_sandbox = False
        # Outside, the dependencies were copies, which may be why the tests passed: some write
        # there, and Vite refuses a file whose real path is outside the project.
        if self._shared and any(worker.passed_outside for worker in self._workers):
            self._shared = []
            self._sharing_fails.touch()

    def exposure(self) -> str | None:
        return _PASSES_ONLY_OUTSIDE if self._has_left_sandbox else self._why_no_sandbox

    def remarks(self) -> list[str]:
        refused = sorted({service for worker in self._workers for service in worker.refused})
        return [_KEPT_FROM_SERVICES.format(", ".join(refused[:5]))] if refused else []

    def can_select_tests(self, line: str) -> bool:
        return can_select_tests(line)

    def worker(self) -> Worker:
        sandbox = self._sandbox_in_use
        workspace = Workspace(self.context, self._ignored, self._shared if sandbox else [])
        worker = LocalWorker(self.context, workspace, sandbox, self._writable)
        self._workers.append(worker)
        return worker

    def _dependencies_to_share(self) -> list[str]:
        """Those that the tests may write to are copied instead."""
        root, shared = self.context.root, []
        for path, extra in self._ignored.extras.items():
            is_writable = any(_overlap(root / path, place) for place in self._writable)
            if not is_writable and can_share(root, path, extra):
                shared.append(path)
        return shared


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


class LocalWorker(Worker):
    def __init__(
        self, context: Context, workspace: Workspace, sandbox: Sandbox | None, writable: list[Path]
    ) -> None:
        self._context = context
        self._workspace = workspace
        self._sandbox = sandbox
        self._writable = [workspace.tree.parent, workspace.reports, workspace.temporary, *writable]
        self._redirection = Redirection(context.root, workspace.tree)
        self._access: dict[bool, ToolAccess] = {}
        self.passed_outside = False
        self.refused: set[str] = set()
        end_strays(workspace.tree)

    def load(self, candidate: Candidate, fresh: bool) -> None:
        self._workspace.load(candidate, fresh)

    def run(self, command: Command) -> Outcome:
        if self._workspace.needs_setup:
            outcome = self._run_setup(command)
            if outcome.answer is not Answer.PASS:
                return outcome
        workspace = self._workspace
        launch = Launch(
            replace(command, line=self._redirection.moved(command.line)),
            self._context,
            workspace.tree,
            workspace.reports,
            self._redirection.variables,
        )
        directory = workspace.tree / self._context.subdirectory
        launched = replace(command, line=launch.line)
        outcome = self._execute(launched, directory, launch.variables, is_setup=False)
        self.passed_outside = outcome.answer is Answer.PASS and not self._sandbox
        left_files = not command.is_baseline or workspace.has_leftovers()
        return replace(launch.finish(outcome), left_files=left_files)

    def _run_setup(self, cause: Command) -> Outcome:
        setup = Command(self._context.setup or "", _SETUP_SECONDS, cancelled=cause.cancelled)
        variables = self._redirection.setup_variables
        moved = replace(setup, line=self._redirection.moved(setup.line))
        outcome = self._execute(moved, self._workspace.tree, variables, is_setup=True)
        # It may have tried to change the shared packages.
        if outcome.answer is Answer.FAIL and self._workspace.stop_sharing():
            outcome = self._execute(moved, self._workspace.tree, variables, is_setup=True)
        if outcome.answer is Answer.PASS:
            self._workspace.record_setup()
        elif not self._sandbox and not cause.cancelled.is_set():  # Else it is tried outside next.
            raise TrimError(
                f"The setup command `{setup.line}` failed.",
                "It runs at the top of a clean copy of the branch: make it work there.",
                outcome.output[-4000:],
            )
        return outcome

    def _execute(
        self, command: Command, directory: Path, variables: dict[str, str], is_setup: bool
    ) -> Outcome:
        workspace = self._workspace
        directory.mkdir(parents=True, exist_ok=True)
        start: Starter = Program.start
        if self._sandbox:
            if is_setup not in self._access:
                self._access[is_setup] = ToolAccess(self._context, is_setup)
            access = self._access[is_setup]
            variables = access.variables(variables, workspace.temporary)
            policy = Policy([*self._writable, *access.folders], is_setup, self.refused)
            start = partial(self._sandbox, policy=policy)
        status, output = run_process(command, directory, variables, workspace.tree, start)
        # Each worker has another temporary folder, and their outputs are compared.
        output = output.replace(str(workspace.temporary), tempfile.gettempdir())
        answer = Answer.UNDECIDED if status is None else Outcome.answer_for(command, status)
        return Outcome(answer, output, status, directory=str(workspace.tree))

    def close(self) -> None:
        self._workspace.close()
