"""Kills and full disks leave the branch, the index and the files whole: old or new."""

import os
import random
import signal
import subprocess
import time

import pytest

from support import FIXED, SLOPPY, Repo, wait_until

KILLS = int(os.environ.get("GIT_TRIM_KILLS", 25))
APPLY = ("git-trim", "--apply", "--test", "grep -q 'a + b' calc.py")


def contents(repo):
    """As `state`, but blind to the new commit's date."""
    _, index, files = repo.state()
    return repo.git("for-each-ref", "--format=%(refname) %(tree)", "refs/heads"), index, files


def is_quiet(repo):
    """A rewrite runs to its end in a process of its own."""
    listing = subprocess.run(["ps", "-eo", "args="], capture_output=True, text=True).stdout
    is_rewriting = any(word in listing for word in ("update-ref -m trim", "read-tree -m -u"))
    return not is_rewriting and not list(repo.path.glob(".git/**/*.lock"))


@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_a_signal_during_the_write_says_what_happened_and_how_to_undo_it(sloppy, name):
    send = f'[ "$1" != prepared ] || kill -s {name} "$(cat .git/victim)"'
    sloppy.write({".git/hooks/reference-transaction": f"#!/bin/sh\n{send}\n"})
    (sloppy.path / ".git/hooks/reference-transaction").chmod(0o755)
    start = 'echo $$ > .git/victim; exec "$@"'
    applied = sloppy.run("sh", "-c", start, "sh", *APPLY)
    assert (applied.returncode, (sloppy.path / "calc.py").read_text()) == (0, FIXED)
    assert "interrupt" in applied.stdout and "git trim undo" in applied.stdout
    undone = sloppy.run("sh", "-c", start, "sh", "git-trim", "undo")
    assert (undone.returncode, "agent is back at" in undone.stdout) == (0, True)


@pytest.mark.parametrize(
    "flags",
    ["--commits squash", "--commits keep", "--commits cleanup", "--worktree", "--staged"],
)
def test_seeded_kills_lose_nothing(sloppy, flags):
    sloppy.git("config", "rebase.updateRefs", "true")
    sloppy.git("checkout", "-qb", "outer")
    sloppy.commit({"outer.txt": "on top\n"})
    sloppy.git("checkout", "-q", "agent")
    sloppy.write({"unsaved.txt": "mine"})
    commands = [(*APPLY, "main", *flags.split()), ("git-trim", "undo")]
    states, seconds = [contents(sloppy)], []
    for command in commands * 2:
        started = time.monotonic()
        assert sloppy.run(*command).returncode == 0
        seconds.append(time.monotonic() - started)
        states.append(contents(sloppy))
    assert states[0] == states[2] != states[1]
    rng = random.Random(flags)
    for _ in range(KILLS // 5):
        which = states.index(contents(sloppy))
        with subprocess.Popen(
            commands[which], cwd=sloppy.path, start_new_session=True, stdout=subprocess.DEVNULL
        ) as call:
            # Most kills fall late, where the rewrite is.
            time.sleep(seconds[2 + which] * (1.05 - rng.random() ** 2))
            os.killpg(call.pid, signal.SIGKILL)
        wait_until(lambda: is_quiet(sloppy) and contents(sloppy) in states, 10)
        time.sleep(0.1)
    for _ in range(2):
        assert sloppy.run(*commands[states.index(contents(sloppy))]).returncode == 0
    sloppy.git("fsck", "--connectivity-only")


@pytest.fixture
def small_disk(tmp_path):
    place = tmp_path / "disk"
    place.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", place]).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield place
    subprocess.run(["umount", "-l", place], check=True)


@pytest.mark.parametrize("free", [0, 8192, 40_960, 200_000])
@pytest.mark.parametrize("holds", ["repository", "cache"])
def test_a_full_disk(small_disk, tmp_path, holds, free):
    repo = Repo.create((small_disk if holds == "repository" else tmp_path) / "repo")
    repo.start_sloppy_branch()
    variables = {"GIT_TRIM_CACHE": str(small_disk / "cache")} if holds == "cache" else {}
    room = os.statvfs(small_disk)
    (small_disk / "filler").write_bytes(bytes(room.f_bavail * room.f_frsize - free))
    done = repo.cli(*APPLY[1:], env=variables)
    assert done.returncode in (0, 2)
    assert (repo.path / "calc.py").read_text() == (SLOPPY if done.returncode else FIXED)
    assert repo.git("--no-optional-locks", "status", "--porcelain") == ""
    (small_disk / "filler").unlink()
    assert repo.cli(*APPLY[1:], env=variables).returncode == 0
    assert (repo.path / "calc.py").read_text() == FIXED


def test_a_kill_while_git_holds_the_index_leaves_no_lock(sloppy):
    # Git runs a clean filter while it refreshes the index.
    kill = 'test ! -e .git/index.lock || kill -s KILL -- "-$(cat .git/victim)"; cat'
    sloppy.git("config", "filter.kill.clean", kill)
    (sloppy.path / ".git/info").mkdir(exist_ok=True)
    (sloppy.path / ".git/info/attributes").write_text("calc.py filter=kill\n")
    os.utime(sloppy.path / "calc.py", (1, 1))
    command = ("sh", "-c", 'echo $$ > .git/victim; exec "$@"', "sh", *APPLY)
    killed = subprocess.run(command, cwd=sloppy.path, start_new_session=True)
    assert killed.returncode == -signal.SIGKILL
    wait_until(lambda: is_quiet(sloppy), 10)
    sloppy.git("config", "--unset", "filter.kill.clean")
    assert sloppy.run(*APPLY).returncode == 0
    assert (sloppy.path / "calc.py").read_text() == FIXED
