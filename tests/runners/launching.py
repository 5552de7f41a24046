"""Running a real test command through `Launch`, as an environment does."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from git_trim import Command, Context, Coverage, Launch, Outcome
from git_trim.testing.printed import plain
from git_trim.testing.runners import Tally, read_tally

NODE_MODULES = os.environ.get("GIT_TRIM_NODE_MODULES")
NEW_PYTHON = os.environ.get("GIT_TRIM_NEW_PYTHON")
needs_node_runners = pytest.mark.skipif(not NODE_MODULES, reason="see .ci/install-runners")
needs_new_python = pytest.mark.skipif(not NEW_PYTHON, reason="see .ci/install-runners")


class Ran(NamedTuple):
    status: int
    output: str
    tally: Tally | None
    coverage: Coverage | None


def launch(repo, line, watch=(), coverage_report=None, **options):
    """Every line of the files in `watch` is watched."""
    tree = repo.path
    watched = {path: range(1, (tree / path).read_text().count("\n") + 1) for path in watch}
    command = Command(line, 600, watched=watched, **options)
    context = Context(
        tree, tree / ".git", "", "", "", Path(), Path(), None, 1, coverage_report=coverage_report
    )
    one = Launch(command, context, tree, tree.parent / "launch folder", os.environ)
    done = subprocess.run(
        Command(one.line, 600).argv,
        cwd=tree,
        env=one.variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print(one.line, done.stdout, sep="\n")
    status = done.returncode
    outcome = one.finish(Outcome(Outcome.answer_for(command, done.returncode), done.stdout, status))
    output = plain(outcome.output, str(tree))
    return Ran(done.returncode, output, read_tally(output, outcome.junit), outcome.coverage)


def reaching(repo, ran, path, text):
    """The tests that ran the first line with this text."""
    lines = (repo.path / path).read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1) if text in line)
    return set(ran.coverage.reached.get(path, {}).get(number, ()))
