"""One trim, from top to bottom."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace

from git_trim.branch import open_branch, source_of
from git_trim.choices import plan_with_choices
from git_trim.conclusion import conclude
from git_trim.deliver import Delivery
from git_trim.deliver.handover import check_delivery, deliver
from git_trim.dialogue import SILENCE, Dialogue
from git_trim.environments import are_isolated, open_plugins, supplied_repository
from git_trim.git.repository import Repository
from git_trim.result import Interrupted, Result, Status
from git_trim.search.call import Call
from git_trim.search.modes import search
from git_trim.secrets import Secrets
from git_trim.settings import Settings
from git_trim.suite import choose_suite
from git_trim.testing.budget import Budget

PROPOSE = Delivery()


def run_trim(
    repository: Repository | None,
    revisions: str | None,
    settings: Settings,
    delivery: Delivery = PROPOSE,
    dialogue: Dialogue = SILENCE,
) -> Result:
    """`repository` may be None if an environment supplies one."""
    budget = Budget.starting_now(settings.max_runs, settings.max_time)
    with ExitStack() as cleanup:
        plugins = cleanup.enter_context(open_plugins(settings, delivery))
        repository = supplied_repository(plugins, delivery) or repository or Repository()

        # Read the change and its steps, and refuse now what would be refused at the end.
        branch = cleanup.enter_context(
            open_branch(repository, revisions, source_of(settings), settings.log, settings.patch)
        )
        check_delivery(branch, settings, delivery)
        suite = choose_suite(branch, settings, dialogue, are_isolated(plugins))
        secrets = Secrets(repository.root, [*suite.commands, settings.setup])

        # Cut it into pieces, hear the rules and the reviewer, and then ask the tests.
        plan = plan_with_choices(branch, settings, suite)
        found = search(Call(branch, plan, suite, settings, plugins, dialogue, budget, secrets))

        # Say what was found, and make commits of the tree that passed.
        result, tree = conclude(branch, plan, found)
        names = tuple(plugin.name for plugin in plugins)
        result = replace(result, environments=names, runs=budget.runs, seconds=budget.seconds_spent)
        result = secrets.mask_result(result)
        if result.status is Status.INTERRUPTED:
            raise Interrupted(deliver(branch, result, tree, settings, PROPOSE))
        return deliver(branch, result, tree, settings, delivery)
