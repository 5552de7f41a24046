"""Undo after a rename, from an old record, and where little can be written."""

import hashlib
import json
import shlex
import subprocess

import pytest

from support import FIXED, SLOPPY, TEST, notes


@pytest.mark.parametrize("flags", [(), ("--worktree", "main")])
def test_after_the_branch_was_renamed_twice(sloppy, flags):
    before = sloppy.state()[1:], sloppy.git("rev-parse", "HEAD")
    sloppy.trim("--apply", *flags)
    sloppy.git("branch", "-m", "second")
    sloppy.git("branch", "-m", "third")
    sloppy.git("branch", "agent", "main")
    assert sloppy.cli("undo").returncode == 0
    assert (sloppy.state()[1:], sloppy.git("rev-parse", "third")) == before
    assert "nothing to undo" in sloppy.cli("undo").stderr


def test_a_record_of_release_0_1_0(sloppy, hand_over, take_back):
    old = sloppy.git("rev-parse", "HEAD")
    new = sloppy.commit({"repro.py": None})
    sides = {
        "before": {"tip": old, "files": {}, "staged": {}},
        "after": {"tip": new, "files": {}, "staged": {}},
    }
    message = "git trim undo record\n\n" + json.dumps({"version": 1, **sides, "previous": None})
    record = sloppy.git("commit-tree", "-p", old, "-m", message, sloppy.git("mktree"))
    sloppy.git(
        "update-ref",
        f"refs/trim/undo/{hashlib.sha256(b'refs/heads/agent').hexdigest()[:16]}",
        record,
    )
    hand_over(sloppy, {"calc.py": FIXED}, apply=True)
    for expected in (new, old):
        take_back(sloppy)
        assert sloppy.git("rev-parse", "HEAD") == expected


@pytest.fixture
def confined(sloppy, sealed, tmp_path):
    """Run git trim as a coding agent's sandbox does: .git and the home folder are read-only."""
    (tmp_path / "temporary").mkdir()

    def confined(*args, read_only=(sloppy.path / ".git", sealed)):
        mounts = [shlex.join(("mount", "-o", "bind,ro", str(p), str(p))) for p in read_only]
        script = " && ".join([*mounts, 'exec "$@"'])
        env = {"TMPDIR": str(tmp_path / "temporary")}
        return sloppy.run("unshare", "-rm", "sh", "-c", script, "sh", *args, env=env)

    try:
        confined("true").check_returncode()
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("read-only mounts need Linux's user namespaces")
    return confined


def test_a_read_only_repository_still_gets_a_report_and_a_patch(sloppy, confined, tmp_path):
    call = "git-trim", "--json", "--test", TEST
    done = confined(*call, "--output", tmp_path / "patch")
    assert done.returncode == 0, done.stderr
    assert "not kept" in notes(json.loads(done.stdout), "not-kept")[0]
    assert "+    return a + b" in (tmp_path / "patch").read_text()
    for flags in (["--apply"], ["--branch", "tidy"]):
        assert "read-only" in confined(*call, *flags).stderr


@pytest.mark.parametrize("inside", [True, False])
def test_the_working_tree_is_trimmed_there_and_can_be_restored(sloppy, confined, inside):
    before = sloppy.state()
    done = confined("git-trim", "--test", TEST, "--worktree", "main", "--apply")
    assert done.returncode == 0, done.stderr
    assert (sloppy.path / "calc.py").read_text() == FIXED
    assert sloppy.git("status", "--porcelain") == " M calc.py\n D repro.py"
    undone = confined("git-trim", "undo") if inside else sloppy.cli("undo")
    assert (undone.returncode, sloppy.state()) == (0, before)


def test_files_that_a_sandbox_hides_behind_a_device_are_passed_over(sloppy, confined):
    sloppy.write({".bashrc": ""})
    hide = "for name in .bashrc .gitignore; do mount --bind /dev/null $name; done"
    done = confined("sh", "-c", f"{hide}; git-trim --worktree main --env dry-run --json")
    assert {piece["path"] for piece in json.loads(done.stdout)["pieces"]} == {"calc.py", "repro.py"}


def test_undo_needs_no_cache(sloppy, confined, sealed):
    sloppy.trim("--apply")
    assert confined("git-trim", "undo", read_only=[sealed]).returncode == 0
    assert (sloppy.path / "calc.py").read_text() == SLOPPY


def test_a_record_that_came_with_a_commit_is_not_read(sloppy):
    sloppy.commit({".git-trim-undo/1-abc.pack": "someone else's"})
    assert "is tracked" in sloppy.cli("undo").stderr
