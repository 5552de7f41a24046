"""`git trim comment`."""

from __future__ import annotations

import signal
import sys
from pathlib import Path
from typing import Any

import click

from git_trim.cli.options import HELP, search_options, with_flags
from git_trim.errors import TrimError
from git_trim.forge import saved
from git_trim.forge.job import Job, read_job
from git_trim.git.repository import Repository
from git_trim.report import render
from git_trim.report.wording import headline
from git_trim.result import Result, Status
from git_trim.secrets import Secrets
from git_trim.settings import FORMATS, load_settings


@click.command(context_settings=HELP)
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--suggest", is_flag=True, help="On GitHub, also post review suggestions.")
@click.option("--fetch-only", is_flag=True, help="Only fetch the history that the clone lacks.")
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Only trim, and write the result, the reports and the patch there.",
)
@click.option(
    "--result",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Only post this output of --save or --json; run no test.",
)
@click.option("--format", type=click.Choice(FORMATS), help="Also print the report in this format.")
@click.option("--forge", type=click.Choice(["github", "gitlab"]), help="Outside CI: which service.")
@click.option("--repo", metavar="OWNER/NAME", help="Outside CI: which repository.")
@click.option("--number", type=int, metavar="N", help="Outside CI: which request.")
@click.option("--api-url", metavar="URL", help="The API of a self-hosted server.")
@search_options
def command(
    revisions: str | None,
    suggest: bool,
    fetch_only: bool,
    save: Path | None,
    result: Path | None,
    format: str | None,
    forge: str | None,
    repo: str | None,
    number: int | None,
    api_url: str | None,
    **flags: Any,
) -> None:
    """Trim a pull or merge request, and keep one comment about it up to date.

    In CI, the request and the range come from the job. The token comes from GIT_TRIM_TOKEN.
    Without write access, the report goes to the job summary or to standard output.
    """
    if len([mode for mode in (fetch_only, save, result) if mode]) > 1:
        raise click.UsageError("Give only one of --fetch-only, --save and --result.")
    if result or fetch_only:
        _refuse_search("--result" if result else "--fetch-only", revisions, flags)
    job = read_job(forge, api_url, repo, number)
    if suggest and (job.forge == "gitlab" or save or fetch_only):
        raise click.UsageError("--suggest goes with posting on GitHub.")
    if fetch_only:
        _fetch(job)
        return
    if not save:
        job.require_request()

    if result:
        outcome, secrets = saved.load(result), Secrets()
    else:
        outcome, secrets = _trim(job, revisions, flags)
    # The log comes first, so that trouble with posting cannot hide what the search said.
    said = secrets.mask_error(outcome) if isinstance(outcome, TrimError) else headline(outcome)
    click.echo(f"git trim: {said}", err=True)
    outcome = saved.portable(outcome, secrets)
    if format and isinstance(outcome, Result):
        render(outcome, format, sys.stdout)
    if save:
        saved.save(outcome, save)
    else:
        from git_trim.forge.posting import publish

        publish(outcome, job, suggest, may_print=not format)
    sys.exit(_exit_status(outcome, flags["check"]))


def _exit_status(outcome: Result | TrimError, check: bool) -> int:
    if isinstance(outcome, TrimError):
        return 2
    if check and outcome.removed:
        return 1
    if check and outcome.status is Status.PARTIAL:
        return 2  # The check cannot say that there is no slop.
    return 0


def _refuse_search(mode: str, revisions: str | None, flags: dict[str, Any]) -> None:
    given = [f"--{name.replace('_', '-')}" for name in flags if flags[name] and name != "check"]
    if revisions or given:
        unwanted = "RANGE" if revisions else given[0]
        raise click.UsageError(f"{mode} runs no test, so it takes no {unwanted}.")


def _fetch(job: Job) -> None:
    from git_trim.forge.checkout import request_range

    if not request_range(Repository(), job):
        raise TrimError(
            "This job is not for a pull or merge request.",
            "Run it on GitHub's pull_request event, or on GitLab in a pipeline of the branch.",
        )


def _trim(
    job: Job, revisions: str | None, flags: dict[str, Any]
) -> tuple[Result | TrimError, Secrets]:
    """The outcome, and the secrets that it may hold."""
    from git_trim.forge.checkout import keep_token_from_tests, request_range
    from git_trim.trim import run_trim

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A cancelled job cleans up.
    repository = Repository()
    keep_token_from_tests(repository, job)
    secrets = Secrets(repository.root)
    try:
        settings = with_flags(load_settings(repository.root), flags)
        secrets = Secrets(repository.root, [*settings.test, settings.setup, settings.formatter])
        return run_trim(repository, revisions or request_range(repository, job), settings), secrets
    except TrimError as error:
        return error, secrets
