import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import Repo

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def sealed(tmp_path_factory, monkeypatch):
    """Cut each test off from the user's git settings, caches, logs and CI variables."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    prefixes = ("GIT_", "GITHUB_", "GITLAB_", "CI_", "XDG_", "PYTEST_", "PRE_COMMIT", "CLAUDE_")
    for name in list(os.environ):
        if name.startswith(prefixes) or name in ("CI", "CODEX_HOME", "PYTHONDONTWRITEBYTECODE"):
            monkeypatch.delenv(name)
    for name, folder in (("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")):
        monkeypatch.setenv(name, os.environ.get(name, str(Path.home() / folder)))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return home


@pytest.fixture
def repo(tmp_path):
    """An empty repository on `main`."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def sloppy(repo):
    """Branch `agent` repairs `add`, and leaves a debug print and a reproduction script."""
    repo.start_sloppy_branch()
    return repo


@pytest.fixture
def outside(repo, tmp_path):
    """A folder beside the repository, in which its sandboxed tests may write."""
    folder = tmp_path / "outside"
    folder.mkdir()
    repo.flags += ["--writable", folder]
    return folder
