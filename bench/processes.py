"""Starting programs: quietly for set-up, and with a stopwatch for measurement."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_SEALED_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "bench",
    "GIT_AUTHOR_EMAIL": "bench@example.invalid",
    "GIT_COMMITTER_NAME": "bench",
    "GIT_COMMITTER_EMAIL": "bench@example.invalid",
}
_MAXRSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Measured:
    status: int
    stdout: str
    stderr: str
    seconds: float
    megabytes: float  # The largest resident size of any one process in the call.
    cpu_seconds: float  # With every process that it waited for.


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """An ordinary user's environment, with this Python's commands first on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {**os.environ, **_SEALED_GIT, "PATH": path, **(extra or {})}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    return variables


def measure(
    argv: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Measured:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        return Measured(
            process.returncode,
            os.fsdecode(stdout.read()),
            os.fsdecode(stderr.read()),
            seconds,
            usage.ru_maxrss / _MAXRSS_PER_MEGABYTE,
            usage.ru_utime + usage.ru_stime,
        )


def run(
    *argv: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> str:
    """The output of a set-up command. If it fails, the benchmark ends with what it said."""
    try:
        done = subprocess.run(
            argv, cwd=cwd, env=environment(env), input=os.fsencode(stdin), capture_output=True
        )
    except FileNotFoundError as error:
        raise SystemExit(f"This benchmark needs {error.filename}, which is missing.") from None
    if done.returncode:
        said = os.fsdecode(done.stdout + done.stderr)
        raise SystemExit(f"{shlex.join(map(str, argv))} failed:\n{said}")
    return os.fsdecode(done.stdout)


def git(repo: Path, *args: str | Path, stdin: str = "") -> str:
    return run("git", "-c", "core.quotePath=false", "-c", "gc.auto=0", *args, cwd=repo, stdin=stdin)


def passes(command: str, cwd: Path) -> bool:
    return measure(["sh", "-c", command], cwd).status == 0
