"""Asking Linux which sockets wait at an address. Each is known by its inode."""

from __future__ import annotations

import errno
import ipaddress
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

# From sock_diag(7).
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _DUMP_REQUEST = 4, 20, 0x301
_REQUEST = struct.Struct("=IHH8x BB2xI 48x")  # A netlink header, and struct inet_diag_req_v2.
_REPLY = struct.Struct("=IH10x 4x2s 62xI")  # A netlink header, and struct inet_diag_msg.
_LISTENING = 10


def is_this_machine(packed: bytes) -> bool:
    host = ipaddress.ip_address(packed)
    if isinstance(host, ipaddress.IPv6Address) and host.ipv4_mapped:
        host = host.ipv4_mapped
    if host.is_loopback or host.is_unspecified:
        return True
    if host.is_multicast or host.is_reserved:
        return False
    family = socket.AF_INET if host.version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family) as trial:
        trial.bind((str(host), 0))  # Only an address of this machine can be bound.
        return True
    return False


def servers_at(protocol: str, port: int) -> set[int]:
    if protocol == "tcp":
        with suppress(OSError):  # The kernel may lack this, which is 80 times as quick as /proc.
            return {*_listeners(socket.AF_INET, port), *_listeners(socket.AF_INET6, port)}
    return set(_listed_in_proc(protocol, port))


def _listeners(family: int, port: int) -> Iterator[int]:
    header = (_REQUEST.size, _SOCK_DIAG_BY_FAMILY, _DUMP_REQUEST)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_REQUEST.pack(*header, family, socket.IPPROTO_TCP, 1 << _LISTENING))
        replies = kernel.recv(1 << 16)
        while struct.unpack_from("4xH", replies) == (_SOCK_DIAG_BY_FAMILY,):
            size, _, local_port, inode = _REPLY.unpack_from(replies)
            if int.from_bytes(local_port) == port:
                yield inode
            replies = replies[size:] or kernel.recv(1 << 16)
        if struct.unpack_from("16xi", replies) != (0,):  # The last message holds a status.
            raise OSError(errno.ENOSYS, "no sock_diag")


def _listed_in_proc(protocol: str, port: int) -> Iterator[int]:
    for table in f"/proc/net/{protocol}", f"/proc/net/{protocol}6":
        with suppress(FileNotFoundError), open(table) as rows:
            next(rows)
            for row in map(str.split, rows):
                if protocol == "tcp" and int(row[3], 16) != _LISTENING:
                    break  # The connections follow, and may be many.
                if row[1].endswith(f":{port:04X}"):
                    yield int(row[9])


def abstract_sockets(name: bytes) -> Iterator[int]:
    shown = name.replace(b"\0", b"@")
    with open("/proc/net/unix", "rb") as rows:
        for row in rows:
            fields = row.rstrip(b"\n").split(maxsplit=7)
            if fields[7:] == [shown]:
                yield int(fields[6])
