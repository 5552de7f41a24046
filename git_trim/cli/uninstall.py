"""`git trim uninstall`."""

from __future__ import annotations

from contextlib import suppress

import click

from git_trim.cli.install import check_scope, hook_argument, user_option
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hooks.agents import AGENTS, has_recorder, remove_recorder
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
    elif user:
        removed = remove_recorder(path := AGENTS[hook].path(None))
    else:
        repository = Repository()
        removed = remove_recorder(path := AGENTS[hook].path(repository.root))
        if removed and not any(has_recorder(one.path(repository.root)) for one in AGENTS.values()):
            with suppress(TrimError):  # Hooks are turned off.
                remove_from_hook(hook_path(repository, "post-commit"))
    click.echo(f"Removed git trim from {path}." if removed else f"git trim is not in {path}.")
