"""A whole batch: what is left to do, doing it, and writing the folder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from git_trim.batch.display import render_chart
from git_trim.batch.folder import Folder
from git_trim.batch.processes import Finished
from git_trim.batch.record import Record
from git_trim.batch.summary import summarise
from git_trim.batch.task import Task


class Batch:
    def __init__(self, folder: Folder, tasks: Sequence[Task]) -> None:
        """`tasks` are all the instances, so that the summary covers those of earlier calls too."""
        self._folder = folder
        self._tasks = tasks
        self._records: dict[str, Record] = {}
        for task in tasks:
            record = folder.load(task.instance)
            if record and record.inputs == task.new_record().inputs:
                self._records[record.name] = record

    def remaining(self, chosen: Sequence[Task], retry_failed: bool) -> list[Task]:
        left = []
        for task in chosen:
            record = self._records.get(task.instance.name)
            if record is None:
                left.append(task)
            elif record.error:
                if retry_failed:
                    left.append(replace(task, earlier=record))
            elif task.grade and record.result and not record.graded:
                left.append(replace(task, earlier=record))
        return left

    def collect(self, finished: Finished, announce: Callable[[Record], None]) -> None:
        with closing(finished):
            for task, record in finished:
                self._folder.save(task.instance, record)
                self._records[record.name] = record
                announce(record)

    def write_summary(self, chosen: Sequence[Task], model: str) -> dict[str, Any]:
        names = {task.instance.name for task in chosen} | self._records.keys()
        ordered = (self._records.get(task.instance.name) for task in self._tasks)
        records = [record for record in ordered if record]
        summary = summarise(records, len(names))
        self._folder.write_predictions(records, model)
        self._folder.write_json("summary.json", summary)
        self._folder.write("chart.svg", render_chart(summary))
        return summary
