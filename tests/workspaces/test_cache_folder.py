"""Where the cache lies, and what may be deleted there."""

import os
import stat
import tempfile

import pytest

from git_trim import TrimError
from git_trim.folders import cache_for, cache_home, temporary_folder
from support import FIXED


def test_clean_empties_the_cache_and_old_repositories_are_evicted(sloppy, tmp_path):
    for number in range(20):
        repositories = cache_for(tmp_path / f"old{number}").parent
    (repositories / "0123456789abcdef/observations").mkdir(parents=True)  # From release 0.1.0.
    sloppy.trim()
    assert len(list(repositories.iterdir())) == 8
    assert sloppy.cli("clean").returncode == 0
    assert len(list(repositories.iterdir())) == 7
    assert sloppy.git("for-each-ref", "refs/trim") == ""
    assert sloppy.cli("clean", "--all").returncode == 0
    assert not list(repositories.iterdir())


def test_folders_that_are_not_ours_are_never_deleted(sloppy, tmp_path, monkeypatch):
    names = [f"repositories/project{number}" for number in range(12)]
    names += ["repositories/0123456789abcdef", "calls/monday", "supplied/swebench"]
    files = [tmp_path / "work" / name / "thesis.txt" for name in names]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    monkeypatch.setenv("GIT_TRIM_CACHE", str(tmp_path / "work"))
    sloppy.trim()
    assert sloppy.cli("clean", "--all").returncode == 0
    assert sorted(path for path in (tmp_path / "work").rglob("*") if path.is_file()) == sorted(
        files
    )


@pytest.fixture
def temporary_home(sealed, tmp_path, monkeypatch):
    (sealed / ".cache").write_text("A file is in the way, even for root.")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"git-trim-{os.getuid()}"


def test_a_private_temporary_folder_stands_in_for_a_read_only_home(sloppy, temporary_home):
    assert sloppy.show(sloppy.trim()["commit"], "calc.py") == FIXED
    assert stat.S_IMODE(temporary_home.stat().st_mode) == 0o700
    with temporary_folder() as folder:
        assert folder.is_relative_to(temporary_home)


def test_a_link_in_the_place_of_that_folder_is_not_followed(temporary_home, tmp_path):
    temporary_home.symlink_to(tmp_path)
    with pytest.raises(TrimError, match="GIT_TRIM_CACHE"):
        cache_home()
