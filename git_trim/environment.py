"""What a plugin implements in order to judge candidates."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from git_trim.errors import TrimError


class Answer(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"  # No evidence either way: keeps the piece and is never cached.


class FileState(NamedTuple):
    """A path in a candidate. Mode 0 means that it is absent; otherwise the mode is git's."""

    path: str
    mode: int
    object_id: str


class Candidate(Protocol):
    """A tree to be judged."""

    @property
    def tree(self) -> str: ...

    def changes(self, since: str | None = None) -> list[FileState]:
        """The paths that differ from the tree or commit `since`; by default, from the base."""

    def read(self, file: FileState) -> bytes:
        """A file's content as git stores it, or a symlink's target."""

    def patch(self) -> bytes:
        """The diff from the base, for `git apply`."""


@dataclass(frozen=True)
class Command:
    line: str  # Empty for an environment that runs no commands.
    timeout: float
    fail_fast: bool = False  # One failing test settles the answer, so the rest may be skipped.
    cancelled: threading.Event = field(default_factory=threading.Event)
    is_baseline: bool = False  # The first run on the tip: only its `left_files` is read.
    only_tests: Sequence[str] = ()  # Names from the runner's report; see `can_select_tests`.
    #: By path, the lines (from 1) for which `Outcome.coverage` is wanted.
    watched: Mapping[str, Collection[int]] = field(default_factory=dict)

    @property
    def argv(self) -> list[str]:
        """Runs the line under bash where there is one, so that a pipe cannot hide a failure."""
        choose_shell = 'command -v bash >/dev/null && exec bash -o pipefail -c "$1"; eval "$1"'
        return ["sh", "-c", choose_shell, "sh", self.line]


@dataclass(frozen=True)
class Coverage:
    """Which tests reached the watched lines in one run. It may miss some, so it accepts nothing."""

    #: By path and line (from 1), the tests that ran it, named as `Command.only_tests` takes them.
    #: The empty name stands for no known test: an import, or a report that names none. A line
    #: that never ran is left out, and so is a file that was never loaded.
    reached: Mapping[str, Mapping[int, Collection[str]]]
    #: The watched paths that were measured: had one been loaded, `reached` would have it.
    measured: Collection[str]


@dataclass(frozen=True)
class Outcome:
    """What one command did. With an `exit_code`, git trim also reads the output and reports."""

    answer: Answer
    output: str = ""
    exit_code: int | None = None
    junit: Sequence[bytes] = ()
    directory: str = ""  # Where the candidate lay; masked in the output before it is compared.
    left_files: bool = True  # Later commands may need them, so those never run ahead of this one.
    coverage: Coverage | None = None

    @classmethod
    def answer_for(cls, command: Command, exit_code: int) -> Answer:
        """Read an exit status. As in `git bisect run`, 125 means "cannot tell"."""
        cut_off_by_a_pipe = exit_code == 141 and "|" in command.line
        if exit_code == 0 or cut_off_by_a_pipe:
            return Answer.PASS
        return Answer.UNDECIDED if exit_code == 125 else Answer.FAIL


@dataclass(frozen=True)
class Context:
    """The facts of one call."""

    root: Path  # The user's checkout: read it, never write to it.
    git_dir: Path
    subdirectory: str  # Where commands start, relative to the root; empty at the top.
    base: str
    head: str
    objects: Path  # An object directory that holds every candidate.
    cache: Path  # Private to this repository, and emptied by `git trim clean`.
    setup: str | None  # A command that prepares a new workspace.
    jobs: int
    sandbox: bool = True  # False once the user has said --no-sandbox.
    writable: Sequence[str] = ()  # More paths that sandboxed tests may change.
    coverage_report: str | None = None  # The lcov or Cobertura file that the tests write.
    commands: Sequence[str] = ()  # The test commands.


class Worker(ABC):
    """Judges one candidate at a time. Workers run in threads of their own."""

    @abstractmethod
    def load(self, candidate: Candidate, fresh: bool) -> None:
        """Make `candidate` the tree that commands see. If `fresh`, drop build output too."""

    @abstractmethod
    def run(self, command: Command) -> Outcome:
        """Run to the end; answer undecided on a timeout or once `command.cancelled` is set."""

    def close(self) -> None:  # noqa: B027
        """Release what this worker holds."""


class Plugin:
    """What environments and reviewers share: a name and checked options."""

    name: ClassVar[str]
    option_names: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, options: Mapping[str, str] | None = None) -> None:
        self.options = dict(options or {})

    def required(self, option: str) -> str:
        if not self.options.get(option):
            raise TrimError(
                f"The {self.name} environment needs the option '{option}'.",
                f"Pass --env-option {option}=VALUE, or set it under [{self.name}] in the settings.",
            )
        return self.options[option]

    def number(self, option: str, default: float) -> float:
        with suppress(ValueError):
            if 0 <= (value := float(self.options.get(option, default))) < 1e9:
                return value
        raise self.bad_option(option, "a number from 0 up")

    def flag(self, option: str, default: bool) -> bool:
        value = self.options.get(option, str(default)).lower()
        if value not in ("true", "false"):
            raise self.bad_option(option, "true or false")
        return value == "true"

    def bad_option(self, option: str, expected: str) -> TrimError:
        return TrimError(
            f"The {self.name} option '{option}' must be {expected}, not {self.options[option]!r}.",
            "Correct that value.",
        )

    def close(self) -> None:
        """Release everything. Called after errors and interrupts too."""


class Environment(Plugin, ABC):
    """Answers pass, fail or undecided for a tree."""

    runs_commands: ClassVar[bool] = True  # If not, each candidate gets one empty command.
    isolated: ClassVar[bool] = False  # Workers cannot clash, and an agent's scripts may run.
    tests_behaviour: ClassVar[bool] = True  # If not, results say so and cannot be applied.
    default_jobs: ClassVar[int | None] = None  # None: by the number of processors.
    default_timeout: ClassVar[float] = 3600  # Seconds that the first run may take.
    scales_timeout: ClassVar[bool] = True  # Later runs get a multiple of the first one's time.
    context: Context

    def supply_repository(self, cache: Path) -> Path | None:
        """A checkout below `cache` whose HEAD is the base, if this environment brings its own."""
        return None

    def start(self, context: Context) -> None:
        """Check that judging can begin; raise TrimError if not."""
        self.context = context

    def identity(self) -> str:
        """Changes whenever the same tree and command could get another answer."""
        return repr(sorted(self.options.items()))

    def extra_commands(self) -> Sequence[str]:
        """Commands of the environment's own, run after the user's."""
        return ()

    def can_select_tests(self, line: str) -> bool:
        """Whether workers run just a command's `only_tests`, for a quick rejection."""
        return False

    def leave_sandbox(self) -> bool:
        """Run without a sandbox from now on, as the tip failed inside. False if there was none."""
        return False

    def return_to_sandbox(self) -> None:
        """Take back `leave_sandbox`: the tip fails just the same outside."""

    def can_clash(self) -> bool:
        """Whether two workers' commands could meet, as at a port or a file."""
        return not self.isolated

    def exposure(self) -> str | None:
        """If commands could harm the user's machine, the sentences that say why and what to do.

        Then only the tip runs, and candidates that cannot behave differently from it.
        """
        return None

    def remarks(self) -> Sequence[str]:
        """What a reviewer should know of the runs so far, a sentence each."""
        return ()

    @abstractmethod
    def worker(self) -> Worker:
        """Called at most once per job, when that job first has something to run."""


def environments_among(plugins: Sequence[Plugin]) -> list[Environment]:
    return [plugin for plugin in plugins if isinstance(plugin, Environment)]


class Opinion(NamedTuple):
    veto: bool
    why: str


class Reviewer(Plugin, ABC):
    """A second opinion on removals that the tests accept. It cannot overrule a failing test."""

    @abstractmethod
    def review(self, change: str, removal: str) -> Opinion:
        """Judge `removal`, a diff against the tip, given the whole `change`. Veto if in doubt."""
