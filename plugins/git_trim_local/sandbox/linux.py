"""The sandbox on Linux: Landlock for files, and a seccomp filter for what Landlock cannot tell.

Neither needs root or a user namespace, which containers and Ubuntu's AppArmor rules withhold, so
the tests meet the same sandbox on a laptop as in CI. Both bind one thread and its children. So a
thread confines itself, starts the command and ends, and no helper process has to start.
"""

from __future__ import annotations

import ctypes
import glob
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from git_trim_local.sandbox import seccomp
from git_trim_local.sandbox.guard import Guard
from git_trim_local.sandbox.policy import Policy, Process, Program

_CHANGE_A_FILE = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_CHANGE_A_FOLDER = (
    _CHANGE_A_FILE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_SYM
    | AccessFS.MAKE_SOCK
    | AccessFS.MAKE_FIFO
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)
_ANY_CHANGE = _CHANGE_A_FOLDER | AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
_DEVICES = [
    "null",
    "zero",
    "full",
    "random",
    "urandom",
    "tty",
    "ptmx",
    "pts",
    "kvm",
    "kfd",
    "dri",
    "nvidia*",
]
# Semaphores and shared memory are files there, with names that the C library chooses.
_SHARED_MEMORY = "/dev/shm"
_USE_SHARED_MEMORY = _CHANGE_A_FILE | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE

# Root keeps its power over files and user ids, which Landlock bounds, and low ports. It loses the
# rest, such as setting the clock or the firewall.
_KEPT_CAPABILITIES = 0b100_1111_1111  # CAP_CHOWN to CAP_SETUID, and CAP_NET_BIND_SERVICE.
_CAPABILITY_VERSION = 0x20080522
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def start_confined(program: Program, policy: Policy) -> Iterator[Process]:
    # Ubuntu lets a process read the memory of its descendants only. For the guard's sake, a
    # daemon must therefore fall to the command's first process, and not to init.
    adopt_orphans = partial(seccomp.libc.prctl, _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    guard = Guard(policy)
    with ThreadPoolExecutor(1) as confined:
        listener = confined.submit(_confine_this_thread, policy, guard).result()
        with seccomp.answering(listener, guard.judge):
            process = confined.submit(program.start, adopt_orphans).result()
            confined.shutdown()
            with process:
                yield process


def _confine_this_thread(policy: Policy, guard: Guard) -> int:
    """Returns the descriptor on which the guarded system calls arrive."""
    with Ruleset(handled_fs=_ANY_CHANGE, handled_net=AccessNet.NONE, scoped=Scope.SIGNAL) as rules:
        for path in policy.writable:
            with suppress(FileNotFoundError):  # An earlier command may have deleted it.
                rules.allow_path(path, _CHANGE_A_FOLDER if path.is_dir() else _CHANGE_A_FILE)
        for pattern in _DEVICES:
            for device in glob.glob(f"/dev/{pattern}"):
                rules.allow_path(device, _CHANGE_A_FILE)
        if _holds_only_shared_memory(policy):
            rules.allow_path(_SHARED_MEMORY, _USE_SHARED_MEMORY)
        rules.restrict()
    _drop_capabilities()
    return seccomp.install_filter(guard.system_calls)


def _holds_only_shared_memory(policy: Policy) -> bool:
    """Some users keep their work in /dev/shm, for speed."""
    places = [*policy.writable, *map(os.path.realpath, (os.curdir, os.path.expanduser("~")))]
    is_worked_in = any(str(place).startswith(f"{_SHARED_MEMORY}/") for place in places)
    return os.path.isdir(_SHARED_MEMORY) and not is_worked_in


def _drop_capabilities() -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()  # Effective, permitted, inheritable: low words, then high.
    seccomp.checked(seccomp.libc.capget(header, sets))
    kept = [word & _KEPT_CAPABILITIES for word in sets[:3]]
    seccomp.checked(seccomp.libc.capset(header, (ctypes.c_uint32 * 6)(*kept)))
