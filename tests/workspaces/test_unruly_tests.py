"""Tests that hang, fork, flood or wreck; signals; damaged caches; two calls at once."""

import json
import signal
import subprocess

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, TEST, is_running, pieces, wait_until

HANGS = """\
import os, signal, subprocess, time, calc
if {when}:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    children = [subprocess.Popen(["sleep", "600"], start_new_session=own) for own in {sessions}]
    with open({log!r}, "a") as log:
        print(os.getpid(), *(child.pid for child in children), file=log)
    time.sleep(600)
assert calc.add(2, 3) == 5
"""


def start(repo, *args):
    argv = ["git-trim", "--json", "--test", TEST, *args]
    return subprocess.Popen(argv, cwd=repo.path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def assert_all_ended(log):
    for pid in log.read_text().split():
        wait_until(lambda pid=pid: not is_running(pid), 10)


def test_a_candidate_that_hangs_is_ended_with_all_it_started(repo, tmp_path):
    log = tmp_path / "pids"
    sessions = [False, (tmp_path / "/proc").exists()]
    check = HANGS.format(when="calc.add(2, 3) != 5", log=str(log), sessions=sessions)
    repo.start({"calc.py": BROKEN, "check.py": check})
    repo.commit({"calc.py": SLOPPY})
    document = repo.trim("--aggressive", "--timeout", "3", "--jobs", "1", "--writable", tmp_path)
    assert repo.show(document["commit"], "calc.py") == FIXED
    assert pieces(document, verdict="needed", reason="timeout")
    assert_all_ended(log)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_gives_the_best_result_so_far(repo, tmp_path, number):
    log = tmp_path / "pids"
    when = "'abs' not in open('calc.py').read() and calc.add(2, 3) == 5"
    tail = "\n\ndef size(a):\n    return {}\n"
    check = HANGS.format(when=when, log=str(log), sessions=[False])
    repo.start({"calc.py": BROKEN + tail.format("a"), "check.py": check})
    repo.commit({"calc.py": SLOPPY + tail.format("abs(a)")})
    repo.write({"unsaved.txt": "mine"})
    before = repo.state()
    with start(repo, "--apply", "--aggressive", "--writable", tmp_path) as call:
        wait_until(lambda: log.exists() and log.read_text().endswith("\n"))
        call.send_signal(number)
        output = call.communicate(timeout=30)[0]
    assert_all_ended(log)
    assert repo.state() == before
    if number != signal.SIGKILL:
        document = json.loads(output)
        assert (call.returncode, document["status"]) == (130, "interrupted")
        assert repo.show(document["commit"], "calc.py") == FIXED + tail.format("abs(a)")
    assert repo.trim("--check", status=1)["status"] == "trimmed"


@pytest.mark.parametrize(
    "mischief",
    [
        "yes flood | head -c 100000000",
        "rm -rf ./* .git",
        'rm -rf "$PWD"',
        "echo 'def add(a, b): return 5' >calc.py; mkdir -p a/b; chmod 0 a/b a",
        "rm check.py; ln -s {root}/check.py check.py; git init -q nested",
        "(sleep 600 &)",
        "echo >check.py",
        "true",
    ],
)
@pytest.mark.parametrize("files", [0, 3000])
def test_what_a_test_does_to_its_workspace_does_not_reach_the_next_run(repo, mischief, files):
    repo.write({f"many/{number % 7}/{number}": "" for number in range(files)})
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit({"calc.py": SLOPPY})
    before = repo.state()
    mischief = mischief.format(root=repo.path)
    document = repo.trim(test=f"python check.py; status=$?; {mischief}; exit $status")
    assert repo.show(document["commit"], "calc.py") == FIXED
    assert pieces(document, verdict="needed")
    assert repo.state() == before


@pytest.mark.parametrize("damage", [b"", b"\xff garbage", b"[]"])
def test_a_damaged_cache_is_only_a_miss(sloppy, sealed, damage):
    expected = sloppy.trim()["pieces"]
    for file in (sealed / ".cache/git-trim").rglob("*"):
        if file.is_file():
            file.write_bytes(damage)
    assert sloppy.trim()["pieces"] == expected


def test_two_calls_at_once_do_not_collide(repo):
    repo.start({"calc.py": BROKEN, "check.py": f"import time\ntime.sleep(0.2)\n{CHECK}"})
    repo.commit({"calc.py": SLOPPY})
    for call in [start(repo, "--no-cache") for _ in range(3)]:
        with call:
            assert repo.show(json.load(call.stdout)["commit"], "calc.py") == FIXED


@pytest.mark.parametrize("files", [0, 3000])
def test_a_command_that_builds_stays_ahead_of_the_one_that_needs_it(repo, files):
    repo.write({f"many/{number % 7}/{number}": "" for number in range(files)})
    tail = "\n\ndef size(a):\n    return {}\n"
    base = {".gitignore": "__pycache__/\nbuilt.py\n", "calc.py": BROKEN + tail.format("a")}
    repo.start(base | {"check.py": CHECK.replace("calc", "built")})
    repo.commit({"calc.py": FIXED + tail.format("abs(a)")})
    build = "cmp -s calc.py built.py || { rm -rf __pycache__; cp calc.py built.py; }"
    for _ in range(2):  # In a warm workspace the build may have nothing to do.
        document = repo.trim("--no-cache", "--jobs", "1", "--test", TEST, test=build)
        assert [piece["verdict"] for piece in document["pieces"]] == ["needed", "untested"]
