"""--worktree and --staged."""

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, TEST

TAIL = "\n\ndef one():\n    return 1\n"


@pytest.fixture
def project(repo):
    repo.start({"calc.py": BROKEN + TAIL, "check.py": CHECK})
    return repo


def read(repo, name="calc.py"):
    return (repo.path / name).read_bytes().decode()


def test_the_working_tree_is_trimmed_and_restored_byte_for_byte(project):
    project.git("config", "core.autocrlf", "true")
    mixed = SLOPPY.replace("\n", "\r\n") + TAIL
    project.write({"calc.py": mixed, "repro.py": "print('mine')\n"})
    (project.path / "calc.py").chmod(0o600)
    before = project.state()
    document = project.trim("--worktree")
    assert project.state() == before
    assert project.show(document["head"], "calc.py") == SLOPPY + TAIL
    project.trim("--worktree", "--aggressive", "--apply")
    assert read(project) == (FIXED + TAIL).replace("\n", "\r\n")
    assert (project.path / "calc.py").stat().st_mode & 0o777 == 0o600
    assert read(project, "repro.py") == "print('mine')\n"
    assert project.cli("undo").returncode == 0
    assert project.state() == before


def test_the_users_untracked_file_reaches_the_tests_and_nothing_else(project, tmp_path):
    project.write({"calc.py": SLOPPY + TAIL, "credentials.yaml": "word: opensesame\n"})
    call = "--worktree", "--test", f"test -s credentials.yaml && {TEST}"
    for flags in (
        ["--format", "html"],
        ["--json", "--output", tmp_path / "patch"],
        ["--branch", "tidy"],
        ["--apply"],
    ):
        done = project.cli(*call, *flags)
        assert (done.returncode, "opensesame" in done.stdout) == (0, False), done.stderr
    assert "1 untracked file" in done.stdout
    assert "credentials" not in (tmp_path / "patch").read_text()
    assert "opensesame" not in project.git("cat-file", "--batch-all-objects", "--batch")
    assert (read(project), project.show("tidy", "calc.py")) == (FIXED + TAIL, FIXED + TAIL)
    assert read(project, "credentials.yaml") == "word: opensesame\n"


def test_an_untracked_file_that_a_checkpoint_claims_is_the_agents(project):
    project.write({"repro_mine.py": "print('mine')\n"})
    project.cli("checkpoint")
    project.write({"calc.py": SLOPPY + TAIL, "tmp/repro.py": "print(1)\n"})
    project.cli("checkpoint")
    before = project.state()
    project.trim("--worktree", "--apply")
    assert (project.path / "repro_mine.py").exists()
    assert not (project.path / "tmp").exists()
    project.cli("undo")
    assert project.state() == before


def test_the_index_is_trimmed_and_unstaged_work_stays(project):
    project.write({"calc.py": SLOPPY + TAIL, "repro.py": "print(1)\n", "try.py": "print(1)\n"})
    project.git("add", ".")
    project.write({"calc.py": SLOPPY + TAIL + "# unstaged\n", "try.py": "print('mine')\n"})
    before = project.state()
    project.trim("--staged", "--apply")
    assert project.show("", "calc.py") == FIXED + TAIL
    assert read(project) == FIXED + TAIL + "# unstaged\n"
    assert project.git("status", "--porcelain") == "MM calc.py\n?? try.py"
    project.cli("undo")
    assert project.state() == before


def test_an_edit_made_during_the_search_or_after_it_is_not_lost(project, tmp_path):
    project.write({"calc.py": SLOPPY + TAIL})
    (tmp_path / "link").symlink_to(project.path)
    meddles = f"echo '# new' >>{tmp_path}/link/calc.py; {TEST}"
    document = project.trim("--worktree", "--apply", "--no-sandbox", test=meddles, status=2)
    assert "changed" in document["error"]["cause"]
    assert read(project).endswith("# new\n")
    project.trim("--worktree", "--apply")
    project.write({"calc.py": "later\n"})
    assert project.cli("undo").returncode == 2
    assert read(project) == "later\n"
