"""A container whose first process is a shell that takes scripts on its input.

One connection carries every file and command, since `docker exec` and `docker cp` each cost
more than all else that a candidate needs.
"""

from __future__ import annotations

import io
import os
import queue
import tarfile
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from docker.utils.socket import STDOUT, frames_iter

from git_trim import TrimError
from git_trim_docker.engine import Engine, explained

OWN_FOLDER = "/dev/shm/.git-trim"  # Writable for every user in every image.
MAX_OUTPUT_BYTES = 16 << 20
_UTILITIES = "cat date find head mkdir rm sleep stat tar touch xargs"
_ARGUMENTS_PER_CALL = 200
_SCRIPT_SECONDS = 1800
_SECONDS_TO_DIE = 10

# `read` takes no byte past its line, so a script can be followed by data. The first process is
# spared by `kill -1`. While a command runs, the watcher ends it on any input, or on none to come.
_DRIVER = """
marker=$0 newline='
'
supervise() {
    exec 3<&0
    { read -r _ <&3; while :; do kill -9 -1; sleep 1; done; } >/dev/null 2>&1 &
    (exec "$@" </dev/null 2>&1 3<&-)
    status=$?
    kill -9 -1
    wait
    return $status
}
while IFS= read -r script; do
    [ -n "$script" ] || continue
    eval "$script"
    printf '%s%03d' "$marker" $?
done
"""


class ContainerLost(TrimError):
    """The container stopped answering, which says nothing about a candidate."""


class Reply(NamedTuple):
    status: int | None  # None if it was stopped.
    output: bytes


def quote(*words: str) -> str:
    """Shell words on one line, whatever they hold."""
    escaped = (w.replace("'", "'\\''").replace("\n", "'\"$newline\"'") for w in words)
    return " ".join(f"'{word}'" for word in escaped)


def for_each(template: str, words: Iterable[str]) -> str:
    """`template` with quoted `words` in place of {words}, repeated to stay within ARG_MAX."""
    listed = list(words)
    starts = range(0, len(listed), _ARGUMENTS_PER_CALL)
    groups = (" ".join(listed[start : start + _ARGUMENTS_PER_CALL]) for start in starts)
    return "; ".join(template.replace("{words}", group) for group in groups) or ":"


class Shell:
    def __init__(self, engine: Engine, limits: Mapping[str, Any], **config: Any) -> None:
        self._engine = engine
        self._marker = uuid.uuid4().hex.encode()
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._complaints = b""
        with explained(
            "Docker cannot start a container.",
            "Check the environment's options, and that the image has `sh`.",
        ):
            driver = ["sh", "-c", _DRIVER, self._marker.decode()]
            self.name = engine.create(limits, entrypoint=driver, command=[], **config)
            streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
            self._connection: Any = engine.api.attach_socket(self.name, streams)
            self._socket = getattr(self._connection, "_sock", self._connection)
            self._socket.settimeout(None)
            threading.Thread(target=self._listen, daemon=True).start()
            engine.api.start(self.name)
        absent = self.ask(f"for u in {_UTILITIES}; do command -v $u >/dev/null || echo $u; done")
        if absent:
            raise TrimError(
                f"The image lacks {', '.join(absent.decode().split())}.",
                "Add coreutils, findutils and tar to it, or busybox.",
            )

    def ask(self, script: str, data: bytes = b"") -> bytes:
        """The output of a script of ours, which must succeed."""
        self._complaints = b""
        deadline = time.monotonic() + _SCRIPT_SECONDS
        self._send(os.fsencode(script) + b"\n" + data)
        status, output = self._reply(lambda: time.monotonic() > deadline, limit=None)
        if status != 0:
            raise self._lost("A step of git trim's failed in the container.")
        return output

    def run(self, argv: Sequence[str], timeout: float, cancelled: threading.Event) -> Reply:
        """Run a command, with both its streams in order. No process of it is left afterwards."""
        deadline = time.monotonic() + timeout
        self._send(os.fsencode(f"supervise {quote(*argv)}\n"))
        return self._reply(
            lambda: cancelled.is_set() or time.monotonic() > deadline, MAX_OUTPUT_BYTES
        )

    def unpack(self, archive: bytes, directory: str) -> None:
        """Extract a tar archive, dating its files now so that build tools notice them."""
        place = quote(directory)
        extract = f"{{ [ -d {place} ] || mkdir -p {place}; }} && tar -x -m -f - -C {place}"
        self.ask(f"head -c {len(archive)} | ({extract}; s=$?; cat >/dev/null; exit $s)", archive)

    def put(self, files: Mapping[str, bytes], directory: str) -> None:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(content), 0o755
                archive.addfile(member, io.BytesIO(content))
        self.unpack(buffer.getvalue(), directory)

    def close(self) -> None:
        self._engine.remove(self.name)
        with suppress(OSError):
            self._socket.close()
            self._connection.close()

    def _send(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError:
            raise self._lost("The container has stopped.") from None

    def _listen(self) -> None:
        with suppress(OSError, ValueError):
            for stream, chunk in frames_iter(self._connection, tty=False):  # type: ignore[no-untyped-call]
                if stream == STDOUT:
                    self._chunks.put(chunk)
                else:
                    self._complaints = (self._complaints + chunk)[-4000:]
        self._chunks.put(b"")

    def _reply(self, should_stop: Callable[[], bool], limit: int | None) -> Reply:
        output, stopped_at = bytearray(), None
        ending = len(self._marker) + 3
        while output[-ending:-3] != self._marker:
            if stopped_at is None and should_stop():
                stopped_at = time.monotonic()
                self._send(b"\n")
            if stopped_at and time.monotonic() > stopped_at + _SECONDS_TO_DIE:
                raise self._lost("The container does not answer.")
            with suppress(queue.Empty):
                if not (chunk := self._chunks.get(timeout=0.05)):
                    raise self._lost("The container has stopped.")
                output += chunk
            if limit and len(output) > 2 * limit:
                del output[limit // 2 : -limit // 2]
        if limit and len(output) > limit:  # The same cut, however the output was chunked.
            del output[limit // 2 : -limit // 2]
        return Reply(None if stopped_at else int(output[-3:]), bytes(output[:-ending]))

    def _lost(self, cause: str) -> ContainerLost:
        return ContainerLost(
            cause,
            "Check the image, the engine's free space and the environment's limits.",
            self._complaints.decode(errors="replace"),
        )
