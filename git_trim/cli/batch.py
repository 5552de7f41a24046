"""git trim batch"""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import click

from git_trim.batch.benchmark import ChecksBatch, Grader
from git_trim.batch.cluster import run_on_cluster
from git_trim.batch.display import render_table
from git_trim.batch.folder import open_folder
from git_trim.batch.instances import find_instances
from git_trim.batch.karena import AGENTS, EVALUATIONS, KArenaChoice
from git_trim.batch.processes import run_locally
from git_trim.batch.record import Record
from git_trim.batch.running import Batch
from git_trim.batch.task import Task
from git_trim.cli.options import HELP, search_options, with_flags
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.report.document import error_document
from git_trim.report.wording import visible
from git_trim.secrets import Secrets
from git_trim.settings import load_settings


@click.command(context_settings=HELP)
@click.argument("sources", metavar="FOLDER|BRANCH|LIST...", nargs=-1, required=True)
@click.option("--output", metavar="DIR", default="trim-batch", help="Default: trim-batch.")
@click.option("--workers", metavar="N", type=click.IntRange(1), help="Trim N instances at once.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--instance", metavar="GLOB", multiple=True, help="Only these. Repeatable.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Only the first N of them.")
@click.option("--karena-db", metavar="FILE", help="kArena's index. Default: karena.db.")
@click.option("--agent-family", type=click.Choice(AGENTS), help="Only this agent's kArena runs.")
@click.option(
    "--agent-config-id",
    metavar="N",
    type=click.IntRange(0, 1 << 62),
    help="Only this configuration's.",
)
@click.option("--kgym-evaluation", type=click.Choice(EVALUATIONS), help="Default: notReproduced.")
@click.option("--retry-failed", is_flag=True, help="Try failed instances again.")
@click.option("--grade", is_flag=True, help="Grade each patch before and after.")
@click.option("--model", metavar="NAME", default="git-trim", help="The name in the predictions.")
@search_options
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def command(
    sources: tuple[str, ...],
    output: str,
    workers: int | None,
    scheduler: str | None,
    instance: tuple[str, ...],
    limit: int | None,
    karena_db: str | None,
    agent_family: str | None,
    agent_config_id: int | None,
    kgym_evaluation: str | None,
    retry_failed: bool,
    grade: bool,
    model: str,
    as_json: bool,
    **flags: Any,
) -> None:
    """Trim a folder of trajectories, or branches. Run it again to resume."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    status = 0
    try:
        karena = KArenaChoice(karena_db, agent_family, agent_config_id, kgym_evaluation)
        tasks = _tasks(sources, Path(output), karena, grade, flags)
        chosen = _choose(tasks, instance)[:limit]
        with open_folder(Path(output)) as folder:
            batch = Batch(folder, tasks)
            left = batch.remaining(chosen, retry_failed)
            try:
                with _progress(len(chosen) - len(left), len(chosen)) as announce:
                    if scheduler:
                        batch.collect(run_on_cluster(left, scheduler), announce)
                    else:
                        batch.collect(run_locally(left, workers or os.cpu_count() or 1), announce)
            except KeyboardInterrupt:
                status = 130
            finally:
                summary = batch.write_summary(chosen, model)
    except TrimError as error:
        if as_json:
            print(json.dumps(error_document(Secrets().mask_error(error))))
        raise
    print(json.dumps(summary) if as_json else f"{render_table(summary)}\n\nResults: {output}")
    if not status and any(task.instance.name in summary["failed"] for task in chosen):
        status = 2
    sys.exit(status)


def _tasks(
    sources: Sequence[str], output: Path, karena: KArenaChoice, grade: bool, flags: dict[str, Any]
) -> list[Task]:
    here, repository = Path.cwd(), None
    with suppress(TrimError):
        repository = Repository()
    settings = with_flags(load_settings(repository.root if repository else here), flags)
    settings = replace(settings, staged=False, worktree=False)
    instances = find_instances(sources, repository, output, karena)
    tasks = [Task(instance, settings, here, grade) for instance in instances]
    if not tasks:
        raise TrimError("The list names no branch.", "Give one branch or range per line.")
    with tasks[0].plugins() as plugins:
        if grade and not any(isinstance(plugin, Grader) for plugin in plugins):
            raise TrimError("No chosen environment can grade.", "Use --env swebench or --env kgym.")
        for plugin in plugins:
            if isinstance(plugin, ChecksBatch):
                plugin.check_batch(grade)
    return tasks


def _choose(tasks: list[Task], globs: Sequence[str]) -> list[Task]:
    def fits(task: Task, glob: str) -> bool:
        return any(fnmatchcase(name, glob) for name in (task.instance.id, task.instance.name))

    for glob in globs:
        if not any(fits(task, glob) for task in tasks):
            raise TrimError(
                f"No instance fits '{glob}'.", f"They have names such as {tasks[0].instance.name}."
            )
    return [task for task in tasks if not globs or any(fits(task, glob) for glob in globs)]


@contextmanager
def _progress(done: int, total: int) -> Iterator[Callable[[Record], None]]:
    """A line per instance, above a bar if there is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        row = bar.add_task("Trimming", total=total, completed=done)

        def announce(record: Record) -> None:
            nonlocal done
            done += 1
            console.print(visible(f"[{done}/{total}] {record.name}: {_news(record)}"))
            bar.advance(row)

        yield announce


def _news(record: Record) -> str:
    if record.error:
        return record.error.splitlines()[0]
    if record.result:
        return "{before} -> {after} lines".format(**record.result["lines"])
    return "no change to trim"
