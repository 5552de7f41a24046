"""The real pre-commit and prek. Each builds one environment, so each has one long test."""

import shutil
import sys
from pathlib import Path

import pytest

from support import FIXED, SLOPPY, Repo

PROJECT = Path(__file__).parents[2]
PACKAGED = ("git_trim", "plugins", "hooks", "docs")


@pytest.fixture
def hook_repository(tmp_path):
    """This project as it is on disk, committed."""
    source = Repo.create(tmp_path / "git-trim")
    for path in PROJECT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, source.path)
        elif path.name in PACKAGED:
            shutil.copytree(path, source.path / path.name, ignore=shutil.ignore_patterns("*.pyc"))
    source.commit({})
    return source


@pytest.fixture
def users_virtualenv(project, tmp_path, monkeypatch):
    """Active, and the only one that has the module `only_here`."""
    folder = tmp_path / "venv"
    project.run(sys.executable, "-m", "venv", "--without-pip", folder)
    (next(folder.glob("lib/*/site-packages")) / "only_here.py").touch()
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=":")
    monkeypatch.setenv("VIRTUAL_ENV", str(folder))
    return folder


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_both_hooks(project, hook_repository, users_virtualenv, run_fix, framework):
    config = f"""\
repos:
  - repo: {hook_repository.path}
    rev: {hook_repository.git("rev-parse", "HEAD")}
    hooks: [{{id: git-trim}}, {{id: git-trim-push}}]
"""
    check = f"""\
import os, only_here
assert os.environ["VIRTUAL_ENV"] == "{users_virtualenv}"
{project.show("HEAD", "check.py")}"""
    project.git("checkout", "-q", "main")
    project.commit({".pre-commit-config.yaml": config, "check.py": check, "README.md": "Adds.\n"})
    project.git("push", "-q", "origin", "main")
    project.git("checkout", "-qB", "agent")
    options = "--install-hooks", "-t", "pre-commit", "-t", "pre-push"
    installed = project.run(framework, "install", *options, timeout=900)
    assert installed.returncode == 0, installed.stdout + installed.stderr

    def stopped(*args):
        done = project.run("git", *args)
        assert done.returncode and "calc.py:2  debug" in done.stdout + done.stderr, done
        return done

    project.write({"calc.py": SLOPPY, "README.md": "Not staged.\n"})
    project.git("add", "calc.py")
    run_fix(project, stopped("commit", "-m", "Fix add"))
    project.git("commit", "-m", "Fix add")
    assert project.show("HEAD", "calc.py") == FIXED
    assert (project.path / "README.md").read_text() == "Not staged.\n"
    project.git("push", "origin", "agent")

    project.write({"calc.py": SLOPPY})
    stopped("commit", "-am", "wip")
    project.git("commit", "-am", "wip", "--no-verify")
    run_fix(project, stopped("push", "origin", "agent"))
    project.git("push", "origin", "agent")
    assert project.remote.show("agent", "calc.py") == FIXED
