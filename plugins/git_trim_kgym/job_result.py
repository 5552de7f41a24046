"""What an ended job says about its patch."""

from __future__ import annotations

from typing import Any, NamedTuple

from git_trim import Answer
from git_trim_kgym.client import Job

# Every other code is a fault of the request or of the deployment.
_FAULTS_OF_THE_PATCH = {
    "kbuilder.PatchApplicationError": "The patch does not apply.",
    "kbuilder.KernelBuildError": "The kernel does not build.",
}


class JobResult(NamedTuple):
    answer: Answer
    why: str
    crashes: tuple[str, ...] = ()
    job: Job | None = None


def has_ended(job: Job) -> bool:
    return job.get("status") in ("finished", "aborted")


def stage_result(job: Job, worker_type: str) -> dict[str, Any]:
    results = {stage["workerType"]: stage.get("workerResult") for stage in job["jobWorkers"]}
    return results.get(worker_type) or {}


def read_result(job: Job) -> JobResult:
    """A pass here means only that no crash is on record: the VMs may never have booted."""

    def found(answer: Answer, why: str, crashes: tuple[str, ...] = ()) -> JobResult:
        return JobResult(answer, f"kGym job {job['jobId']}: {why}", crashes, job)

    build, run = stage_result(job, "kbuilder"), stage_result(job, "kvmmanager")
    for result in (build, run):
        if fault := result.get("jobException") or result.get("workerException"):
            if why := _FAULTS_OF_THE_PATCH.get(fault["code"]):
                return found(Answer.FAIL, why)
            detail = fault.get("content") or fault.get("exceptionType")
            return found(Answer.UNDECIDED, f"It stopped with {fault['code']} ({detail}).")
    if job["status"] != "finished" or run.get("crashes") is None:
        return found(Answer.UNDECIDED, "It ended without a result.")
    if titles := tuple(c["title"] for c in run["crashes"] if c["crashType"] == "crash"):
        return found(Answer.FAIL, f"The kernel crashed: {'; '.join(titles)}.", titles)
    if run["crashes"]:
        return found(Answer.UNDECIDED, f"The VMs gave no answer: {run['crashes'][0]['title']}.")
    if run.get("imageAbility") != "normal":
        return found(Answer.UNDECIDED, f"The image's state is '{run.get('imageAbility')}'.")
    return found(Answer.PASS, "No crash.")
