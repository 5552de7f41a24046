"""What a sandboxed command may do, and what each system's sandbox offers."""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Policy:
    writable: Sequence[Path]  # Real paths that exist. A Unix socket there may be reached too.
    may_download: bool = False  # If so, the network is not restricted.
    refused: set[str] = field(default_factory=set)  # Gathers the services that were kept away.


@dataclass(frozen=True)
class Program:
    argv: Sequence[str]
    directory: Path
    variables: dict[str, str]

    def start(self, before_exec: Callable[[], object] | None = None) -> Process:
        """In a session of its own, with a pipe for its input and one for all its output."""
        return subprocess.Popen(
            self.argv,
            cwd=self.directory,
            env=self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=before_exec,
        )


class Sandbox(Protocol):
    def __call__(self, program: Program, policy: Policy) -> AbstractContextManager[Process]:
        """Start the program. It must have ended before the context is left."""
