"""The sandbox on macOS: a profile for sandbox-exec.

A profile cannot say "only servers that the tests started". So it closes the local ports at which
something is waiting when the command starts, and leaves the others open.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable
from dataclasses import replace

from git_trim_local.sandbox.policy import Policy, Process, Program

_START = """\
(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|u?random|tty.*|ptmx|dtracehelper)$"))
(allow file-write* (regex #"^/dev/(fd/.*|stdout|stderr)$"))"""


def start_confined(program: Program, policy: Policy) -> Process:
    table = subprocess.run(["/usr/sbin/netstat", "-an"], capture_output=True, check=False).stdout
    # Paths go in as parameters, so that none needs quoting.
    parameters = [f"-DPATH{number}={path}" for number, path in enumerate(policy.writable)]
    text = profile(policy, ports_in_use(table.decode(errors="replace")))
    return replace(
        program, argv=["/usr/bin/sandbox-exec", *parameters, "-p", text, *program.argv]
    ).start()


def ports_in_use(netstat_output: str) -> list[int]:
    waiting = r"(?m)^(?:tcp|udp)\d* +\d+ +\d+ +\S+\.(\d+) +\*\.\*"
    return sorted(set(map(int, re.findall(waiting, netstat_output))))


def profile(policy: Policy, closed_ports: Iterable[int]) -> str:
    """Of the rules that match, the last one decides."""
    places = " ".join(f'(subpath (param "PATH{n}"))' for n in range(len(policy.writable)))
    rules = [_START, f"(allow file-write* {places})"]
    if not policy.may_download:
        rules.append("(deny network-outbound)")
        rules.append(f'(allow network-outbound (remote ip "localhost:*") {places})')
        for port in closed_ports:
            rules.append(f'(deny network-outbound (remote ip "localhost:{port}"))')
    return "\n".join(rules)
