import pytest

from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from support import BROKEN, CHECK


@pytest.fixture
def work(repo):
    """Branch `agent`, on which nothing is done yet."""
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    return repo


@pytest.fixture
def read():
    def read(repo, revisions=None, source=Source.COMMITS):
        with open_branch(Repository(repo.path), revisions, source) as subject:
            return subject.trajectory

    return read


@pytest.fixture
def checkpoint():
    def checkpoint(repo, files, *args):
        repo.write(files)
        done = repo.cli("checkpoint", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return checkpoint


@pytest.fixture
def writers():
    """The title of the step that wrote each added line of a file, by line from 1."""

    def writers(trajectory, path):
        added = trajectory.authorship[path].added
        return {line + 1: trajectory.steps[step].title for line, step in added.items()}

    return writers
