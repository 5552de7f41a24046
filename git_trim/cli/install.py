"""`git trim install`."""

from __future__ import annotations

from pathlib import Path

import click

from git_trim.errors import TrimError
from git_trim.git.command import Git
from git_trim.git.repository import Repository
from git_trim.hooks import GIT_HOOKS
from git_trim.hooks.agents import AGENTS
from git_trim.hooks.agents.installing import add_hooks, hooks_file
from git_trim.hooks.launcher import remember_program
from git_trim.hooks.rival import rival_warning
from git_trim.hooks.scripts import add_to_hook, hook_path

hook_argument = click.argument("hook", type=click.Choice([*GIT_HOOKS, *sorted(AGENTS)]))
user_option = click.option("--user", is_flag=True, help="For an agent: in all your projects.")


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@hook_argument
@user_option
@click.option("--push-notes", is_flag=True, help="For pre-push: also push the commits' notes.")
def command(hook: str, user: bool, push_notes: bool) -> None:
    """Add a git hook that checks for slop, or an agent's hooks for checkpoints and feedback."""
    check_scope(hook, user)
    if push_notes and hook != "pre-push":
        raise click.UsageError("--push-notes goes with pre-push.")
    if hook in AGENTS:
        _install_agent(hook, None if user else Repository())
    else:
        _install_git_hook(Repository(), hook, " --push-notes" if push_notes else "")
    if warning := rival_warning():
        click.echo(f"Warning: {warning}", err=True)


def check_scope(hook: str, user: bool) -> None:
    if user and hook not in AGENTS:
        raise click.UsageError("--user goes with an agent. For git, set core.hooksPath.")


def _install_git_hook(repository: Repository, hook: str, options: str = "") -> None:
    path = hook_path(repository, hook)
    remember_program(repository.git, "--local")
    add_to_hook(path, options)
    click.echo(f"Installed {path}.")
    if _is_shared(repository, path):
        click.echo("Other repositories that use this folder of hooks will run it too.")


def _is_shared(repository: Repository, path: Path) -> bool:
    return not any(map(path.is_relative_to, (repository.root, repository.common_dir)))


def _install_agent(name: str, repository: Repository | None) -> None:
    agent = AGENTS[name]
    path = hooks_file(agent, repository.root if repository else None)
    add_hooks(agent, path)
    click.echo(f"Added checkpoints and feedback to {path}. {agent.ADVICE}".strip())
    if repository is None:
        remember_program(Git("."), "--global")
        return
    remember_program(repository.git, "--local")
    # The next checkpoint also writes the notes, so this hook is not worth a failure or a surprise.
    try:
        if not _is_shared(repository, hook_path(repository, "post-commit")):
            _install_git_hook(repository, "post-commit")
    except TrimError as error:
        click.echo(f"No post-commit hook was added. {error.cause}", err=True)
