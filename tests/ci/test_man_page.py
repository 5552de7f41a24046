import re
import runpy
import shutil
import sys
import zipfile

import pytest

from ci.runners import PROJECT
from git_trim.cli import COMMANDS

PAGE = PROJECT / "docs/man/git-trim.1"


def test_the_page_is_up_to_date():
    render = runpy.run_path(PAGE.with_name("generate.py"))["render"]
    assert PAGE.read_text() == render(), "Run: python docs/man/generate.py"


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_every_flag_in_a_commands_help_is_in_its_section(repo, name):
    done = repo.cli(*name.split(), "-h")
    flags = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", done.stdout, re.MULTILINE))
    assert "--help" in flags
    title = f'S "git trim {name} ' if name else "H OPTIONS"
    [section] = [part for part in PAGE.read_text().split("\n.S") if part.startswith(title)]
    assert flags - {"--help"} <= set(re.findall(r"--[\w-]+", section.replace("\\-", "-")))


@pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")
def test_the_page_is_well_formed(repo):
    done = repo.run("mandoc", "-Tlint", "-Wwarning", PAGE)
    # It has no date on purpose, as that would be stale or differ from build to build.
    assert [line for line in done.stdout.splitlines() if "missing date" not in line] == []


@pytest.mark.skipif(not shutil.which("man"), reason="needs man")
def test_git_finds_the_wheels_page_beside_the_command(repo, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    assert repo.run(*build, cwd=PROJECT).returncode == 0
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "wheel")
    [prefix] = tmp_path.glob("wheel/*.data/data")
    (prefix / "bin").mkdir()
    monkeypatch.delenv("MANPATH", raising=False)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    done = repo.run("git", "trim", "--help")
    assert "cut the slop out of an AI-written branch" in done.stdout, done.stderr
