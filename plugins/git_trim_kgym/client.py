"""kGymSuite's HTTP API."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import httpx

from git_trim import TrimError

Job = dict[str, Any]
_ABORT_SECONDS = 3  # The server never replies to the abort of a job that has just finished.


class Unreachable(TrimError):
    """No usable reply came. The request may have taken effect all the same."""


class Client:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._http = httpx.Client(timeout=60)

    def check(self) -> None:
        if "deploymentName" not in self._call("GET", "/system/info", dict, timeout=10):
            raise self._unreachable("/system/info names no deployment")

    def submit(self, stages: list[dict[str, Any]], tags: dict[str, str]) -> str:
        return self._id(
            self._call("POST", "/newJob", str, json={"jobWorkers": stages, "tags": tags})
        )

    def job(self, job_id: str) -> Job | None:
        job: Job | None = self._call("GET", f"/jobs/{job_id}", dict | None)
        return job

    def tagged(self, key: str, value: str) -> list[str]:
        """The ids of the jobs with this tag, newest first."""
        query = {"tagKey": key, "tagValue": value}
        found = self._call("GET", "/search", dict, params=query)
        return [self._id(row[0]) for row in found.get("page", ())]

    def reproducer_seconds(self, job_id: str) -> float | None:
        """How long syz-crush ran, if the job's log tells."""
        log = self._call("GET", f"/jobs/{job_id}/log", dict, params={"pageSize": 500})
        times = {str(entry.get("content")): entry.get("timeStamp") for entry in log.get("page", ())}
        marks = [times.get("Invoking syz-crush"), times.get("syz-crush finished execution")]
        if not all(marks):
            return None
        start, end = (datetime.fromisoformat(str(mark)) for mark in marks)
        return (end - start).total_seconds()

    def abort(self, job_id: str) -> None:
        with suppress(Unreachable):
            self._call("POST", f"/jobs/{job_id}/abort", object, timeout=_ABORT_SECONDS)

    def close(self) -> None:
        self._http.close()

    def _call(self, method: str, path: str, expected: Any, **options: Any) -> Any:
        try:
            reply = self._http.request(method, self._url + path, **options)
            if not reply.is_success:
                raise ValueError(f"{method} {path} gave HTTP {reply.status_code}")
            if not isinstance(body := reply.json(), expected):
                raise ValueError(f"{method} {path} gave another API's reply")
            return body
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, RuntimeError) as error:
            raise self._unreachable(str(error) or type(error).__name__) from None

    def _id(self, text: object) -> str:
        if not isinstance(text, str) or not re.fullmatch("[0-9a-f]{8}", text):
            raise self._unreachable(f"{text!r} is not a job id")
        return text

    def _unreachable(self, why: str) -> Unreachable:
        shown = re.sub(r"//[^/]*@", "//", self._url)
        return Unreachable(
            f"No kGymSuite scheduler answers at {shown}: {why}.",
            "Check the option 'url', and that the scheduler is running.",
        )
