"""Getting an outcome to its readers: the request's comment, and the job's summary."""

from __future__ import annotations

import os
import sys
from contextlib import closing
from dataclasses import replace

from git_trim.errors import TrimError
from git_trim.forge import github
from git_trim.forge.client import Client, Denied, Rejected
from git_trim.forge.gitlab import MergeRequest
from git_trim.forge.job import Job
from git_trim.forge.request import Request
from git_trim.forge.saved import portable
from git_trim.forge.suggestions import Suggestion, Unsuggestable, make_suggestions
from git_trim.report.markdown import DEFAULT_LIMIT, render_failure, render_markdown
from git_trim.report.wording import count
from git_trim.result import Result

_FRAME = 1_000  # Bytes for the marker before a report, and the link after it.


def publish(outcome: Result | TrimError, job: Job, suggest: bool) -> None:
    """A failure only revises an earlier comment, whose advice would otherwise stand."""
    report = _report(outcome, replace(job, url=""), DEFAULT_LIMIT)
    if summary_path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary_path, "a", encoding="utf-8") as summary:
            summary.write(report)
    try:
        hindrance = _post(outcome, job, suggest) if job.token else "GIT_TRIM_TOKEN is not set."
    except Denied as error:
        hindrance = f"{error.cause}\n{error.next_step}"
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TrimError(
            f"The answer is not what {job.forge}'s API gives ({type(error).__name__}).",
            "Check --forge and --api-url.",
        ) from None
    if hindrance and isinstance(outcome, Result):
        _say(f"No comment was posted: {hindrance}")
        if summary_path:
            _say("The report is in the job summary.")
        else:
            sys.stdout.write(report)


def _post(outcome: Result | TrimError, job: Job, suggest: bool) -> str | None:
    """Returns what stood in the way, if anything did."""
    on_github = job.forge == "github"
    with closing(Client(job.api_url, job.token, github.HEADERS if on_github else {})) as client:
        request: Request | None
        request = github.find_pull_request(client, job) if on_github else MergeRequest(client, job)
        # This also keeps a slow job from overwriting the comment of a later push.
        head = outcome.head if isinstance(outcome, Result) else job.head
        if request is None or head not in ("", request.head):
            return f"{head[:8]} is not the tip of the request."
        text = _report(outcome, job, request.comment_limit)
        if request.comment(text, create=isinstance(outcome, Result)):
            _say("Posted the result.")
        if suggest and isinstance(request, github.PullRequest):
            _suggest(request, outcome)
    return None


def _suggest(request: github.PullRequest, outcome: Result | TrimError) -> None:
    """The comment is already there, so a review that cannot be made is no failure."""
    suggestions: list[Suggestion] = []
    summary = ""
    try:
        if isinstance(outcome, Result):
            suggestions, summary = make_suggestions(outcome)
    except Unsuggestable as reason:
        _say(f"No suggestions: {reason}.")
    try:
        if added := request.suggest(suggestions, summary):
            _say(f"Added {count(added, 'suggestion')}.")
    except (Denied, Rejected) as error:
        _say(f"No suggestions: {error.cause}")


def _report(outcome: Result | TrimError, job: Job, limit: int) -> str:
    if isinstance(outcome, Result):
        text = render_markdown(portable(outcome), limit - _FRAME)
    else:
        text = render_failure(outcome)
    return f"{text.rstrip()} · [CI run](<{job.url}>)\n" if job.url else text


def _say(text: str) -> None:
    print(f"git trim: {text}", file=sys.stderr)
