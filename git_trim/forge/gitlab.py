"""A merge request on GitLab."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from git_trim.forge.client import Client
from git_trim.forge.job import Job
from git_trim.forge.request import Request


def find_merge_request(client: Client, job: Job) -> MergeRequest | None:
    """None if the job's commit is not the tip of an open request."""
    requests = f"projects/{quote(job.repo, safe='')}/merge_requests"
    if job.number:
        path = f"{requests}/{job.number}"
        return MergeRequest(client, path, client.get(path)["sha"])
    for request in client.each(requests, state="opened", source_branch=job.source):
        if request["sha"] == job.head:
            return MergeRequest(client, f"{requests}/{int(request['iid'])}", job.head)
    return None


class MergeRequest(Request):
    comment_limit = 1_000_000

    def __init__(self, client: Client, path: str, head: str) -> None:
        super().__init__(client, head)
        self._notes = f"{path}/notes"

    def _comments(self) -> list[Any]:
        account = self.client.get("user")["id"]
        notes = self.client.each(self._notes, order_by="created_at", sort="asc")
        return [note for note in notes if note["author"]["id"] == account]

    def _create(self, body: str) -> None:
        self.client.write("POST", self._notes, {"body": body})

    def _update(self, comment_id: int, body: str) -> None:
        self.client.write("PUT", f"{self._notes}/{comment_id}", {"body": body})
