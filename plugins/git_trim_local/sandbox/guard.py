"""Judging the system calls that Landlock cannot.

Landlock does not cover a file's mode, owner, times or attributes. It also cannot tell a server that
the tests started from the user's database on the same loopback address. The guard can, because it
sees every socket that the tests bind.
"""

from __future__ import annotations

import ctypes
import errno
import os
import re
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

from git_trim_local.sandbox.policy import Policy
from git_trim_local.sandbox.seccomp import SystemCall
from git_trim_local.sandbox.sockets import abstract_sockets, is_this_machine, servers_at


class _FileArguments(NamedTuple):
    """Which arguments of a call name its file."""

    descriptor: int | None = None  # The file, or the folder where a relative path starts.
    path: int | None = None
    flags: int | None = None
    follows_links: bool = True


_BY_PATH = _FileArguments(path=0)
_BY_LINK = _FileArguments(path=0, follows_links=False)
_BY_DESCRIPTOR = _FileArguments(descriptor=0)
_FILE_CALLS = {
    "truncate": _BY_PATH,  # Landlock covers it only from Linux 6.2.
    "chmod": _BY_PATH,
    "fchmod": _BY_DESCRIPTOR,
    "fchmodat": _FileArguments(0, 1),
    "fchmodat2": _FileArguments(0, 1, flags=3),
    "chown": _BY_PATH,
    "lchown": _BY_LINK,
    "fchown": _BY_DESCRIPTOR,
    "fchownat": _FileArguments(0, 1, flags=4),
    "utime": _BY_PATH,
    "utimes": _BY_PATH,
    "futimesat": _FileArguments(0, 1),
    "utimensat": _FileArguments(0, 1, flags=3),
    "setxattr": _BY_PATH,
    "lsetxattr": _BY_LINK,
    "fsetxattr": _BY_DESCRIPTOR,
    "setxattrat": _FileArguments(0, 1, flags=2),
    "removexattr": _BY_PATH,
    "lremovexattr": _BY_LINK,
    "fremovexattr": _BY_DESCRIPTOR,
    "removexattrat": _FileArguments(0, 1, flags=2),
}
_SOCKET_CALLS = ("bind", "listen", "connect", "sendto", "sendmsg", "sendmmsg")
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_LONGEST_PATH = 4096
_LONGEST_ADDRESS = 128
_MOST_MESSAGES = 1024
_MESSAGE_BYTES = 64  # struct mmsghdr, which starts with an address and its length.
# Pipes, terminals and shared memory.
_NOT_A_FILE = re.compile(r"[^/].*|/dev/(pts|shm)/[^/]+|/memfd:.*")
# Programs try these in passing, and do without them.
_DESKTOP_SERVICE = re.compile(r"^/(dev|run/(systemd|dbus|avahi-daemon))/|/bus$|/\.X11-unix/")
# These only say who the users are. A login that comes from a directory server needs them.
_NAME_SERVICES = ("/run/nscd/", "/run/systemd/userdb/", "/var/lib/sss/pipes/nss")


class Guard:
    """Judges the calls of one command. To refuse one is to raise the OSError that it gets."""

    def __init__(self, policy: Policy) -> None:
        self.system_calls = [*_FILE_CALLS]
        if not policy.may_download:
            self.system_calls += _SOCKET_CALLS
        self._writable = tuple(os.path.join(path, "") for path in policy.writable)
        self._refused = policy.refused
        self._own_sockets: set[int] = set()  # By inode.
        self._own_ports: set[tuple[str, int]] = set()

    def judge(self, call: SystemCall) -> None:
        if call.name in _FILE_CALLS:
            self._judge_change(_file_of(call))
            return
        link = _descriptor_link(call, 0)
        self._own_sockets.add(os.stat(link).st_ino)
        for address in _destinations(call):
            self._judge_destination(call, link, address)

    def _is_writable(self, path: str) -> bool:
        return f"{path}/".startswith(self._writable)

    def _judge_change(self, path: str) -> None:
        if not self._is_writable(path) and not _NOT_A_FILE.fullmatch(path):
            raise OSError(errno.EACCES, path)

    def _judge_destination(self, call: SystemCall, link: str, address: bytes) -> None:
        (family,) = struct.unpack_from("H", address)
        if family == socket.AF_UNIX:
            self._judge_unix_socket(call, address[2:])
        elif family in (socket.AF_INET, socket.AF_INET6):
            host = address[4:8] if family == socket.AF_INET else address[8:24]
            if not is_this_machine(host):
                raise OSError(errno.ENETUNREACH, "another machine")
            protocol = "udp" if b"UDP" in os.getxattr(link, "system.sockprotoname") else "tcp"
            self._judge_port(protocol, int.from_bytes(address[2:4]))
        elif family != socket.AF_NETLINK:
            is_disconnecting = family == socket.AF_UNSPEC and call.name == "connect"
            if not is_disconnecting:
                raise OSError(errno.ENETUNREACH, "another kind of network")

    def _judge_port(self, protocol: str, port: int) -> None:
        if (protocol, port) in self._own_ports:
            return
        servers = servers_at(protocol, port)
        if protocol == "tcp" and not servers <= self._own_sockets:
            self._refused.add(f"port {port}")
        # With no server in sight, the firewall may still lead a connection into a container.
        if not servers <= self._own_sockets or (protocol == "tcp" and not servers):
            raise OSError(errno.ECONNREFUSED, "not the tests' own server")
        if servers:
            self._own_ports.add((protocol, port))

    def _judge_unix_socket(self, call: SystemCall, name: bytes) -> None:
        if name.startswith(b"\0"):
            is_allowed = not self._own_sockets.isdisjoint(abstract_sockets(name))
        else:
            path = _resolve(call, f"{call.caller}/cwd", name, follows_links=True)
            is_allowed = self._is_writable(path) or path.startswith(_NAME_SERVICES)
            if not is_allowed and not _DESKTOP_SERVICE.search(path):
                self._refused.add(path)
        if not is_allowed:
            raise OSError(errno.ECONNREFUSED, "not the tests' own server")


def _descriptor_link(call: SystemCall, argument: int) -> str:
    descriptor = ctypes.c_int(call.arguments[argument]).value
    if descriptor == _AT_FDCWD:
        return f"{call.caller}/cwd"
    link = f"{call.caller}/fd/{descriptor}"
    if not os.path.lexists(link):
        raise OSError(errno.EBADF, link)
    return link


def _file_of(call: SystemCall) -> str:
    where = _FILE_CALLS[call.name]
    name = b""
    if where.path is not None and call.arguments[where.path]:
        name = call.read(call.arguments[where.path], _LONGEST_PATH)
    start = f"{call.caller}/cwd"
    if where.descriptor is not None and not name.startswith(b"/"):
        start = _descriptor_link(call, where.descriptor)
    flags = 0 if where.flags is None else call.arguments[where.flags]
    return _resolve(call, start, name, where.follows_links and not flags & _AT_SYMLINK_NOFOLLOW)


def _resolve(call: SystemCall, start: str, name: bytes, follows_links: bool) -> str:
    """The real path of what the caller means by `name`, a C string."""
    path = os.fsdecode(name.partition(b"\0")[0])
    if not path:
        return os.readlink(start)
    path = re.sub(r"^/(proc/(thread-)?self(?=/)|dev(?=/fd/))", call.caller, path)
    flags = os.O_PATH if follows_links else os.O_PATH | os.O_NOFOLLOW
    descriptor = os.open(os.path.join(start, path), flags)
    try:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)


def _destinations(call: SystemCall) -> Iterator[bytes]:
    """The socket addresses that the call would reach."""
    arguments = call.arguments
    places: list[tuple[int, ...]] = []
    if call.name == "connect":
        places.append((arguments[1], arguments[2]))
    elif call.name == "sendto":
        places.append((arguments[4], arguments[5]))
    elif call.name in ("sendmsg", "sendmmsg"):
        count = 1 if call.name == "sendmsg" else min(arguments[2], _MOST_MESSAGES)
        messages = call.read(arguments[1], count * _MESSAGE_BYTES)
        for number in range(count):
            places.append(struct.unpack_from("PI", messages, number * _MESSAGE_BYTES))
    for address, length in places:
        if address and length:
            yield call.read(address, min(length, _LONGEST_ADDRESS))
