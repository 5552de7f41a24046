"""Trimming and grading one instance."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

from git_trim.batch.benchmark import Grader, KnowsBase
from git_trim.batch.record import Record
from git_trim.batch.scores import score, scorer_is_installed
from git_trim.batch.task import Task
from git_trim.branch import NothingToTrim
from git_trim.deliver import Delivery
from git_trim.environment import environments_among
from git_trim.environments import supplied_repository
from git_trim.errors import TrimError
from git_trim.folders import temporary_folder
from git_trim.git.repository import Repository
from git_trim.report.document import to_document
from git_trim.trim import run_trim


def perform(task: Task) -> Record:
    record = replace(task.earlier or task.new_record(), error=None)
    try:
        if record.result is None:
            with suppress(NothingToTrim):
                _trim(task, record)
        if task.grade and record.result:
            _grade(task, record, record.result)
    except (TrimError, OSError) as error:
        record.error = task.secrets().mask(str(error))
    return record


def _trim(task: Task, record: Record) -> None:
    instance, repository = task.instance, None
    with suppress(TrimError):  # An environment may bring its own.
        repository = Repository(task.directory)
    if instance.log:
        record.submitted = task.submitted_patch()
        if not record.submitted.strip():
            return
    with task.plugins() as plugins, temporary_folder() as folder:
        revisions, log, patch = instance.revisions, None, None
        if instance.log:
            log, patch = str(instance.log), str(folder / "submitted.diff")
            (folder / "submitted.diff").write_bytes(os.fsencode(record.submitted))
            bases = (plugin.base_commit() for plugin in plugins if isinstance(plugin, KnowsBase))
            base = next(bases, "HEAD")
            revisions = f"{base}..{base}"
        # Instances already run side by side, unless the work is done elsewhere.
        environments = environments_among(plugins)
        jobs = task.settings.jobs or min(one.default_jobs or 1 for one in environments)
        settings = replace(task.settings, env=tuple(plugins), log=log, patch=patch, jobs=jobs)
        result = run_trim(repository, revisions, settings)
        record.result = to_document(result)
        if scorer_is_installed():
            repository = supplied_repository(plugins, Delivery()) or repository
            assert repository
            record.scores = score(repository.git, result)


def _grade(task: Task, record: Record, result: dict[str, Any]) -> None:
    with task.plugins() as plugins:
        grader = next(plugin for plugin in plugins if isinstance(plugin, Grader))
        fix = grader.developer_patch()
        record.developer_patch = os.fsdecode(fix) if fix else None
        if record.resolved_before is None:
            record.resolved_before = grader.grade(os.fsencode(result["original_patch"]))
        if result["patch"] == result["original_patch"]:
            record.resolved_after = record.resolved_before
        elif record.resolved_after is None:
            record.resolved_after = grader.grade(os.fsencode(result["patch"]))
    if not record.graded:
        raise TrimError("The grading gave no answer.", "Try again with --retry-failed.")
