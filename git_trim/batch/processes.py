"""Running tasks: here or on Dask workers, each in a process that cannot take the others down."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from git_trim.batch.record import Record
from git_trim.batch.task import Task

Finished = Generator[tuple[Task, Record], None, None]
_SECONDS_TO_CLEAN_UP = 60


def run_locally(tasks: Sequence[Task], workers: int) -> Finished:
    stop = threading.Event()
    pool = ThreadPoolExecutor(workers)
    try:
        futures = {pool.submit(run_in_process, task, stop.is_set): task for task in tasks}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def run_in_process(task: Task, unwanted: Callable[[], bool]) -> Record:
    """The child stops when its input closes, which it also does if this process is killed."""
    with (
        tempfile.TemporaryFile() as answer,
        tempfile.TemporaryFile() as messages,
        subprocess.Popen(
            # -P: the directory is the user's, and may hold modules named like ours.
            # -X utf8: patches become text in the same way whatever the locale.
            [sys.executable, "-P", "-X", "utf8", "-m", "git_trim.batch.child"],
            cwd=task.directory,
            stdin=subprocess.PIPE,
            stdout=answer,
            stderr=messages,
            start_new_session=True,
        ) as child,
    ):
        assert child.stdin
        with suppress(BrokenPipeError):
            pickle.dump(task, child.stdin)
            child.stdin.flush()
        while child.poll() is None and not unwanted():
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
        with suppress(BrokenPipeError):
            child.stdin.close()
        try:
            child.wait(_SECONDS_TO_CLEAN_UP)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
        answer.seek(0)
        messages.seek(0)
        if child.wait() == 0:
            record: Record = pickle.load(answer)
            return record
        said = messages.read()[-4000:].decode(errors="replace")
        return task.failed(f"The process ended with status {child.returncode}.\n{said}")
