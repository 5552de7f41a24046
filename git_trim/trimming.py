"""The orchestrator: trajectory, pieces, search, result, delivery."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from git_trim.budget import Budget
from git_trim.conclusion import conclude
from git_trim.deciding.verdicts import Evidence
from git_trim.delivery import Delivery
from git_trim.dialogue import Dialogue
from git_trim.errors import TrimError
from git_trim.folders import cache_for
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from git_trim.plan import make_plan
from git_trim.result import Interrupted, Result, Status
from git_trim.settings import Settings
from git_trim.subject import open_subject
from git_trim.suite import choose_suite
from git_trim.trajectory.failures import recorded_failures

if TYPE_CHECKING:
    from git_trim.environment import Plugin

_SILENCE = Dialogue()
_PROPOSE_ONLY = Delivery()


def run_trim(
    repository: Repository | None,
    revisions: str | None,
    settings: Settings,
    delivery: Delivery = _PROPOSE_ONLY,
    dialogue: Dialogue = _SILENCE,
) -> Result:
    """`repository` may be None if an environment supplies one."""
    budget = Budget(
        settings.max_runs or math.inf, time.monotonic() + (settings.max_time or math.inf)
    )
    # Plugins take a while to find, and --check may need none.
    is_usual = settings.env == ("local",) and not settings.env_option
    plugins = [] if is_usual else _load_plugins(settings, delivery)
    with ExitStack() as cleanup:
        cleanup.callback(lambda: _close(plugins))
        repository = _supplied_repository(plugins, delivery) or repository or Repository()
        subject = cleanup.enter_context(
            open_subject(repository, revisions, _source(settings), settings.log, settings.patch)
        )
        if delivery != _PROPOSE_ONLY:
            from git_trim.delivery.handover import check_delivery, deliver

            check_delivery(subject, delivery)
        runners = [plugin for plugin in plugins if getattr(plugin, "runs_commands", False)]
        isolated = bool(runners) and all(getattr(runner, "isolated", False) for runner in runners)
        suite = choose_suite(subject, settings, dialogue, isolated)
        plan = make_plan(subject, settings, suite)
        if settings.check and not (plan.suspects or recorded_failures(subject.trajectory)):
            evidence = Evidence(suite.commands, [plugin.name for plugin in plugins] or ["local"])
        else:
            from git_trim.deciding.running import decide

            plugins = plugins or _load_plugins(settings, delivery)
            evidence = decide(subject, plan, suite, settings, plugins, budget, dialogue)
            evidence.notes += suite.notes
        result, message = conclude(subject, plan, evidence, budget, delivery.message)
        if result.status is Status.INTERRUPTED:
            raise Interrupted(result)
        return result if delivery == _PROPOSE_ONLY else deliver(subject, result, delivery, message)


def _close(plugins: Sequence[Plugin]) -> None:
    with ExitStack() as each:
        for plugin in plugins:
            each.callback(plugin.close)


def _source(settings: Settings) -> Source:
    if settings.staged and settings.worktree:
        raise TrimError("--staged and --worktree cannot be combined.", "Choose one.")
    return (
        Source.STAGED
        if settings.staged
        else Source.WORKTREE
        if settings.worktree
        else Source.COMMITS
    )


def _load_plugins(settings: Settings, delivery: Delivery) -> list[Plugin]:
    from git_trim.environments import load_plugins

    plugins = load_plugins(settings)
    for plugin in plugins:
        if (delivery.apply or delivery.branch) and not getattr(plugin, "tests_behaviour", True):
            raise TrimError(
                f"The {plugin.name} environment runs no tests, so its result cannot be applied.",
                "Leave out --apply and --branch, or choose an environment that tests.",
            )
    return plugins


def _supplied_repository(plugins: Sequence[Plugin], delivery: Delivery) -> Repository | None:
    for plugin in plugins:
        if supply := getattr(plugin, "supply_repository", None):
            checkout: Path | None = supply(cache_for(Path(plugin.name)))
            if checkout and (delivery.apply or delivery.branch):
                raise TrimError(
                    f"The {plugin.name} environment brings its own repository, not yours.",
                    "Use --output FILE.",
                )
            if checkout:
                return Repository(checkout)
    return None
