"""Making a CI job's checkout fit to trim in."""

from __future__ import annotations

import os
from base64 import b64encode
from contextlib import suppress
from copy import copy

from git_trim.errors import TrimError
from git_trim.forge.job import Job
from git_trim.git.command import NO_HOOKS
from git_trim.git.repository import Repository
from git_trim.trajectory.checkpoints.sharing import fetch_notes

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")


def request_range(repository: Repository, job: Job) -> str | None:
    """The request's own commits, fetched if the clone lacks them. None outside its job."""
    if not job.head or not (job.base or job.default_branch):
        return None
    authorized = copy(repository)
    authorized.git = repository.git.using(*NO_HOOKS, **_fetch_variables(repository, job))
    base = job.base or f"refs/remotes/origin/{job.default_branch}"
    # All of the history, as a cut in it can make git choose the wrong merge base.
    is_shallow = repository.git.text("rev-parse", "--is-shallow-repository") == "true"
    flags = ["--unshallow"] if is_shallow else []
    is_lacking = is_shallow or not (repository.resolve(base) and repository.resolve(job.head))
    # A runner may keep its clone, with an old default branch in it.
    if is_lacking or not job.base:
        wanted = job.base or f"+refs/heads/{job.default_branch}:{base}"
        done = authorized.git.attempt(*_FETCH, *flags, "--", "origin", wanted, job.head)
        if done.returncode and is_lacking:
            raise TrimError(
                "Cannot fetch the request's history from origin.",
                "Let the token read the repository, or have CI make a full clone.",
                os.fsdecode(done.stderr),
            )
    if not job.base:
        base = _target_of_trial_merge(authorized, job) or base
    with suppress(TrimError):  # Without the agent's notes, each commit is one step.
        fetch_notes(authorized, "origin")
    return f"{base}..{job.head}"


def _target_of_trial_merge(repository: Repository, job: Job) -> str | None:
    """A branch pipeline is not told the request's target, but GitLab's trial merge shows it."""
    if not job.number:
        return None
    merge = f"refs/merge-requests/{job.number}/merge"
    repository.git.attempt(*_FETCH, "--", "origin", f"+{merge}:{merge}")
    if repository.resolve(f"{merge}^2") != job.head:
        return None  # There is a conflict, or the merge is of an earlier push.
    return repository.resolve(f"{merge}^1")


def keep_token_from_tests(repository: Repository, job: Job) -> None:
    """Refuse to go on if the tests could find a token."""
    if job.trusts_fork:
        raise TrimError(
            "This job has the repository's rights, and trimming would run a fork's code in it.",
            "Trim on the pull_request event with --save, and post from this job with --result.",
        )
    if os.environ.get("GITHUB_ACTIONS") and _stores_token(repository):
        raise TrimError(
            "The checkout keeps a token in its git configuration, where the tests could read it.",
            "Give actions/checkout `persist-credentials: false`.",
        )


def _stores_token(repository: Repository) -> bool:
    name, value = r"^http\..*extraheader$", "^(AUTHORIZATION|[Aa]uthorization):"
    stored = repository.git.optional("config", "--local", "--includes", "--get-regexp", name, value)
    return stored is not None


def _fetch_variables(repository: Repository, job: Job) -> dict[str, str]:
    """The token, for one git process and one server: in no file and on no command line."""
    variables = {"GIT_TERMINAL_PROMPT": "0"}
    server = os.environ.get("GITHUB_SERVER_URL")
    if job.forge == "github" and server and job.token and not _stores_token(repository):
        secret = b64encode(os.fsencode(f"x-access-token:{job.token}")).decode()
        index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables |= {
            "GIT_CONFIG_COUNT": str(index + 1),
            f"GIT_CONFIG_KEY_{index}": f"http.{server}/.extraheader",
            f"GIT_CONFIG_VALUE_{index}": f"Authorization: Basic {secret}",
        }
    return variables
