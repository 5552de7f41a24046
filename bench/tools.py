"""Calling git trim and slopcut on one branch in the same way: by command line, timed, counted."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import downloads
from bench.counting import RunCounter
from bench.processes import Measured, environment, git, measure
from bench.sessions import Edit, edits_by_step, write_session
from bench.trees import patched_tree, touched_paths

SLOPCUT = ("slopcut", "0.2.0")


@dataclass(frozen=True)
class Branch:
    """The checked-out branch of `repo`."""

    name: str
    repo: Path
    tests: tuple[str, ...]
    base: str = "main"


@dataclass(frozen=True)
class Outcome:
    result: str  # A commit or tree; the tip if the tool gave no answer.
    error: str  # Empty if it gave one.
    runs: int  # Counted from outside.
    own_runs: int  # As the tool reports them.
    starts: tuple[float, ...]  # When each test command began.
    seconds: float
    megabytes: float
    document: dict[str, Any]


class Tools:
    def __init__(self, branch: Branch, folder: Path, save: Path | None) -> None:
        self._branch = branch
        self._folder = folder
        self._save = save
        self._tip = git(branch.repo, "rev-parse", "HEAD").strip()
        paths = touched_paths(branch.repo, branch.base, self._tip)
        self._counter = RunCounter(folder, branch.repo, paths)
        self._env = {"PATH": os.pathsep.join([str(self._counter.programs), environment()["PATH"]])}

    def git_trim(
        self, call: str, *flags: str, warm: bool = False, extra_tests: Sequence[str] = ()
    ) -> Outcome:
        """Starts with an empty cache, or if `warm` with that of the call before."""
        if not warm or "GIT_TRIM_CACHE" not in self._env:
            self._env["GIT_TRIM_CACHE"] = tempfile.mkdtemp(dir=self._folder)
        argv = ["git-trim-slop", f"{self._branch.base}..HEAD", *flags]
        # The counter's records lie outside the sandbox, and runs do not meet there.
        argv += ["--writable", str(self._counter.records), "--jobs", str(os.cpu_count())]
        measured, document = self._call(argv, [*self._branch.tests, *extra_tests])
        return self._outcome(call, measured, document, document.get("commit"), "runs")

    def slopcut(self, steps: Iterable[list[Edit]] | None = None) -> Outcome:
        """`steps` are the agent's own edits, where they are known."""
        repo, base = self._branch.repo, self._branch.base
        session = self._folder / "session.jsonl"
        write_session(session, steps or edits_by_step(repo, base, self._tip))
        program = downloads.installed(*SLOPCUT) / "slopcut"
        argv = [str(program), "--base", base, "--session", str(session)]
        measured, document = self._call(argv, self._branch.tests)
        tree = patched_tree(repo, base, document["diff"]) if "diff" in document else None
        return self._outcome("slopcut", measured, document, tree, "validations")

    def _call(self, argv: list[str], tests: Sequence[str]) -> tuple[Measured, dict[str, Any]]:
        flags = [part for test in tests for part in ("--test", self._counter.counted(test))]
        measured = measure([*argv, "--json", *flags], self._branch.repo, self._env)
        if measured.status == 130:
            raise KeyboardInterrupt
        try:
            return measured, json.loads(measured.stdout)
        except ValueError:
            return measured, {}

    def _outcome(
        self,
        call: str,
        measured: Measured,
        document: dict[str, Any],
        result: str | None,
        runs_field: str,
    ) -> Outcome:
        error = ""
        if result is None:
            said = document.get("error", {}).get("cause") or measured.stderr.strip()
            error = f"exit {measured.status}: {said.splitlines()[-1] if said else 'no output'}"
        result = result or self._tip
        if self._save:
            self._save.mkdir(parents=True, exist_ok=True)
            removal = git(self._branch.repo, "diff", self._tip, result)
            outputs = {"json": measured.stdout, "stderr": measured.stderr, "diff": removal}
            for suffix, text in outputs.items():
                file = self._save / f"{self._branch.name}.{call}.{suffix}"
                if text:
                    file.write_bytes(os.fsencode(text))
                else:
                    file.unlink(missing_ok=True)
        count = self._counter.take()
        return Outcome(
            result=result,
            error=error,
            runs=count.runs,
            own_runs=document.get(runs_field, 0),
            starts=count.starts,
            seconds=measured.seconds,
            megabytes=measured.megabytes,
            document=document,
        )


@contextmanager
def tools_for(branch: Branch, save: Path | None = None) -> Iterator[Tools]:
    with tempfile.TemporaryDirectory(prefix="git-trim-bench-") as folder:
        yield Tools(branch, Path(folder).resolve(), save)
