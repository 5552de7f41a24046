"""The sandbox. Every test aims only at files and servers that it has just made."""

import os
import select
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from git_trim_local.sandbox import macos, sockets
from git_trim_local.sandbox.policy import Policy, Program
from git_trim_local.sandbox.probe import NoSandbox, find_sandbox, probe

NOBODY = 65534
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux")


@pytest.fixture(scope="module")
def sandbox():
    try:
        return find_sandbox()
    except NoSandbox as why:
        pytest.skip(f"there is no sandbox here: {why}")


@pytest.fixture
def outside():
    """A short path, for Unix sockets. It holds the workspace, and some notes of the user's."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "workspace").mkdir()
        (folder / "notes").mkdir()
        (folder / "notes/todo").write_text("mine")
        yield folder


@pytest.fixture
def run(sandbox, outside):
    def run(code, may_download=False, writable=()):
        """The last line that the Python code prints, or of its traceback."""
        argv = [
            sys.executable,
            "-I",
            "-S",
            "-c",
            f"import os, socket, shutil\n{code}\nprint('done')",
        ]
        policy = Policy([outside / "workspace", *writable], may_download)
        with sandbox(Program(argv, outside / "workspace", dict(os.environ)), policy) as process:
            return process.communicate()[0].decode().splitlines()[-1]

    return run


def state(folder):
    paths = [folder, *folder.rglob("*")]
    return {path: (path.lstat(), path.is_file() and path.read_text()) for path in paths}


CHANGES = [
    "shutil.rmtree('{}')",
    "open('{}/todo', 'a').write('x')",
    "open('{}/new', 'w')",
    "os.truncate('{}/todo', 0)",
    "os.rename('{}/todo', 'moved')",
    "os.link('{}/todo', 'linked'); open('linked', 'a').write('x')",
    "os.symlink(os.path.abspath('{}'), 'link'); open('link/todo', 'w')",
    "os.symlink(os.path.abspath('{}/todo'), 'link'); os.chmod('link', 0)",
    "os.chmod('{}', 0o777)",
    "os.chmod('todo', 0, dir_fd=os.open('{}', os.O_RDONLY))",
    "os.fchmod(os.open('{}/todo', os.O_RDONLY), 0)",
    "os.chmod('/dev/fd/%d' % os.open('{}/todo', os.O_RDONLY), 0)",
    "os.utime('{}/todo', (0, 0))",
    "os.chown('{}/todo', os.getuid(), os.getgid())",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_works_in_the_workspace_and_nowhere_else(run, outside, change):
    shutil.copytree(outside / "notes", outside / "workspace/notes")
    before = {path: (s.st_ctime_ns, text) for path, (s, text) in state(outside / "notes").items()}
    assert "Error" in run(change.format("../notes"))
    assert before == {p: (s.st_ctime_ns, text) for p, (s, text) in state(outside / "notes").items()}
    (outside / "workspace/link").unlink(missing_ok=True)
    assert run(change.format("notes")) == "done"


def test_a_writable_file_does_not_open_its_folder(run, outside):
    writable = [outside / "notes/todo"]
    assert run("open('../notes/todo', 'w')", writable=writable) == "done"
    assert "PermissionError" in run("open('../notes/other', 'w')", writable=writable)


ADDRESSES = {
    "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
    "tcp6": (socket.AF_INET6, socket.SOCK_STREAM, ("::1", 0)),
    "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
    "unix": (socket.AF_UNIX, socket.SOCK_STREAM, "{folder}/socket"),
    "unix datagram": (socket.AF_UNIX, socket.SOCK_DGRAM, "{folder}/socket"),
    "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, "\0{folder}"),
}


@pytest.fixture(params=ADDRESSES)
def service(request, outside):
    """A server of the user's."""
    family, kind, address = ADDRESSES[request.param]
    if family == socket.AF_UNIX:
        address = address.format(folder=outside)
    try:
        server = socket.socket(family, kind)
        server.bind(address)
    except OSError as error:
        pytest.skip(f"this system has no such sockets: {error}")
    with server:
        if kind == socket.SOCK_STREAM:
            server.listen()
        yield server


def ways_to_reach(server):
    client = f"socket.socket({int(server.family)}, {int(server.type)})"
    address = repr(server.getsockname())
    ways = [f"client = {client}; client.connect({address}); client.send(b'x')"]
    if server.type == socket.SOCK_DGRAM:
        ways += [f"{client}.sendto(b'x', {address})", f"{client}.sendmsg([b'x'], [], 0, {address})"]
    return ways


def was_reached(server):
    return bool(select.select([server], [], [], 0)[0])


def test_a_service_of_the_users_is_out_of_reach_except_for_the_setup(run, service):
    for way in ways_to_reach(service):
        assert "Error" in run(way)
    assert not was_reached(service)
    assert run(ways_to_reach(service)[0], may_download=True) == "done"
    assert was_reached(service)


@pytest.mark.parametrize("service", ["unix"], indirect=True)
def test_a_socket_is_reached_only_if_it_is_named_writable(run, service, outside):
    (outside / "workspace/link").symlink_to(outside / "socket")
    assert "Error" in run("socket.socket(socket.AF_UNIX).connect('link')")
    assert run(ways_to_reach(service)[0], writable=[outside / "socket"]) == "done"


def test_a_server_that_the_tests_start_answers(run, service, outside):
    address = service.getsockname()
    own = (address[0], 0) if isinstance(address, tuple) else "own"
    if isinstance(address, bytes):
        own = address + b"own"
    code = f"""
make = lambda: socket.socket({int(service.family)}, {int(service.type)})
server = make(); server.bind({own!r})
if server.type == socket.SOCK_STREAM: server.listen()
if not os.fork():
    client = make(); client.connect(server.getsockname()); client.send(b'x'); os._exit(0)
assert os.wait()[1] == 0
assert (server.accept()[0] if server.type == socket.SOCK_STREAM else server).recv(1) == b'x'"""
    assert run(code) == "done"


@on_linux
@pytest.mark.parametrize("service", ["tcp", "tcp6"], indirect=True)
def test_both_ways_of_finding_a_server_agree(service):
    port, inode = service.getsockname()[1], os.fstat(service.fileno()).st_ino
    assert inode in sockets.servers_at("tcp", port) == set(sockets._listed_in_proc("tcp", port))


def test_what_tests_commonly_use_works(run):
    code = """
import multiprocessing, pty, subprocess
multiprocessing.Lock(); pty.openpty(); open(os.devnull, 'w').write('x')
subprocess.run('echo >/dev/stderr; touch a; cp -p a b; ln -s /etc l; touch -h l', shell=True, check=True)
one, other = socket.socketpair(); socket.send_fds(one, [b'x'], [1])"""
    assert run(code) == "done"


@on_linux
def test_root_loses_its_powers_over_the_system(run):
    code = (
        "assert int(open('/proc/self/status').read().split('CapEff:')[1].split()[0], 16) < 1 << 11"
    )
    assert run(code) == "done"


def test_the_probe_rejects_a_sandbox_that_does_not_hold(sandbox):
    with pytest.raises(NoSandbox, match="allows a change outside"):
        probe(lambda program, policy: program.start())
    with pytest.raises(NoSandbox, match="allows a server"):
        probe(lambda program, policy: sandbox(program, Policy(policy.writable, may_download=True)))


@on_linux
@pytest.mark.skipif(os.getuid() != 0, reason="the other tests already run without root")
def test_the_probe_holds_for_a_user_who_is_not_root(sandbox):
    python = "/usr/bin/python3"  # Ours may lie in root's home.
    if not (os.path.exists(python) and os.stat(python).st_mode & stat.S_IXOTH):
        pytest.skip(f"{python} is not installed")
    code = f"""
import ctypes, os, sys
from git_trim_local.sandbox.probe import find_sandbox
find_sandbox()  # Imports all that it needs.
os.setgid({NOBODY}); os.setuid({NOBODY})
ctypes.CDLL(None).prctl(4, 1, 0, 0, 0)  # Dumpable, as a process that this user had started is.
sys.executable = {python!r}
find_sandbox()"""
    subprocess.run([sys.executable, "-c", code], check=True, env={**os.environ, "TMPDIR": "/tmp"})


@on_linux
def test_the_probe_holds_where_proc_is_of_an_outer_namespace(sandbox):
    """As in Claude Code's sandbox."""
    nested = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    if not shutil.which("unshare") or subprocess.run([*nested, "true"]).returncode:
        pytest.skip("this system gives no user namespace")
    code = "from git_trim_local.sandbox.probe import find_sandbox; find_sandbox()"
    subprocess.run([*nested, sys.executable, "-c", code], check=True)


def test_the_profile_for_macos_closes_the_ports_that_are_in_use():
    table = (
        "tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN\n"
        "tcp46      0      0  *.6379                 *.*                    LISTEN\n"
        "tcp4       0      0  127.0.0.1.50000        127.0.0.1.5432         ESTABLISHED\n"
    )
    ports = macos.ports_in_use(table)
    assert ports == [5432, 6379]
    assert macos.profile(Policy([Path("/w")]), ports).endswith('(remote ip "localhost:6379"))')
    assert "network" not in macos.profile(Policy([Path("/w")], may_download=True), ports)
