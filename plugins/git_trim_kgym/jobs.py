"""A job's life: found by its tag or submitted, polled, and aborted once it is stale."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from git_trim import Answer
from git_trim_kgym.client import Client, Job, Unreachable
from git_trim_kgym.job_result import JobResult, has_ended

_CONTENT_TAG = "git-trim-1"  # The number is that of the way in which requests are hashed.
_SUBMISSION_TAG = "git-trim-submission"
_FAILED_CALLS_IN_A_ROW = 20
T = TypeVar("T")


class Stale(Exception):
    """The answer is no longer wanted."""


class Patience:
    def __init__(self, poll: float, timeout: float, cancelled: threading.Event) -> None:
        self._poll = poll
        self._deadline = time.monotonic() + timeout
        self._cancelled = cancelled

    def check(self) -> None:
        if self._cancelled.is_set() or time.monotonic() >= self._deadline:
            raise Stale

    def pause(self) -> None:
        self._cancelled.wait(min(self._poll, self._deadline - time.monotonic()))
        self.check()

    def persist(self, call: Callable[[], T]) -> T:
        """Sit out a restart of the scheduler or a break in the network."""
        for _ in range(_FAILED_CALLS_IN_A_ROW - 1):
            with suppress(Unreachable):
                return call()
            self.pause()
        return call()


class Jobs:
    def __init__(self, client: Client, bug_id: str, read: Callable[[Job], JobResult]) -> None:
        self._client = client
        self._bug_id = bug_id
        self._read = read
        self._active: set[str] = set()
        self._taken: set[str] = set()  # A tree that is run twice must get two jobs.
        self._lock = threading.Lock()

    def result(
        self,
        stages: list[dict[str, Any]],
        digest: str,
        patience: Patience,
        reusable: Callable[[JobResult], bool] | None,
    ) -> JobResult:
        """Run one job, unless an earlier call left one that is running or `reusable`."""
        try:
            patience.check()
            if reusable and (earlier := self._earlier(digest, patience, reusable)):
                return earlier
            return self._follow(self._submit(stages, digest, patience), patience)
        except Stale:
            return JobResult(Answer.UNDECIDED, "The kGym job did not end in time.")
        except Unreachable as error:
            return JobResult(Answer.UNDECIDED, error.cause)
        except (LookupError, TypeError, ValueError) as error:
            return JobResult(Answer.UNDECIDED, f"kGym's reply has an unknown form: {error!r}.")

    def abort_all(self) -> None:
        for job_id in list(self._active):
            self._abort(job_id)

    def _earlier(
        self, digest: str, patience: Patience, reusable: Callable[[JobResult], bool]
    ) -> JobResult | None:
        for job_id in patience.persist(lambda: self._client.tagged(_CONTENT_TAG, digest)):
            with self._lock:
                if job_id in self._taken:
                    continue
                self._taken.add(job_id)
            if reusable(result := self._follow(job_id, patience)):
                return result
        return None

    def _submit(self, stages: list[dict[str, Any]], digest: str, patience: Patience) -> str:
        token, sent = uuid.uuid4().hex, False
        tags = {"bugId": self._bug_id, _CONTENT_TAG: digest, _SUBMISSION_TAG: token}

        def once() -> str:
            nonlocal sent
            # The API has no idempotency key, and a job whose reply was lost runs all the same.
            if sent and (found := self._client.tagged(_SUBMISSION_TAG, token)):
                return found[0]
            sent = True
            return self._client.submit(stages, tags)

        job_id = patience.persist(once)
        self._taken.add(job_id)
        return job_id

    def _follow(self, job_id: str, patience: Patience) -> JobResult:
        self._active.add(job_id)
        try:
            while (job := patience.persist(lambda: self._client.job(job_id))) and not has_ended(
                job
            ):
                patience.pause()
            self._active.discard(job_id)
            if not job:
                return JobResult(Answer.UNDECIDED, f"The scheduler has forgotten job {job_id}.")
            return patience.persist(lambda: self._read(job))
        finally:
            self._abort(job_id)

    def _abort(self, job_id: str) -> None:
        if job_id in self._active:
            self._client.abort(job_id)
            self._active.discard(job_id)
