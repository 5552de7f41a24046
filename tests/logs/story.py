"""A short session: a reproduction, an attempt that fails, the fix, and the clean-up."""

import json

from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from logs.formats import Replace, Shell, Write, claude_code
from support import BROKEN, CHECK

TRACEBACK = "Traceback (most recent call last):\nAssertionError\n"
UNIT_TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
BASE = {"calc.py": BROKEN, "tests/test_calc.py": UNIT_TEST}
TIP = "def add(a, b):\n    a, b = int(a), int(b)\n    return a + b\n"
CALLS = [
    Write("repro.py", CHECK),
    Shell("python repro.py", 1, TRACEBACK),
    Replace("calc.py", "def sum(a, b):\n", "def sum(a, b):\n    return a + b\n", ok=False),
    Replace("calc.py", "def add(a, b):\n", "def add(a, b):\n    a, b = int(a), int(b)\n"),
    Shell("python repro.py", 1, TRACEBACK),
    Replace("calc.py", "    return a - b\n", "    return a + b\n"),
    Shell("python repro.py"),
    Shell("python -m pytest -q tests 2>&1 | tail -3", 0, "1 passed in 0.01s\n"),
    Shell("rm repro.py"),
]


def tell(repo):
    repo.start(BASE)
    repo.commit({"calc.py": TIP}, "Fix add")


def save(repo, text, name="session.log"):
    path = repo.path.parent / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def trajectory_of(repo, log, revisions=None, source=Source.COMMITS):
    """`log` is a path, or calls to be logged by Claude Code."""
    path = save(repo, claude_code(log)) if isinstance(log, list) else log
    with open_branch(Repository(repo.path), revisions, source, path) as subject:
        return subject.trajectory


def show(repo, *arguments, **options):
    done = repo.cli("show", "--json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
