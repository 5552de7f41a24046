"""Getting an outcome to its readers: the request's comment, and the job's summary."""

from __future__ import annotations

import os
import sys
from contextlib import closing

from git_trim.errors import TrimError
from git_trim.forge import github, gitlab
from git_trim.forge.client import Client, Denied, Rejected
from git_trim.forge.job import Job
from git_trim.forge.request import Request
from git_trim.forge.suggestions import Review, make_review
from git_trim.report.markdown import DEFAULT_LIMIT, render_failure, render_markdown
from git_trim.report.wording import count
from git_trim.result import Result

_FRAME = 1_000  # Bytes for the marker before a report, and the link after it.


def publish(outcome: Result | TrimError, job: Job, suggest: bool, may_print: bool = True) -> None:
    """Post a portable outcome. If it can be shown nowhere else, print it.

    A failure only revises an earlier comment, whose advice would otherwise stand.
    """
    report = _report(outcome, DEFAULT_LIMIT)
    summary_path = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary_path:
        with open(summary_path, "a", encoding="utf-8") as summary:
            summary.write(report)
    try:
        obstacle = _post(outcome, job, suggest)
    except Denied as error:
        obstacle = f"{error.cause}\n{error.next_step}"
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TrimError(
            f"The answer is not what {job.forge}'s API gives ({type(error).__name__}).",
            "Check --forge and --api-url.",
        ) from None
    if obstacle and isinstance(outcome, Result):
        _say(f"No comment was posted: {obstacle}")
        if summary_path:
            _say("The report is in the job summary.")
        elif may_print:
            sys.stdout.write(report)


def _post(outcome: Result | TrimError, job: Job, suggest: bool) -> str | None:
    """Returns what stood in the way, if anything did."""
    if not job.token:
        return "GIT_TRIM_TOKEN is not set."
    headers = github.HEADERS if job.forge == "github" else {}
    with closing(Client(job.api_url, job.token, headers)) as client:
        request = _find_request(client, job)
        # This also keeps a slow job from overwriting the comment of a later push.
        head = outcome.head if isinstance(outcome, Result) else job.head
        if request is None or head not in ("", request.head):
            return f"{head[:8]} is not the tip of an open request."
        text = _report(outcome, request.comment_limit)
        if job.url:
            text = f"{text.rstrip()} · [CI run](<{job.url}>)"
        if request.comment(text, create=isinstance(outcome, Result)):
            _say("Posted the result.")
        if suggest and isinstance(request, github.PullRequest):
            _suggest(request, outcome)
    return None


def _find_request(client: Client, job: Job) -> Request | None:
    if job.forge == "github":
        return github.find_pull_request(client, job)
    return gitlab.find_merge_request(client, job)


def _suggest(request: github.PullRequest, outcome: Result | TrimError) -> None:
    """The comment is already there, so a review that cannot be made is no failure."""
    review = make_review(outcome) if isinstance(outcome, Result) else Review()
    if review.obstacle:
        _say(f"The removals are not offered as suggestions: {review.obstacle}.")
    try:
        added = request.suggest(review)
    except (Denied, Rejected) as error:
        _say(f"No suggestions: {error.cause}")
        return
    if added:
        _say(f"Added {count(added, 'suggestion')}.")


def _report(outcome: Result | TrimError, limit: int) -> str:
    if isinstance(outcome, Result):
        return render_markdown(outcome, limit - _FRAME)
    return render_failure(outcome)


def _say(text: str) -> None:
    print(f"git trim: {text}", file=sys.stderr)
