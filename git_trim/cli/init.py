"""git trim init"""

from __future__ import annotations

import click

from git_trim.cli.options import HELP
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.saving import save_setting
from git_trim.settings import find_settings, load_settings
from git_trim.testing.runners.projects import detect_test


@click.command(context_settings=HELP)
@click.option("--test", metavar="CMD", multiple=True, help="The command to save. Repeatable.")
def command(test: tuple[str, ...]) -> None:
    """Save the test command, given or detected, in the settings. Comments there are kept."""
    root = Repository().root
    saved = load_settings(root)
    if saved.test and not test:
        name = find_settings(root)[0].name
        print(f"{name} has the test command already: {'; '.join(saved.test)}")
        return
    tests = saved.overridden({"test": test or detect_test(root, portable=True)}, "the flags").test
    if not tests:
        raise TrimError(
            "No test command was detected.", "Give it, as in: git trim init --test 'pytest -q'"
        )
    path = save_setting(root, "test", list(tests))
    print(f"Saved in {path.name}: {'; '.join(tests)}")
