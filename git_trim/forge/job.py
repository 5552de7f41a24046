"""What a CI job's variables and event say about the request that it runs for."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from git_trim.errors import TrimError

_TOKEN_VARIABLES = {
    "github": ("GIT_TRIM_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GIT_TRIM_TOKEN", "GITLAB_TOKEN"),  # CI_JOB_TOKEN cannot write notes.
}
_PUBLIC_APIS = {"github": "https://api.github.com", "gitlab": "https://gitlab.com/api/v4"}


@dataclass(frozen=True)
class Job:
    """Empty text stands for "not known"."""

    forge: str = ""
    api_url: str = ""
    repo: str = ""
    number: int | None = None
    base: str = ""
    head: str = ""  # The branch's own tip, never the merge commit that CI checks out.
    # Finds a request whose number is not known: OWNER:BRANCH on GitHub, BRANCH on GitLab.
    source: str = ""
    default_branch: str = ""  # Set in GitLab's branch pipelines, which are told of no base.
    url: str = ""  # The page of the run that made the result.
    trusts_fork: bool = False  # A fork's request, in a job with the repository's own rights.

    @property
    def token(self) -> str:
        for name in _TOKEN_VARIABLES.get(self.forge, ()):
            if _variable(name).strip():
                return _variable(name).strip()
        return ""

    def require_request(self) -> None:
        if not (self.forge and self.repo and (self.number or self.source)):
            raise TrimError(
                "There is no pull or merge request to comment on.",
                "Run this in a request's CI job, or name one with --forge, --repo and --number.",
            )
        if self.forge == "github" and not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", self.repo):
            raise TrimError(f"{self.repo!r} is not a GitHub repository.", "Give --repo OWNER/NAME.")


def read_job(forge: str | None, api_url: str | None, repo: str | None, number: int | None) -> Job:
    """The running job, with what the flags say laid over it."""
    job = Job(forge or "")
    if os.environ.get("GITHUB_ACTIONS") and forge != "gitlab":
        job = _github_job()
    elif os.environ.get("GITLAB_CI") and forge != "github":
        job = _gitlab_job()
    if number and number != job.number:
        job = replace(job, number=number, base="", head="", source="", default_branch="")
    api_url = api_url or job.api_url or _PUBLIC_APIS.get(job.forge, "")
    return replace(job, api_url=api_url, repo=repo or job.repo)


def _github_job() -> Job:
    repo = _variable("GITHUB_REPOSITORY")
    job = Job("github", _variable("GITHUB_API_URL"), repo)
    server, run_id = _variable("GITHUB_SERVER_URL"), _variable("GITHUB_RUN_ID")
    if server and run_id:
        job = replace(job, url=f"{server}/{repo}/actions/runs/{run_id}")
    event_path = _variable("GITHUB_EVENT_PATH")
    if not event_path:
        return job
    try:
        return _with_event(job, json.loads(Path(event_path).read_bytes()))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TrimError(
            f"Cannot read the workflow's event ({type(error).__name__}: {error}).",
            "Run this on the pull_request or workflow_run event.",
        ) from None


def _with_event(job: Job, event: Any) -> Job:
    if event.get("pull_request"):
        request = event["pull_request"]
        origin = request["head"].get("repo") or {}  # A fork may have been deleted.
        has_rights = _variable("GITHUB_EVENT_NAME") == "pull_request_target"
        return replace(
            job,
            number=int(request["number"]),
            base=request["base"]["sha"],
            head=request["head"]["sha"],
            trusts_fork=has_rights and origin.get("full_name") != job.repo,
        )
    if event.get("workflow_run"):
        # The event lists no requests for a fork, and the fork's own word cannot be taken.
        run = event["workflow_run"]
        origin = run["head_repository"]
        return replace(
            job,
            head=run["head_sha"],
            source=f"{origin['owner']['login']}:{run['head_branch']}",
            url=run["html_url"],
            trusts_fork=origin["full_name"] != job.repo,
        )
    return job


def _gitlab_job() -> Job:
    job = Job(
        "gitlab",
        _variable("CI_API_V4_URL"),
        _variable("CI_MERGE_REQUEST_PROJECT_ID") or _variable("CI_PROJECT_ID"),
        # The first is set only where the pipeline runs on a merge commit.
        head=_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or _variable("CI_COMMIT_SHA"),
        url=_variable("CI_PIPELINE_URL"),
    )
    number = _variable("CI_MERGE_REQUEST_IID")
    if number.isdecimal():
        return replace(job, number=int(number), base=_variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
    branch, default_branch = _variable("CI_COMMIT_BRANCH"), _variable("CI_DEFAULT_BRANCH")
    if branch in ("", default_branch):
        return job
    job = replace(job, source=branch, default_branch=default_branch)
    # Such as "group/project!7,group/project!5", the newest first.
    project, _, number = _variable("CI_OPEN_MERGE_REQUESTS").partition(",")[0].partition("!")
    if number.isdecimal():
        return replace(job, repo=project, number=int(number))
    return job


def _variable(name: str) -> str:
    return os.environ.get(name, "")
