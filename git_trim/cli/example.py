"""git trim example"""

from __future__ import annotations

import os
import shlex
import sys
import tempfile
from pathlib import Path

import click

from git_trim.cli import trim
from git_trim.cli.options import HELP
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, Git

_STATS = '''\
"""Small statistics."""


def mean(values):
    return sum(values) / len(values)


def median(values):
    ordered = sorted(values)
    middle = len(ordered) // 2
    return ordered[middle]
'''
_TESTS = """\
from stats import mean, median

assert mean([1, 2, 3]) == 2
assert median([3, 1, 2]) == 2
"""
_RETURN = "    return ordered[middle]\n"
_SORT = "    ordered = sorted(values)\n"
#: Each step's message, and its edits as (file, text, replacement).
_STEPS = (
    ("Add statistics", [("stats.py", "", _STATS), ("tests/test_stats.py", "", _TESTS)]),
    (
        "Reproduce the wrong median",
        [
            ("repro.py", "", "from stats import median\n\nprint(median([1, 2, 3, 4]))\n"),
            ("tests/test_stats.py", "2]) == 2\n", "2]) == 2\nassert median([1, 2, 3, 4]) == 2.5\n"),
        ],
    ),
    ("Try floats", [("stats.py", _SORT, "    ordered = sorted(map(float, values))\n")]),
    (
        "checkpoint",
        [
            ("stats.py", '"""\n\n\n', '"""\n\nimport math\n\n\n'),
            (
                "stats.py",
                _RETURN,
                f"{_RETURN}\n\ndef _halfway(size):\n    return math.ceil(size / 2)\n",
            ),
        ],
    ),
    (
        "Average the two middle values of an even list",
        [
            (
                "stats.py",
                _RETURN,
                '    if len(ordered) % 2 == 0:\n        print("DEBUG even", ordered, middle)\n'
                f"        return mean(ordered[middle - 1 : middle + 1])\n{_RETURN}",
            )
        ],
    ),
    (
        "Reject an empty list in mean",
        [
            (
                "stats.py",
                "    return sum(",
                '    if not values:\n        raise ValueError("no values")\n    return sum(',
            )
        ],
    ),
)


@click.command(context_settings=HELP)
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def command(folder: Path | None) -> None:
    """Make a small repository with an agent's branch, in FOLDER or a temporary one, and trim it."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="git-trim-example-"))).absolute()
    if folder.exists() and any(folder.iterdir()):
        raise TrimError(f"{folder} is not empty.", "Name a new folder.")
    (folder / "tests").mkdir(parents=True)
    git = Git(folder).using(*NO_HOOKS)
    git.run("init", "--quiet", "--initial-branch=main", "--object-format=sha1")
    identity = {"user.name": "Example", "user.email": "example@example.invalid"}
    for key, value in {**identity, "commit.gpgsign": "false"}.items():
        git.run("config", key, value)
    test = f"{shlex.quote(sys.executable)} -m tests.test_stats"
    (folder / ".gitignore").write_text("__pycache__/\n")
    (folder / ".git-trim.toml").write_text(f'test = ["""{test}"""]\n')
    for number, (message, edits) in enumerate(_STEPS):
        for name, before, after in edits:
            file = folder / name
            file.write_text(file.read_text().replace(before, after, 1) if before else after)
        git.run("add", "--all")
        git.run("commit", "--quiet", "--message", message)
        if not number:
            git.run("switch", "--quiet", "--create", "agent")
    print(f"$ cd {shlex.quote(str(folder))}\n$ git trim main..HEAD", flush=True)
    os.chdir(folder)
    sys.argv[1:] = ["main..HEAD"]
    trim.command(sys.argv[1:], prog_name="git trim")
