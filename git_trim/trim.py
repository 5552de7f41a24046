"""The orchestrator: trajectory, pieces, search, result, delivery."""

from __future__ import annotations

import math
import time
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from git_trim.branch import open_branch
from git_trim.budget import Budget
from git_trim.conclusion import conclude
from git_trim.deliver import Delivery
from git_trim.deliver.handover import check_delivery, deliver
from git_trim.dialogue import Dialogue
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from git_trim.plan import make_plan
from git_trim.result import Interrupted, Result, Status
from git_trim.search.verdicts import Evidence
from git_trim.settings import Settings
from git_trim.suite import choose_suite

if TYPE_CHECKING:
    from git_trim.environments import Chosen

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
    with ExitStack() as cleanup:

        def load() -> Chosen:
            from git_trim.environments import Chosen

            return cleanup.enter_context(closing(Chosen(settings, delivery)))

        # Plugins take a while to import, and --check may need none.
        chosen = None if settings.env == ("local",) and not settings.env_option else load()
        repository = (chosen and chosen.supplied_repository()) or repository or Repository()
        branch = cleanup.enter_context(
            open_branch(repository, revisions, _source(settings), settings.log, settings.patch)
        )
        check_delivery(branch, settings, delivery)
        suite = choose_suite(branch, settings, dialogue, bool(chosen and chosen.is_isolated))
        plan = make_plan(branch, settings, suite)
        if settings.check and not (plan.suspects or branch.failed_steps):
            evidence = Evidence(
                suite.commands, [p.name for p in chosen.plugins] if chosen else ["local"]
            )
        else:
            from git_trim.search.running import decide

            plugins = (chosen or load()).plugins
            evidence = decide(branch, plan, suite, settings, plugins, budget, dialogue)
            evidence.notes += suite.notes
        result, tree = conclude(branch, plan, evidence, budget)
        if result.status is Status.INTERRUPTED:
            raise Interrupted(deliver(branch, result, tree, settings, _PROPOSE_ONLY))
        return deliver(branch, result, tree, settings, delivery)


def _source(settings: Settings) -> Source:
    if settings.staged and settings.worktree:
        raise TrimError("--staged and --worktree cannot be combined.", "Choose one.")
    if settings.staged:
        return Source.STAGED
    return Source.WORKTREE if settings.worktree else Source.COMMITS
