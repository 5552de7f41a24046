"""`git trim uninstall`."""

from __future__ import annotations

from contextlib import suppress

import click

from git_trim.cli.install import check_scope, hook_argument, user_option
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hooks.agents import AGENTS
from git_trim.hooks.agents.installing import has_hooks, hooks_file, remove_hooks
from git_trim.hooks.scripts import hook_path, remove_from_hook


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@hook_argument
@user_option
def command(hook: str, user: bool) -> None:
    """Remove what `git trim install` added, and leave the rest of each file as it is."""
    check_scope(hook, user)
    if hook not in AGENTS:
        path = hook_path(Repository(), hook)
        removed = remove_from_hook(path)
    else:
        repository = None if user else Repository()
        path = hooks_file(AGENTS[hook], repository.root if repository else None)
        removed = remove_hooks(AGENTS[hook], path)
        if removed and repository:
            _remove_unused_post_commit(repository)
    click.echo(f"Removed git trim from {path}." if removed else f"git trim is not in {path}.")


def _remove_unused_post_commit(repository: Repository) -> None:
    if not any(has_hooks(hooks_file(agent, repository.root)) for agent in AGENTS.values()):
        with suppress(TrimError):  # Git's hooks are turned off.
            remove_from_hook(hook_path(repository, "post-commit"))
