"""Running tasks on a Dask cluster."""

from __future__ import annotations

from collections.abc import Sequence

from git_trim.batch.processes import Finished, run_in_process
from git_trim.batch.record import Record
from git_trim.batch.task import Task
from git_trim.errors import TrimError


def run_on_cluster(tasks: Sequence[Task], address: str) -> Finished:
    """The scheduler gives a dead worker's tasks to the others."""
    try:
        import distributed
    except ImportError:
        raise TrimError(
            "--scheduler needs Dask.", "Run `pip install 'git-trim-slop[dask]'`."
        ) from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TrimError(
            f"No Dask scheduler answers at {address}.", "Check --scheduler.", str(error)
        ) from None
    with client:
        futures = {client.submit(_run_on_worker, task, pure=False): task for task in tasks}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            task = futures.pop(future)
            if future.cancelled():
                raise TrimError(
                    "The Dask scheduler has gone away.", "Run the same command again to resume."
                )
            fault = future.exception()
            yield task, task.failed(f"On Dask: {fault!r}") if fault else future.result()
            future.release()


def _run_on_worker(task: Task) -> Record:
    from distributed import get_worker

    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return run_in_process(task, unwanted=lambda: state.state == "cancelled")
