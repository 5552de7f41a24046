"""What a CI job's variables and event say about the request that it runs for."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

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
    source: str = ""  # OWNER:BRANCH, by which GitHub finds a request whose number is not known.
    url: str = ""  # The page of the run that made the result.
    trusts_fork: bool = False  # A fork's request, in a job with the repository's own rights.

    @property
    def token(self) -> str:
        values = (os.environ.get(name, "").strip() for name in _TOKEN_VARIABLES.get(self.forge, ()))
        return next(filter(None, values), "")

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
        job = replace(job, number=number, base="", head="", source="")
    api_url = api_url or job.api_url or _PUBLIC_APIS.get(job.forge, "")
    return replace(job, api_url=api_url, repo=repo or job.repo)


def _github_job() -> Job:
    variable = os.environ.get
    repo = variable("GITHUB_REPOSITORY", "")
    job = Job("github", variable("GITHUB_API_URL", ""), repo)
    if (server := variable("GITHUB_SERVER_URL")) and (run_id := variable("GITHUB_RUN_ID")):
        job = replace(job, url=f"{server}/{repo}/actions/runs/{run_id}")
    if not (event_path := variable("GITHUB_EVENT_PATH")):
        return job
    try:
        event = json.loads(Path(event_path).read_bytes())
        if request := event.get("pull_request"):
            return replace(
                job,
                number=int(request["number"]),
                base=request["base"]["sha"],
                head=request["head"]["sha"],
                trusts_fork=variable("GITHUB_EVENT_NAME") == "pull_request_target"
                and (request["head"].get("repo") or {}).get("full_name") != repo,
            )
        if run := event.get("workflow_run"):
            # The event lists no requests for a fork, and the fork's own word cannot be taken.
            origin = run["head_repository"]
            return replace(
                job,
                head=run["head_sha"],
                source=f"{origin['owner']['login']}:{run['head_branch']}",
                url=run["html_url"],
                trusts_fork=origin["full_name"] != repo,
            )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TrimError(
            f"Cannot read the workflow's event ({type(error).__name__}: {error}).",
            "Run this on the pull_request or workflow_run event.",
        ) from None
    return job


def _gitlab_job() -> Job:
    variable = os.environ.get
    number = variable("CI_MERGE_REQUEST_IID", "")
    return Job(
        "gitlab",
        variable("CI_API_V4_URL", ""),
        variable("CI_MERGE_REQUEST_PROJECT_ID") or variable("CI_PROJECT_ID", ""),
        number=int(number) if number.isdecimal() else None,
        base=variable("CI_MERGE_REQUEST_DIFF_BASE_SHA", ""),
        # The first is set only where the pipeline runs on a merge commit.
        head=variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA", ""),
        url=variable("CI_PIPELINE_URL", ""),
    )
