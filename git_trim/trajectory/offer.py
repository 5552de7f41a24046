"""Choosing which of a log's checks to offer as tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from git_trim.trajectory.hazards import only_checks
from git_trim.trajectory.model import Check
from git_trim.trajectory.runners import RUNNER, SCRIPT, SNIPPET
from git_trim.trajectory.steps import CheckHistory, Timeline

# Each is run for every candidate. Scripts are quick, and are what best notices a fix.
_MOST = {RUNNER: 3, SCRIPT: 5, SNIPPET: 2}
_SAME_TESTS = re.compile(
    r" -(?:-verbos\w+[= ]?\d?|v ?\d|[vqxs]+|count=1|-tb=\w+)(?= |$)|(?<=python)[\d.]+"
)


def offer_checks(
    timeline: Timeline,
    source_of: Callable[[str], str | None],
    is_from_log: Callable[[str], bool],
    is_projects: Callable[[str], bool],
) -> list[Check]:
    """The best few.

    Of a path in the tree, `source_of` gives the text that a run would find, `is_from_log` says
    that only the log has it, and `is_projects` that it was there before the agent.
    """
    checks: dict[str, Check] = {}
    taken: Counter[str] = Counter()
    for history in sorted(
        timeline.checks.values(), key=lambda h: (_promise(h), h.order), reverse=True
    ):
        portable, invocation = history.portable, history.last.invocation
        key = _SAME_TESTS.sub("", portable.text)
        fails_on_tip = history.last.passed is False and history.step == len(timeline.steps) - 1
        if fails_on_tip or not portable.is_self_contained or key in checks:
            continue
        logged = list(filter(is_from_log, portable.paths))
        script = portable.script
        is_own_script = script is not None and not is_projects(script)
        kind = SCRIPT if logged or (is_own_script and source_of(script or "")) else invocation.kind
        if taken[kind] == _MOST[kind]:
            continue
        if script is not None and kind == SCRIPT:
            logged.append(script)
        if all((code := source_of(path)) is not None and only_checks(code) for path in logged):
            taken[kind] += 1
            checks[key] = Check(portable.text, portable.known_runner and kind == RUNNER)
    return list(checks.values())


def _promise(history: CheckHistory) -> tuple[bool, ...]:
    """One that failed and then passed notices the change; one that was repeated was meant to."""
    passed = bool(history.last.passed)
    is_snippet = history.last.invocation.kind == SNIPPET
    return passed and history.has_failed, not is_snippet, passed and history.was_repeated, passed
