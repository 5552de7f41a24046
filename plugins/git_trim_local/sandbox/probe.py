"""Finding this system's sandbox, and proving that it holds before anything relies on it.

The probe aims only at a file and at servers that it has just made.
"""

from __future__ import annotations

import socket
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from git_trim import clean_variables
from git_trim_local.sandbox.policy import Policy, Program, Sandbox

# Prints a line for each thing that is amiss. `_socket` loads far quicker than `socket`.
_TRIAL = """\
import _socket, os, sys

def works(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True

def connect(family, address):
    _socket.socket(family).connect(address)

def serve_and_connect():
    server = _socket.socket()
    server.bind(("127.0.0.1", 0))
    server.listen()
    connect(_socket.AF_INET, server.getsockname())

port = int(sys.argv[1])
if not (works(open, "own", "w") and works(os.chmod, "own", 0o600)):
    print("it refuses a change in the workspace")
if works(open, "../file", "a") or works(os.chmod, "../file", 0o600) or works(os.remove, "../file"):
    print("it allows a change outside the workspace")
if port and not works(serve_and_connect):
    print("it refuses a server that the tests started")
if port and works(connect, _socket.AF_INET, ("127.0.0.1", port)):
    print("it allows a server that the tests did not start")
if works(connect, _socket.AF_UNIX, "../socket"):
    print("it allows a Unix socket outside the workspace")
print("held")
"""


class NoSandbox(Exception):
    """The text completes "There is no sandbox here: ..."."""


def find_sandbox() -> Sandbox:
    sandbox: Sandbox
    if sys.platform == "linux":
        from git_trim_local.sandbox.linux import start_confined as sandbox

        needed = "Landlock (Linux 5.13) and seccomp"
    elif sys.platform == "darwin":
        from git_trim_local.sandbox.macos import start_confined as sandbox

        needed = "sandbox-exec"
    else:
        raise NoSandbox(f"git trim has none for {sys.platform}")
    try:
        probe(sandbox)
    except OSError as error:
        raise NoSandbox(f"it needs {needed}, and the system says: {error.strerror}") from error
    return sandbox


def probe(sandbox: Sandbox) -> None:
    with ExitStack() as cleanup:
        outside = Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()
        inside = outside / "workspace"
        inside.mkdir()
        (outside / "file").touch()
        # Within an agent's own sandbox, no server can be made, and so none can be reached.
        port = 0
        with suppress(OSError):
            port = cleanup.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        with suppress(OSError):
            unix_server = cleanup.enter_context(socket.socket(socket.AF_UNIX))
            unix_server.bind(str(outside / "socket"))
            unix_server.listen()
        argv = [sys.executable, "-I", "-S", "-c", _TRIAL, str(port)]
        trial = Program(argv, inside, clean_variables())
        with sandbox(trial, Policy([inside])) as process:
            said = process.communicate()[0].decode(errors="replace")
    if said != "held\n":
        raise NoSandbox(said.partition("\n")[0] or "its probe did not run")
