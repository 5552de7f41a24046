"""Running a command so that nothing it started outlives it."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from git_trim import Command
from git_trim_local.procfs import nesting, our_id
from git_trim_local.sandbox.policy import Process, Program

Starter = Callable[[Program], AbstractContextManager[Process]]

MARKER = "GIT_TRIM_WORKSPACE"
_KEPT_BYTES = 2 << 20  # Of each end of the output.
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0
# Standard input is a pipe that only git trim holds. If git trim is killed, it closes, and a
# watcher in the command's process group ends the group. The shell waits for the command rather
# than becoming it, because in the sandbox it inherits the orphans, and must reap them. It does not
# speak, as it would of a command that a signal ended.
_WATCHED = """\
exec 3<&0 </dev/null 2>/dev/null
( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null & )
trap : TERM
(exec "$@" 3<&- 2>&1)
exit $?"""


def run_process(
    command: Command, directory: Path, variables: dict[str, str], workspace: Path, start: Starter
) -> tuple[int | None, str]:
    """The exit status, or None after a timeout or cancellation, and the merged output."""
    deadline = time.monotonic() + command.timeout
    variables = {**variables, MARKER: str(workspace), "PWD": str(directory)}
    program = Program(("sh", "-c", _WATCHED, "sh", *command.argv), directory, variables)
    with start(program) as process, selectors.DefaultSelector() as selector:
        output = _Output(process, selector)
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if command.cancelled.is_set():
                    break
                output.read(_POLL_SECONDS)
            status = process.poll()
            if status is None:
                _ask_to_end(process, output)
        finally:
            _signal_group(process.pid, signal.SIGKILL)
            end_strays(workspace, process.pid)
        output.read_the_rest()
    if status is not None and status < 0:
        status = 128 - status
    return status, output.text()


class _Output:
    """Both ends of what a process prints."""

    def __init__(self, process: Process, selector: selectors.BaseSelector) -> None:
        assert process.stdout
        self._process = process
        self._selector = selector
        self._head = bytearray()
        self._tail = bytearray()
        selector.register(process.stdout, selectors.EVENT_READ)

    def read(self, patience: float) -> bool:
        """Take what has been printed. False if nothing was."""
        if not self._selector.get_map():
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
            return False
        for key, _ in self._selector.select(patience):
            chunk = os.read(key.fd, 1 << 16)
            if not chunk:
                self._selector.unregister(key.fd)
            elif len(self._head) < _KEPT_BYTES:
                self._head += chunk
            else:
                self._tail += chunk
                del self._tail[:-_KEPT_BYTES]
            return bool(chunk)
        return False

    def read_the_rest(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.read(0) and time.monotonic() < deadline:
            pass

    def text(self) -> str:
        return (self._head + self._tail).decode(errors="replace")


def _ask_to_end(process: Process, output: _Output) -> None:
    _signal_group(process.pid, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        output.read(_POLL_SECONDS)


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses for a group of zombies.
        os.killpg(group, number)


def end_strays(workspace: Path, since: int = 0) -> None:
    """Kill processes that left their group, such as daemons. They are found through /proc."""
    marker = os.fsencode(f"{MARKER}={workspace}\0")
    if nesting():
        since = 0
    with suppress(FileNotFoundError):
        for name in filter(str.isdigit, os.listdir("/proc")):
            if int(name) > since:
                _kill_if_marked(Path("/proc", name), marker)


def _kill_if_marked(folder: Path, marker: bytes) -> None:
    with suppress(OSError):
        number = our_id(folder)
        if number and marker in (folder / "environ").read_bytes():
            os.kill(number, signal.SIGKILL)
