"""Judging kernel patches on kGym: a candidate passes if the reproducer no longer crashes it."""

from __future__ import annotations

import hashlib
import json
import sys
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from git_trim import Answer, Candidate, Command, Context, Environment, Outcome, TrimError, Worker
from git_trim_kgym.bug import Bug, read_bug
from git_trim_kgym.client import Client, Job
from git_trim_kgym.golden import GOLDEN_FILE, read_golden_subset, with_golden_entry
from git_trim_kgym.job_result import JobResult, read_result, stage_result
from git_trim_kgym.jobs import Jobs, Patience
from git_trim_kgym.karena import PARENT_COMMIT

_SHARE_OF_THE_RUN = 0.9
_BOOT_FAILURE = b"failed to set up instance"


class KGymEnvironment(Environment):
    name = "kgym"
    option_names = frozenset(
        {"url", "bug", "instance", "commit", "title", "poll", "retries", "resume"}
        | {"machine", "vms", "minutes", "storage", "golden", "rollback_tag"}
    )
    runs_commands = False
    isolated = True
    default_jobs = 4
    default_timeout = 6 * 3600
    scales_timeout = False  # A job's time is mostly its wait in the queue.
    _log_tells_time = False

    def start(self, context: Context) -> None:
        super().start(context)
        self.unpatched  # noqa: B018 - refuses a bug that does not reproduce.

    def identity(self) -> str:
        return f"{self.required('url')} {self._digest('')}"

    def worker(self) -> Worker:
        return KGymWorker(self)

    def close(self) -> None:
        if "_jobs" in vars(self):
            self._jobs.abort_all()
        if "_client" in vars(self):
            self._client.close()

    def check_batch(self, grades: bool) -> None:
        self.required("url")
        path = self.required("bug")
        is_shared = self.options.get("instance", "") not in path  # Else each has its own.
        if is_shared and not Path(path).expanduser().exists():
            raise self.bad_option("bug", "a file or folder that exists")
        self._golden_subset()

    def base_commit(self) -> str:
        return self.bug.commit

    def developer_patch(self) -> bytes | None:
        return self.bug.fix.encode() if self.bug.fix else None

    def grade(self, patch: bytes) -> bool | None:
        answer = self.judge(patch, Command("", self.default_timeout), fresh=True).answer
        return None if answer is Answer.UNDECIDED else answer is Answer.PASS

    def judge(self, patch: bytes, command: Command, fresh: bool) -> JobResult:
        if not patch:
            return self.unpatched
        try:
            text = patch.decode()
        except UnicodeDecodeError:
            return JobResult(Answer.UNDECIDED, "The patch is not UTF-8, which kGym cannot take.")
        cache = stage_result(self.unpatched.job or {}, "kbuilder")["kCache"]
        return self._decide(cache, text.removesuffix("\n") + "\n", command, fresh)

    @cached_property
    def bug(self) -> Bug:
        path = Path(self.required("bug")).expanduser()
        commit = self.options.get("commit")
        bug = read_bug(path, self.options.get("instance"), commit)
        entry = self._golden_subset().get(bug.id)
        if entry:
            bug = with_golden_entry(bug, entry, has_its_commit=commit in (None, PARENT_COMMIT))
        if "rollback_tag" in self.options:
            tag = {"syzkallerLatestTag": self.options["rollback_tag"]}
            bug = replace(bug, reproducer=bug.reproducer | tag)
        return bug

    def _golden_subset(self) -> dict[str, dict[str, Any]]:
        if "golden" in self.options:
            return read_golden_subset(Path(self.options["golden"]).expanduser())
        among_the_bugs = Path(self.required("bug"), GOLDEN_FILE).expanduser()
        return read_golden_subset(among_the_bugs) if among_the_bugs.is_file() else {}

    @cached_property
    def unpatched(self) -> JobResult:
        """The job that shows the crash, and whose built tree every candidate starts from."""
        self._digest(""), self._patience(Command("", 0))  # Bad options are refused first.
        self._client.check()
        print("kgym: waiting for the unpatched kernel to build and crash.", file=sys.stderr)
        command = Command("", self.default_timeout)
        result = None
        if self.bug.cache:
            result = self._decide(self.bug.cache, "", command, fresh=False)
        if not (result and result.crashes):  # A ready-made build may be another server's.
            result = self._decide(self.bug.source, "", command, fresh=False)
        self._check_crash(result)
        if not stage_result(result.job or {}, "kbuilder").get("kCache"):
            raise TrimError("The unpatched build left no kCache.", "Check kGym's storage.")
        return result

    def _check_crash(self, result: JobResult) -> None:
        """One bug crashes under many titles, so any will do unless the user has named one."""
        title = self.options.get("title")
        if not result.crashes or (title and title not in result.crashes):
            raise TrimError(
                f"The unpatched kernel did not show the crash '{title or self.bug.titles[0]}'.",
                self._advice(result),
                result.why,
            )
        if not title and set(self.bug.titles).isdisjoint(result.crashes):
            print(f"kgym: taking '{result.crashes[0]}' for the bug's crash.", file=sys.stderr)

    @staticmethod
    def _advice(result: JobResult) -> str:
        if result.crashes:
            return "If that is the same bug, correct the option 'title' or leave it out."
        if result.answer is Answer.PASS:
            return "Raise the options 'vms' or 'minutes'; without the crash, any patch would pass."
        return "Check the job on the server, and the options 'machine' and 'commit'."

    @cached_property
    def _client(self) -> Client:
        return Client(self.required("url"))

    @cached_property
    def _jobs(self) -> Jobs:
        return Jobs(self._client, self.bug.id, self._read)

    def _decide(
        self, source: dict[str, str], patch: str, command: Command, fresh: bool
    ) -> JobResult:
        def reusable(result: JobResult) -> bool:
            return result.answer is not Answer.UNDECIDED if patch else bool(result.crashes)

        patience, resume = self._patience(command), self.flag("resume", True) and not fresh
        for _ in range(1 + int(self.number("retries", 2))):
            result = self._jobs.result(
                self._stages(source, patch),
                self._digest(patch),
                patience,
                reusable if resume else None,
            )
            if result.answer is not Answer.UNDECIDED or result.job is None:
                break
        return result

    def _patience(self, command: Command) -> Patience:
        return Patience(max(self.number("poll", 30), 0.01), command.timeout, command.cancelled)

    def _stages(self, source: dict[str, str], patch: str) -> list[dict[str, Any]]:
        run = {"nInstance": self._vms, "restartTime": f"{self._minutes}m"}
        return [
            {
                "workerType": "kbuilder",
                "kernelSource": source,
                "userspaceImage": self.bug.userspace_image,
                "patch": patch,
            },
            {
                "workerType": "kvmmanager",
                "image": 0,
                "machineType": self.options.get("machine", "qemu:2-4096"),
                "reproducer": self.bug.reproducer | run,
            },
        ]

    def _digest(self, patch: str) -> str:
        request = json.dumps(self._stages(self.bug.source, patch), sort_keys=True)
        return hashlib.sha256(request.encode()).hexdigest()

    @property
    def _vms(self) -> int:
        return max(1, int(self.number("vms", 5)))

    @property
    def _minutes(self) -> int:
        return max(1, int(self.number("minutes", 10)))

    def _read(self, job: Job) -> JobResult:
        """kGym reports a kernel that never boots as one that never crashed: tell them apart."""
        result = read_result(job)
        if job["status"] != "finished":
            return result
        seconds = self._client.reproducer_seconds(job["jobId"]) or 0
        # No VM boots within a second, so the unpatched job shows whether the log keeps time.
        self._log_tells_time |= seconds >= 1
        cut_short = self._log_tells_time and seconds < _SHARE_OF_THE_RUN * 60 * self._minutes
        if result.answer is Answer.PASS and (cut_short or self._boot_failures(job) >= self._vms):
            why = f"kGym job {job['jobId']}: No crash, but the VMs did not run to the end."
            return JobResult(Answer.UNDECIDED, why, job=job)
        return result

    def _boot_failures(self, job: Job) -> int:
        """By syz-crush's own log, which only those who share kGym's storage can read."""
        resource = stage_result(job, "kvmmanager").get("crushLog")
        if not resource:
            return 0
        storage = self.options.get("storage")
        log = Path(storage, resource["key"]) if storage else Path(resource["storageUri"])
        try:
            return log.read_bytes().count(_BOOT_FAILURE) if log.is_file() else 0
        except OSError:
            return 0


class KGymWorker(Worker):
    def __init__(self, environment: KGymEnvironment) -> None:
        self._environment = environment

    def load(self, candidate: Candidate, fresh: bool) -> None:
        self._patch, self._fresh = candidate.patch(), fresh

    def run(self, command: Command) -> Outcome:
        result = self._environment.judge(self._patch, command, self._fresh)
        return Outcome(result.answer, result.why, left_files=False)
