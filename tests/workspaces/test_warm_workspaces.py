"""What earlier calls left, and the shell's other variables, never change a result."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from environments.driver import Driver
from git_trim import Command
from support import BROKEN, CHECK

NAMES = ["a", "b", "deep/c", "deep/er/d"]
MISCHIEF = ["true"] * 6 + ["echo x >>a", "rm -f b", "touch b stray", "rm -rf deep", "touch ../left"]


def calls(repo, tmp_path):
    """Each is a new call with the same cache."""
    cache = tmp_path / "cache"
    cache.mkdir()
    for number in range(100):
        driver = Driver(repo, tmp_path / f"call-{number}", "local")
        driver.context = replace(driver.context, cache=cache)
        yield driver


@pytest.mark.parametrize("seed", range(2))
def test_each_call_sees_only_its_own_candidates_and_ignored_files(repo, tmp_path, seed):
    repo.write({f"many/{number % 7}/{number}": "" for number in range(3000)})
    repo.start({".gitignore": "b\n"})
    rng, each_call = random.Random(seed), calls(repo, tmp_path)
    for call in range(6):
        ignored = {"b": f"ignored {call}"} if rng.random() < 0.5 else {}
        (repo.path / "b").unlink(missing_ok=True)
        repo.write(ignored)
        with next(each_call) as driver:
            for turn in range(6):
                files = {name: f"{call}{turn}" for name in NAMES if rng.random() < 0.7}
                is_fresh = rng.random() < 0.5
                driver.worker.load(driver.tree(files), is_fresh)
                folder = Path(driver.worker.run(Command("true", 60)).directory)
                found = {
                    name: (folder / name).read_text()
                    for name in [*NAMES, "stray", "../left"]
                    if (folder / name).exists()
                }
                if is_fresh or not turn:
                    assert found == ignored | files
                assert found.items() >= files.items()
                driver.worker.run(Command(rng.choice(MISCHIEF), 60))


def test_a_file_that_an_earlier_call_removed_is_not_taken_for_a_commands_doing(repo, tmp_path):
    repo.write({f"many/{number % 7}/{number}": "" for number in range(3000)})
    repo.start({})
    each_call = calls(repo, tmp_path)
    with next(each_call) as driver:
        driver.run("true", {"repro.py": "print(1)"})
        driver.run("true", fresh=True)
    with next(each_call) as driver:
        outcome = driver.run("git ls-files '*.py'", is_baseline=True)
    assert (outcome.output, outcome.left_files) == ("", False)


def test_only_variables_that_a_test_could_read_change_the_identity(repo, tmp_path, monkeypatch):
    repo.start({"calc.py": BROKEN + "# Reads FEATURE_X.\n", "check.py": CHECK})
    each_call = calls(repo, tmp_path)

    def identity(**variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            with next(each_call) as driver:
                return driver.environment.identity()

    first = identity()
    assert identity(PAGER="most", NEW_TO_THE_SHELL="1") == first
    others = [identity(FEATURE_X="1"), identity(FEATURE_X="2"), identity(PYTHONOPTIMIZE="1")]
    assert len({first, *others}) == 4
    assert identity(FEATURE_X="1", PAGER="less") == others[0]
