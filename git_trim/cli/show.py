"""`git trim show`."""

from __future__ import annotations

import json
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from git_trim.branch import open_branch
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from git_trim.secrets import Secrets
from git_trim.settings import load_settings
from git_trim.trajectory.account import account_of, account_text

if TYPE_CHECKING:
    from git_trim.trajectory.logs.events import Log


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--log", metavar="FILE", help="An agent's log, or 'auto' for the latest one here.")
@click.option("--staged", is_flag=True, help="Look at what is in the index.")
@click.option("--worktree", is_flag=True, help="Look at what is on disk.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(
    revisions: str | None, log: str | None, staged: bool, worktree: bool, as_json: bool
) -> None:
    """Print the steps, the checks and the lines that no step explains. Run nothing."""
    if staged and worktree:
        raise click.UsageError("Give --staged or --worktree, not both.")
    source = Source.COMMITS
    if staged or worktree:
        source = Source.STAGED if staged else Source.WORKTREE
    if log and revisions is None and source is Source.COMMITS:
        account = _account_of_log(log)
    else:
        account = _account(Repository(), revisions, source, log)
    if as_json or not sys.stdout.isatty():
        _mask_commands(account)
    click.echo(json.dumps(account, indent=2) if as_json else account_text(account))


def _mask_commands(account: dict[str, Any]) -> None:
    runs = [run for step in account["steps"] for run in step["runs"]]
    mask = cache(Secrets().mask_command)
    for entry in (*account["first_runs"], *runs, *account["checks"]):
        entry["command"] = mask(entry["command"])


def _account(
    repository: Repository, revisions: str | None, source: Source, log: str | Log | None
) -> dict[str, Any]:
    log = log or load_settings(repository.root).log
    with open_branch(repository, revisions, source, log) as branch:
        return account_of(branch.trajectory, branch.changes)


def _account_of_log(choice: str) -> dict[str, Any]:
    """Held against the current branch if it fits; otherwise by itself."""
    from git_trim.trajectory.logs.align import trajectory_of
    from git_trim.trajectory.logs.reading import find_log, read_log

    try:
        repository = Repository()
    except TrimError:
        if choice == "auto":
            raise
        return account_of(trajectory_of(read_log(find_log(choice, Path.cwd()))), None)
    log = read_log(find_log(choice, repository.root))
    try:
        return _account(repository, None, Source.COMMITS, log)
    except TrimError as error:
        trajectory = trajectory_of(log)
        trajectory.remarks += [error.cause, "So the log is shown by itself."]
        return account_of(trajectory, None)
