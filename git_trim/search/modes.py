"""A mode is a list of stages. Whatever ends it, the result is a tree that has passed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from git_trim.errors import TrimError
from git_trim.result import Status, Strength
from git_trim.search.abandoned import possible_attempts, remove_abandoned
from git_trim.search.asking import ask
from git_trim.search.call import Call
from git_trim.search.confirmation import confirm
from git_trim.search.found import Found
from git_trim.search.needed import remember_needed
from git_trim.search.removing import remove_findings, try_picks
from git_trim.search.untested import label_the_rest, read_the_map, remove_untested, try_reversal
from git_trim.testing.budget import OutOfBudget

Stage = Callable[[Call, Found], Found]


def stages_for(call: Call) -> list[Stage]:
    """Those that may remove or label something. None if --check has nothing to test."""
    settings = call.settings
    has_attempts = bool(possible_attempts(call.branch, call.plan, may_replay=not settings.check))
    # With nothing to remove later, one run serves as both the search and the final check.
    is_last = not (has_attempts or call.dialogue.is_interactive)
    findings = partial(remove_findings, is_last=is_last)
    if settings.check and has_attempts:
        return [findings, try_reversal, remove_abandoned]
    if settings.check:
        is_wanted = any(one.strength is not Strength.SUGGESTED for one in call.plan.findings)
        return [findings] if is_wanted else []
    if settings.aggressive:
        return [remove_findings, try_reversal, read_the_map, remove_untested, try_picks]
    return [findings, try_reversal, remove_abandoned, try_picks, read_the_map, label_the_rest]


def search(call: Call) -> Found:
    try:
        with call.cleanup:
            return _search(call)
    except TrimError as error:
        raise call.secrets.mask_error(error) from None


def _search(call: Call) -> Found:
    found = Found(tuple(call.plan.findings), tests=tuple(call.suite.commands))
    stages = stages_for(call)
    if not stages:
        return found
    found = _run_stages(call, found, [_run_the_tip])
    if found.status:
        return found
    found = _run_stages(call, found, stages)
    call.budget.release_reserve()
    if call.dialogue.is_interactive:
        found = _run_last_stage(call, found, ask)
    found = _run_last_stage(call, found, confirm)
    if found.status is Status.INTERRUPTED and found.removed:
        found = replace(found, tree=call.plan.change.tree(found.removed))
    if call.tests_behaviour:
        remember_needed(call.branch.repository.root, found)
    for environment in call.environments:
        for remark in environment.remarks():
            found = found.with_note("sandbox", remark)
    return replace(found, notes=(*found.notes, *call.tester.notes, *call.suite.notes))


def _run_the_tip(call: Call, found: Found) -> Found:
    tester = call.tester
    call.budget.reserve(2 if call.candidates.borrowed_paths else 1, tester.suite_seconds)
    lines = dict.fromkeys(check.line for check in tester.on_tip if check.line)
    found = replace(found, tests=tuple(lines))
    if call.gone_from_the_start:
        found = found.with_note("failing-tip", "The tests pass only once the debug code is gone.")
    for environment in call.environments:
        if not environment.tests_behaviour:
            text = f"{environment.name} judges structure only: no test ran, so do not rely on it."
            found = found.with_note("no-tests", text)
    return found.with_note("sandbox", call.exposure) if call.exposure else found


def _run_stages(call: Call, found: Found, stages: Sequence[Stage]) -> Found:
    for stage in stages:
        try:
            found = stage(call, found)
        except OutOfBudget:
            found = replace(found, status=Status.PARTIAL)
        except KeyboardInterrupt:
            found = replace(found, status=Status.INTERRUPTED)
        if found.status:
            break
    return found


def _run_last_stage(call: Call, found: Found, stage: Stage) -> Found:
    """These run after a spent budget too, but not after Ctrl-C."""
    return found if found.status is Status.INTERRUPTED else _run_stages(call, found, [stage])
