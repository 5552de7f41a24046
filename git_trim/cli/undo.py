"""git trim undo"""

import click

from git_trim.cli.options import HELP
from git_trim.deliver.undo import undo
from git_trim.deliver.writer import signals_held
from git_trim.folders import temporary_folder
from git_trim.git.repository import Repository
from git_trim.git.store import Store
from git_trim.report.wording import visible


@click.command(context_settings=HELP)
@click.argument("branch", required=False)
def command(branch: str | None) -> None:
    """Take back the last --apply on BRANCH, by default the current one. Repeat to go further."""
    repository = Repository()
    ref = f"refs/heads/{branch}" if branch else repository.branch
    with temporary_folder() as folder, signals_held():
        print(visible(undo(Store(repository, folder), ref)))
