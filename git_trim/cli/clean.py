"""git trim clean"""

import click

from git_trim.cli.options import HELP
from git_trim.deliver.commits import PROPOSALS
from git_trim.errors import TrimError
from git_trim.folders import cache_for, our_folders, remove_unless_in_use
from git_trim.git.repository import Repository


@click.command(context_settings=HELP)
@click.option("--all", "everything", is_flag=True, help="Empty every repository's cache.")
def command(everything: bool) -> None:
    """Delete workspaces, cached results and proposals. Undo records and checkpoints stay."""
    if everything:
        folders = our_folders()
    else:
        repository = Repository()
        git, folders = repository.git, [cache_for(repository.root)]
        git.delete_refs(git.text("for-each-ref", "--format=%(refname)", PROPOSALS).split())
    busy = [folder for folder in folders if not remove_unless_in_use(folder)]
    if busy:
        raise TrimError(f"{busy[0]} is in use by another git trim.", "Try again when it has ended.")
    print("Emptied the workspaces and the cache.")
