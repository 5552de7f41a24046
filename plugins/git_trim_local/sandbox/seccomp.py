"""Having the kernel hold chosen system calls until we allow or refuse them.

This is the plumbing that seccomp_unotify(2) describes; guard.py makes the decisions. The filter is
written out here because libseccomp is missing from small images, and has no wheel of its own.
"""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import select
import struct
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from git_trim_local.procfs import folder_of

libc = ctypes.CDLL(None, use_errno=True)

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_NUMBERS = {  # For each of the architectures above, in that order.
    "seccomp": (317, 277),
    "io_uring_setup": (425, 425),
    "bind": (49, 200),
    "listen": (50, 201),
    "connect": (42, 203),
    "sendto": (44, 206),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "lchown": (94, None),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
}
_FIRST_X32_NUMBER = 0x40000000

# Classic BPF: the operations, the offsets in struct seccomp_data, and the filter's answers.
_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _SENDTO_ADDRESS_LENGTH = 0, 4, 56
_ALLOW, _ASK, _UNAVAILABLE = 0x7FFF0000, 0x7FC00000, 0x00050000 | errno.ENOSYS

_SET_MODE_FILTER = 1
_SPEC_ALLOW, _NEW_LISTENER, _WAIT_KILLABLE = 4, 8, 32
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_CONTINUE = 1
_REQUEST = struct.Struct("=QIIiIQ6Q")  # struct seccomp_notif
_RESPONSE = struct.Struct("=QqiI")  # struct seccomp_notif_resp


@dataclass(frozen=True)
class SystemCall:
    name: str
    caller: str  # Its folder in /proc.
    arguments: Sequence[int]

    def read(self, address: int, size: int) -> bytes:
        """The caller's memory. Fewer bytes come back if it ends sooner."""
        memory = os.open(f"{self.caller}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        finally:
            os.close(memory)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def install_filter(names: Collection[str]) -> int:
    """Hold these calls of this thread and its children. Returns the descriptor that hears them."""
    numbers = _numbers_here()
    code = _filter([numbers[name] for name in names if name in numbers], numbers)
    instructions = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(instructions))
    flags = _SPEC_ALLOW | _NEW_LISTENER
    # From Linux 5.19, a signal need not interrupt a call that we are judging.
    listener = libc.syscall(numbers["seccomp"], _SET_MODE_FILTER, flags | _WAIT_KILLABLE, program)
    if listener < 0:
        listener = libc.syscall(numbers["seccomp"], _SET_MODE_FILTER, flags, program)
    return checked(listener)


def _numbers_here() -> dict[str, int]:
    machine = os.uname().machine
    if machine not in _ARCHITECTURES:
        raise OSError(errno.ENOSYS, f"{machine} is not supported")
    column = list(_ARCHITECTURES).index(machine)
    return {name: number for name, row in _NUMBERS.items() if (number := row[column])}


def _filter(held: Sequence[int], numbers: dict[str, int]) -> bytes:
    def step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
        return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)

    def answer_if(test: int, value: int, answer: int) -> bytes:
        return step(test, value, skip_if_false=1) + step(_RETURN, answer)

    steps = [
        # Another architecture's numbers, and io_uring, would be ways around the filter.
        step(_LOAD, _ARCHITECTURE),
        step(_JUMP_IF_EQUAL, _ARCHITECTURES[os.uname().machine], skip_if_true=1),
        step(_RETURN, _UNAVAILABLE),
        step(_LOAD, _NUMBER),
        answer_if(_JUMP_IF_AT_LEAST, _FIRST_X32_NUMBER, _UNAVAILABLE),
        answer_if(_JUMP_IF_EQUAL, numbers["io_uring_setup"], _UNAVAILABLE),
        # Every send() is a sendto() with no address, and should not wait for us.
        step(_JUMP_IF_EQUAL, numbers["sendto"], skip_if_false=4),
        step(_LOAD, _SENDTO_ADDRESS_LENGTH),
        answer_if(_JUMP_IF_EQUAL, 0, _ALLOW),
        step(_LOAD, _NUMBER),
        *(answer_if(_JUMP_IF_EQUAL, number, _ASK) for number in held),
        step(_RETURN, _ALLOW),
    ]
    return b"".join(steps)


@contextmanager
def answering(listener: int, judge: Callable[[SystemCall], None]) -> Iterator[None]:
    """Meanwhile, a held call goes on unless `judge` raises an OSError. Afterwards it fails."""
    stop_reader, stop_writer = os.pipe()
    thread = threading.Thread(target=_serve, args=(listener, stop_reader, judge), daemon=True)
    thread.start()
    try:
        yield
    finally:
        os.close(stop_writer)
        thread.join()
        os.close(stop_reader)


def _serve(listener: int, stop: int, judge: Callable[[SystemCall], None]) -> None:
    names = {number: name for name, number in _numbers_here().items()}
    events = select.poll()
    events.register(listener, select.POLLIN)
    events.register(stop, select.POLLIN)
    try:
        while events.poll() == [(listener, select.POLLIN)]:
            with suppress(FileNotFoundError, InterruptedError):  # The caller has given up.
                _answer_one(listener, names, judge)
    finally:
        os.close(listener)


def _answer_one(listener: int, names: dict[int, str], judge: Callable[[SystemCall], None]) -> None:
    request = bytearray(_REQUEST.size)
    fcntl.ioctl(listener, _RECEIVE, request)
    ticket, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
    try:
        judge(SystemCall(names[number], folder_of(thread), arguments))
        response = _RESPONSE.pack(ticket, 0, 0, _CONTINUE)
    except OSError as refusal:
        response = _RESPONSE.pack(ticket, 0, -(refusal.errno or errno.EACCES), 0)
    except (OverflowError, ValueError, struct.error):  # The kernel would refuse such arguments too.
        response = _RESPONSE.pack(ticket, 0, -errno.EINVAL, 0)
    fcntl.ioctl(listener, _SEND, response)
