import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from git_trim.trajectory.checkpoints import recorder as recorder_module
from git_trim.trajectory.checkpoints.recorder import Recorder
from git_trim.trajectory.checkpoints.storage import Checkpoint, read_checkpoints
from support import FIXED, SLOPPY, TEST, Repo

CURRENT = "refs/trim/checkpoints/main/current"


def recorded(repo):
    recorder = Recorder(repo.path)
    return read_checkpoints(recorder.git, recorder.current, recorder.previous)


def files_in(repo, ref=CURRENT):
    return set(repo.git("ls-tree", "-r", "-z", "--name-only", ref).split("\0")[:-1])


def test_it_records_the_tree_and_touches_nothing(work, checkpoint):
    work.write({"calc.py": SLOPPY, "staged.py": "x\n", "__pycache__/a": "", "check.py": None})
    work.git("add", "staged.py")
    work.write({"new é\n.txt": b"\xff"})
    before = work.state(), (work.path / ".git/index").read_bytes()
    assert checkpoint(work, {}) == "Recorded checkpoint 1.\n"
    assert (work.state(), (work.path / ".git/index").read_bytes()) == before
    assert work.show(CURRENT, "calc.py") == SLOPPY
    assert files_in(work) == {".gitignore", "calc.py", "staged.py", "new é\n.txt"}
    assert "Nothing has changed" in checkpoint(work, {})


def test_it_runs_a_test_or_takes_its_status(work, checkpoint):
    assert "AssertionError" in checkpoint(work, {}, "--test", TEST)
    checkpoint(work, {"calc.py": FIXED}, "--test", "touch ran", "--status", "0")
    failed, passed = (one for one in recorded(work) if one.command)
    assert (failed.command, failed.passed, passed.passed) == (TEST, False, True)
    assert failed.failure
    assert "AssertionError" not in work.git("log", CURRENT)
    assert not (work.path / "ran").exists()


def test_it_works_before_the_first_commit_and_without_a_name(repo, checkpoint, sealed):
    (sealed / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n")
    checkpoint(repo, {"a.py": "1\n"})
    assert files_in(repo) == {"a.py"}


def test_it_works_in_a_conflict(work, checkpoint):
    work.commit({"calc.py": FIXED})
    work.git("checkout", "-q", "main")
    work.commit({"calc.py": SLOPPY})
    assert work.run("git", "merge", "agent").returncode
    checkpoint(work, {})
    assert "<<<<<<<" in work.show(CURRENT, "calc.py")
    assert work.git("ls-files", "--unmerged")


def test_a_file_and_a_folder_may_change_places(work, checkpoint):
    work.commit({"folder/a": "1\n"})
    work.write({"folder/a": None, "calc.py": None})
    (work.path / "folder").rmdir()
    checkpoint(work, {"folder": "2\n", "calc.py/b": "3\n"})
    assert files_in(work) == {".gitignore", "check.py", "folder", "calc.py/b"}


def test_a_file_that_has_become_ignored_stays_out(work, checkpoint):
    work.commit({".env": "A=\n"})
    work.git("rm", "-q", "--cached", ".env")
    checkpoint(work, {".gitignore": ".env\n", ".env": "A=secret\n"})
    assert ".env" not in files_in(work)


@pytest.mark.parametrize("option", ["--ref-format=reftable", "--object-format=sha256"])
def test_other_repository_formats_are_recorded(tmp_path, checkpoint, option):
    repo = Repo(tmp_path)
    if repo.run("git", "init", option).returncode:
        pytest.skip(f"this git has no {option}")
    checkpoint(repo, {"a": ""})
    repo.commit({})
    checkpoint(repo, {"b": ""})
    assert [one.dirty for one in recorded(repo)] == [["a"], ["b"]]


def test_a_sparse_checkout_is_recorded_whole(work, checkpoint):
    work.commit({"in/a": "1\n", "out/b": "2\n"})
    work.git("sparse-checkout", "set", "--sparse-index", "in")
    checkpoint(work, {"in/a": "3\n", "new/c": "4\n"})
    assert files_in(work) >= {"in/a", "out/b", "new/c"}


def test_data_dependencies_and_other_repositories_stay_out(work, checkpoint):
    Repo.create(work.path / "nested")
    crowd = {f"node_modules/{n}.js": "" for n in range(1001)}
    checkpoint(work, {"data.bin": b"x" * (5 << 20), "small.py": "", **crowd})
    assert files_in(work) == {".gitignore", "calc.py", "check.py", "small.py"}


def test_the_oldest_checkpoints_go(work, monkeypatch):
    monkeypatch.setattr(recorder_module, "GENERATION_SIZE", 3)
    for number in range(11):
        work.write({"n": str(number)})
        Recorder(work.path).record(Checkpoint())
    assert [one.number for one in recorded(work)] == [7, 8, 9, 10, 11]
    assert len(work.git("for-each-ref", "refs/trim").splitlines()) == 2


def test_each_worktree_has_its_own_until_it_is_removed(work, checkpoint, tmp_path):
    work.git("worktree", "add", "-q", tmp_path / "linked")
    checkpoint(Repo(tmp_path / "linked"), {"there": ""})
    assert recorded(work) == []
    work.git("worktree", "remove", "--force", tmp_path / "linked")
    checkpoint(work, {"here": ""})
    assert work.git("for-each-ref", "--format=%(refname)", "refs/trim") == CURRENT
    checkpoint(work, {}, "--forget")
    assert work.git("for-each-ref", "refs/trim") == ""


def start(work, title):
    command = ["git-trim", "checkpoint", "-m", title]
    return subprocess.Popen(command, cwd=work.path, stdout=subprocess.PIPE, start_new_session=True)


def test_concurrent_recorders_all_record(work):
    titles = [str(number) for number in range(8)]
    for process in [start(work, title) for title in titles]:
        process.communicate()
        assert process.returncode == 0
    assert sorted(one.title for one in recorded(work)) == titles
    assert [one.number for one in recorded(work)] == list(range(1, 9))


def test_a_kill_at_any_moment_loses_nothing(work):
    began = time.monotonic()
    start(work, "timed").communicate()
    duration, chance = time.monotonic() - began, random.Random(5)
    finished, killed = {"timed"}, 0
    for number in range(40):
        work.write({"calc.py": f"x = {number}\n", f"new{number}": "y\n"})
        before = work.state()
        process = start(work, str(number))
        time.sleep(duration * chance.uniform(0.3, 1.1))
        if process.poll() is None:  # Alone, it leaves a git running; as a group, a git's locks.
            chance.choice((os.kill, os.killpg))(process.pid, signal.SIGKILL)
        process.communicate()
        assert process.returncode in (0, -signal.SIGKILL)
        killed += process.returncode != 0
        finished |= set() if process.returncode else {str(number)}
        assert work.state() == before
    assert killed
    assert work.cli("checkpoint", "-m", "last").returncode == 0
    assert {one.title for one in recorded(work)} >= finished | {"last"}
    work.git("fsck", "--no-dangling")
    work.commit({}, "The user's git still works")


def test_a_dead_recorders_ref_lock_is_cleared(work, checkpoint):
    checkpoint(work, {"a": ""})
    (work.path / f".git/{CURRENT}.lock").touch()
    assert checkpoint(work, {"b": ""}) == "Recorded checkpoint 2.\n"


def test_recording_imports_nothing_heavy(work):
    done = work.run(sys.executable, "-X", "importtime", "-m", "git_trim", "checkpoint", "-m", "x")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "git_trim.trajectory.checkpoints.recorder" in loaded
    assert not loaded & {"click", "pygit2", "pluggy", "dataclasses"}


@pytest.mark.parametrize(
    "args",
    ["--bogus", "--status 1", "--test x --status y", "--start --forget", "stray", "--with-scripts"],
)
def test_bad_usage_is_refused(work, args):
    done = work.cli("checkpoint", *args.split())
    assert (done.returncode, recorded(work)) == (2, [])
    assert "git trim checkpoint -h" in done.stderr


def test_help_and_no_repository(work, tmp_path):
    assert "--with-scripts" in work.cli("checkpoint", "-h").stdout
    done = Repo(tmp_path).cli("checkpoint")
    assert (done.returncode, "no working tree" in done.stderr) == (2, True)


def test_a_checkpoint_of_the_first_release_opens_whole_and_is_continued(work, checkpoint):
    stored = {
        "number": 7,
        "time": 2**32,
        "generation_began": 2**32,
        "head": work.git("rev-parse", "HEAD"),
        "session": "s",
        "event": "test",
        "by": "agent",
        "first": False,
        "title": "Try",
        "dirty": ["calc.py"],
        "left_out": ["data/"],
        "command": "pytest",
        "passed": False,
        "failure": "9f2c",
    }
    message = f"Checkpoint 7\n\n{json.dumps({'version': 1, **stored})}"
    commit = work.git("commit-tree", "-m", message, "HEAD^{tree}")
    work.git("update-ref", "refs/trim/checkpoints/main/current", commit)
    checkpoint(work, {"new.py": ""})
    recorder = Recorder(work.path)
    old, new = read_checkpoints(recorder.git, recorder.current)
    assert ({name: getattr(old, name) for name in stored}, new.number) == (stored, 8)
