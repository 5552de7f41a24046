import os
import sys
from pathlib import Path

import pytest

from git_trim.hooks import GIT_HOOKS
from git_trim.hooks.rival import rival_warning
from git_trim.hooks.scripts import hook_script

SHELL_HOOK = (
    '#!/usr/bin/env bash\nset -eu\n{ echo "$(basename "$0") $1"; cat; } >seen\nexit $STATUS\n'
)
PYTHON_HOOK = f"""#!{sys.executable}
import os, sys
open("seen", "w").write(f"pre-push {{sys.argv[1]}}\\n" + sys.stdin.read())
sys.exit(int(os.environ["STATUS"]))
"""


def put(path, text, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def contents(folder):
    return {p.name: (p.is_symlink(), p.lstat().st_mode, p.read_bytes()) for p in folder.iterdir()}


@pytest.mark.parametrize("hook", GIT_HOOKS)
def test_a_new_hook_is_the_shipped_one_and_goes_again(project, hook):
    path = project.path / ".git/hooks" / hook
    for _ in range(2):
        assert project.cli("install", hook).returncode == 0
    shipped = Path(__file__).parents[2] / "hooks/git" / hook
    assert path.read_bytes() == shipped.read_bytes() == hook_script(hook)
    assert os.access(path, os.X_OK) and os.access(shipped, os.X_OK)
    assert "Removed" in project.cli("uninstall", hook).stdout
    assert not path.exists()
    assert "is not in" in project.cli("uninstall", hook).stdout


@pytest.mark.parametrize("kind", ["shell", "python", "link"])
def test_an_existing_hook_keeps_its_input_and_its_say(project, kind):
    hooks = project.path / ".git/hooks"
    if kind == "link":
        put(project.path / ".git/shared", PYTHON_HOOK)
        (hooks / "pre-push").symlink_to("../shared")
    else:
        put(hooks / "pre-push", SHELL_HOOK if kind == "shell" else PYTHON_HOOK)
    before = contents(hooks)
    for _ in range(2):
        project.cli("install", "pre-push")
    head = project.git("rev-parse", "HEAD")
    assert project.run("git", "push", "origin", "agent", env={"STATUS": "1"}).returncode
    project.git("push", "origin", "agent", env={"STATUS": "0"})
    line = f"refs/heads/agent {head} refs/heads/agent {'0' * 40}"
    assert (project.path / "seen").read_text() == f"pre-push origin\n{line}\n"
    project.git("push", "origin", "agent", env={"STATUS": "0"})
    assert (project.path / "seen").read_text() == "pre-push origin\n"
    project.cli("uninstall", "pre-push")
    assert contents(hooks) == before


def test_a_disabled_hook_stays_disabled(project):
    put(project.path / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", 0o644)
    before = contents(project.path / ".git/hooks")
    project.cli("install", "pre-commit")
    project.commit({})
    project.cli("uninstall", "pre-commit")
    assert contents(project.path / ".git/hooks") == before


def test_the_hooks_path_is_respected_from_a_subdirectory(project):
    project.git("config", "core.hooksPath", "my hooks")
    project.write({"sub/file": ""})
    project.cli("install", "pre-commit", cwd="sub")
    assert (project.path / "my hooks/pre-commit").read_bytes() == hook_script("pre-commit")


def test_huskys_hook_is_the_users_file(project):
    project.git("config", "core.hooksPath", ".husky/_")
    project.write({".husky/_/pre-commit": "generated", ".husky/pre-commit": "npm test\n"})
    project.cli("install", "pre-commit")
    assert (project.path / ".husky/pre-commit").read_text().endswith("<<<\nnpm test\n")
    assert (project.path / ".husky/_/pre-commit").read_text() == "generated"


def test_hooks_that_are_turned_off_are_refused(project):
    project.git("config", "core.hooksPath", os.devnull)
    done = project.cli("install", "pre-push")
    assert (done.returncode, "turned off" in done.stderr) == (2, True)


@pytest.mark.parametrize("beside_ours", [False, True])
def test_a_rival_on_path_is_named(project, tmp_path, monkeypatch, beside_ours):
    assert rival_warning() is None
    put(tmp_path / "bin/git-trim", "#!/bin/sh\necho another tool\n")
    if beside_ours:
        (tmp_path / "bin/git-trim-slop").symlink_to(Path(sys.executable).with_name("git-trim-slop"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    assert (
        str(tmp_path / "bin/git-trim")
        in project.run("git", "trim-slop", "install", "pre-push").stderr
    )


def test_a_version_managers_shims_are_no_rival(tmp_path, monkeypatch):
    for name in ("git-trim", "git-trim-slop"):
        put(tmp_path / name, f'#!/bin/sh\nexec asdf exec "{name}" "$@"\n')
    monkeypatch.setenv("PATH", str(tmp_path))
    assert rival_warning() is None
