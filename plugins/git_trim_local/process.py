"""Running a command so that nothing it started outlives it."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from git_trim import Command

MARKER = "GIT_TRIM_WORKSPACE"
_KEPT_BYTES = 2 << 20  # Of each end of the output.
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0
# Standard input is a pipe that only git trim holds. If git trim is killed, it closes, and a
# watcher in the command's process group ends the group.
_WATCHED = (
    "exec 3<&0 </dev/null; ( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); "
    'exec "$@" 3<&-'
)


def run_process(
    command: Command, directory: Path, variables: Mapping[str, str], workspace: Path
) -> tuple[int | None, str]:
    """The exit status, or None after a timeout or cancellation, and the merged output."""
    deadline = time.monotonic() + command.timeout
    head, tail = bytearray(), bytearray()
    with (
        subprocess.Popen(
            ("sh", "-c", _WATCHED, "sh", *command.argv),
            cwd=directory,
            env={**variables, MARKER: str(workspace), "PWD": str(directory)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
        selectors.DefaultSelector() as selector,
    ):
        assert process.stdout
        selector.register(process.stdout, selectors.EVENT_READ)

        def read(patience: float) -> bool:
            """Take what has been printed; False if nothing was."""
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(patience)
                return False
            for key, _ in selector.select(patience):
                if chunk := os.read(key.fd, 1 << 16):
                    (head if len(head) < _KEPT_BYTES else tail).extend(chunk)
                    del tail[:-_KEPT_BYTES]
                    return True
                selector.unregister(key.fd)
            return False

        try:
            while process.poll() is None:
                if command.cancelled.is_set() or time.monotonic() > deadline:
                    break
                read(_POLL_SECONDS)
            status = process.poll()
            if status is None:
                _signal_group(process.pid, signal.SIGTERM)
                deadline = time.monotonic() + _GRACE_SECONDS
                while process.poll() is None and time.monotonic() < deadline:
                    read(_POLL_SECONDS)
        finally:
            _signal_group(process.pid, signal.SIGKILL)
            end_strays(workspace, process.pid)
        deadline = time.monotonic() + _GRACE_SECONDS
        while read(0) and time.monotonic() < deadline:
            pass
    if status is not None and status < 0:
        status = 128 - status
    return status, (head + tail).decode(errors="replace")


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses for a group of zombies.
        os.killpg(group, number)


def end_strays(workspace: Path, since: int = 0) -> None:
    """Kill processes that left their group, such as daemons. They are found through /proc."""
    marker = os.fsencode(f"{MARKER}={workspace}\0")
    with suppress(FileNotFoundError):
        numbers = [int(name) for name in os.listdir("/proc") if name.isdigit()]
        for number in numbers:
            if number > since:
                with suppress(OSError), open(f"/proc/{number}/environ", "rb") as file:
                    if marker in file.read():
                        os.kill(number, signal.SIGKILL)
