"""Starting the environments, making the decision and leaving nothing running."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack

from git_trim.branch import Branch
from git_trim.budget import Budget
from git_trim.command_lines import started_scripts
from git_trim.dialogue import Dialogue
from git_trim.environment import Context, Environment, Plugin, Reviewer
from git_trim.errors import TrimError
from git_trim.folders import use_cache_for
from git_trim.plan import Plan
from git_trim.result import Note
from git_trim.search.decision import Decision
from git_trim.search.judge import Trials
from git_trim.search.verdicts import Evidence
from git_trim.settings import Settings
from git_trim.suite import Suite
from git_trim.testing.cache import Cache
from git_trim.testing.oracle import Oracle
from git_trim.testing.pool import Check, Pool
from git_trim.testing.reference import Reference

_MOST_DEFAULT_JOBS = 4  # Each job has a copy of the checkout.


def decide(
    branch: Branch,
    plan: Plan,
    suite: Suite,
    settings: Settings,
    plugins: Sequence[Plugin],
    budget: Budget,
    dialogue: Dialogue,
) -> Evidence:
    repository, span = branch.repository, branch.span
    environments = [plugin for plugin in plugins if isinstance(plugin, Environment)]
    reviewers = [plugin for plugin in plugins if isinstance(plugin, Reviewer)]
    usual_jobs = min(_processors(), _MOST_DEFAULT_JOBS)
    jobs = settings.jobs or min(one.default_jobs or usual_jobs for one in environments)
    trials = Trials(branch, plan, suite.restored)
    evidence = Evidence([], [plugin.name for plugin in plugins])
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(use_cache_for(repository.root))
        context = Context(
            *(repository.root, repository.git_dir, suite.subdirectory, span.base, span.head),
            *(branch.store.objects, folder, settings.setup, jobs),
            *(not settings.no_sandbox, settings.writable, settings.coverage),
        )
        for environment in environments:
            environment.start(context)
            if not environment.tests_behaviour:
                text = (
                    f"{environment.name} judges structure only: no test ran, so do not rely on it."
                )
                evidence.notes.append(Note("no-tests", text))
        checks = [c for one in environments for c in _checks(one, suite, settings, trials)]
        dialogue.announce(span.base, span.head, [c.line for c in checks if c.line], suite.origin)
        identity = ascii(
            [(environment.name, environment.identity()) for environment in environments]
        )
        cache = Cache(folder / "observations", identity, reads=not settings.no_cache)
        cleanup.callback(cache.prune)
        pool = Pool(jobs, budget, loads_slowly=repository.is_large)
        cleanup.callback(pool.close)
        tip = trials.of_tree(span.head)
        oracle = Oracle(Reference(pool, cache, checks, tip, evidence.notes, not settings.timeout))
        try:
            Decision(
                *(branch, plan, settings, trials, oracle, reviewers),
                *(budget, dialogue, evidence, suite.subdirectory),
            ).make()
        except TrimError as error:
            raise _with_advice(error, suite) from None
    evidence.tests = list(
        dict.fromkeys(check.line for check in oracle.reference.checks if check.line)
    )
    return evidence


def _with_advice(error: TrimError, suite: Suite) -> TrimError:
    """The trajectory may offer other checks."""
    advice = " ".join((error.next_step, *(note.text for note in suite.notes)))
    return TrimError(error.cause, advice, error.output)


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _checks(
    environment: Environment, suite: Suite, settings: Settings, trials: Trials
) -> list[Check]:
    lines = [*suite.commands, *environment.extra_commands()] if environment.runs_commands else [""]
    if not lines:
        error = TrimError(
            "There is no test command: none is given, saved or detected.",
            "Pass one, as in --test 'pytest -q', or save it with `git trim init --test CMD`.",
        )
        raise _with_advice(error, suite)
    return [
        Check(
            environment,
            line,
            settings.timeout or environment.default_timeout,
            is_script=bool(started_scripts(line, suite.subdirectory) & trials.borrowed_paths),
            is_optional=line in suite.optional,
        )
        for line in lines
    ]
