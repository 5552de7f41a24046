import shutil
from pathlib import Path

import pytest

from support import BROKEN, CHECK, TEST, Repo


@pytest.fixture
def project(repo, tmp_path):
    """Branch `agent`, fresh from a `main` that has a saved test and is on `project.remote`."""
    repo.start({"calc.py": BROKEN, "check.py": CHECK, ".git-trim.toml": f'test = ["{TEST}"]\n'})
    repo.remote = Repo.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", repo.remote.path)
    repo.git("push", "-q", "origin", "main")
    return repo


@pytest.fixture
def bare_path():
    """The PATH that a graphical client has."""
    return {"PATH": f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"}


@pytest.fixture
def run_fix():
    """Run the command that a hook printed."""

    def run_fix(repo, stopped):
        command = (stopped.stdout + stopped.stderr).split("To remove it:\n")[1].splitlines()[0]
        done = repo.run("sh", "-c", command)
        assert done.returncode == 0, done.stderr
        return command.strip()

    return run_fix
