"""A pull request on GitHub."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

from git_trim.forge.client import Client, Denied
from git_trim.forge.job import Job
from git_trim.forge.request import Request
from git_trim.forge.suggestions import Review, Suggestion

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_SUGGESTION_MARKER = "<!-- git-trim suggestion v1 -->"


def find_pull_request(client: Client, job: Job) -> PullRequest | None:
    """None if the job's commit is no longer the tip of an open request."""
    pulls = f"repos/{job.repo}/pulls"
    if job.number:
        return PullRequest(client, job.repo, job.number, client.get(f"{pulls}/{job.number}"))
    for pull in client.each(pulls, state="open", head=job.source):
        if pull["head"]["sha"] == job.head:
            return PullRequest(client, job.repo, int(pull["number"]), pull)
    return None


class PullRequest(Request):
    comment_limit = 65_536

    def __init__(self, client: Client, repo: str, number: int, pull: Any) -> None:
        super().__init__(client, pull["head"]["sha"])
        self._issues = f"repos/{repo}/issues"
        self._pulls = f"repos/{repo}/pulls"
        self._number = number

    def suggest(self, review: Review) -> int:
        """Withdraw ours that no longer hold, and add the missing ones. Counts those added."""
        wanted = [
            replace(suggestion, body=f"{_SUGGESTION_MARKER}\n{suggestion.body}")
            for suggestion in review.suggestions
        ]
        comments = list(self.client.each(f"{self._pulls}/{self._number}/comments"))
        answered = {comment.get("in_reply_to_id") for comment in comments}
        standing = set()
        for comment in filter(self._is_ours, comments):
            last = comment.get("line")  # GitHub moves it with each push, or drops it.
            first = comment.get("start_line") or last
            posted = Suggestion(comment["path"], first, last, comment["body"])
            if posted in wanted:
                standing.add(posted)
            elif posted.body.startswith(_SUGGESTION_MARKER) and comment["id"] not in answered:
                self.client.write("DELETE", f"{self._pulls}/comments/{int(comment['id'])}")
        new = [_review_comment(suggestion) for suggestion in wanted if suggestion not in standing]
        if new:
            self.client.write(
                "POST",
                f"{self._pulls}/{self._number}/reviews",
                {
                    "commit_id": self.head,
                    "event": "COMMENT",
                    "body": review.summary,
                    "comments": new,
                },
            )
        return len(new)

    @cached_property
    def _account(self) -> int | None:
        """None for the token of a workflow or an app, which may not ask who it is."""
        try:
            return int(self.client.get("user")["id"])
        except Denied:
            return None

    def _is_ours(self, comment: Any) -> bool:
        author = comment["user"] or {}
        if self._account is None:
            return author.get("type") == "Bot"
        return author.get("id") == self._account

    def _comments(self) -> list[Any]:
        comments = self.client.each(f"{self._issues}/{self._number}/comments")
        return list(filter(self._is_ours, comments))

    def _create(self, body: str) -> None:
        self.client.write("POST", f"{self._issues}/{self._number}/comments", {"body": body})

    def _update(self, comment_id: int, body: str) -> None:
        self.client.write("PATCH", f"{self._issues}/comments/{comment_id}", {"body": body})


def _review_comment(suggestion: Suggestion) -> dict[str, object]:
    comment: dict[str, object] = {
        "path": suggestion.path,
        "body": suggestion.body,
        "line": suggestion.last,
        "side": "RIGHT",
    }
    if suggestion.first < suggestion.last:  # GitHub rejects a range that starts on its last line.
        comment |= {"start_line": suggestion.first, "start_side": "RIGHT"}
    return comment
