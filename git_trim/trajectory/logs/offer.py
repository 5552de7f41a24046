"""Choosing which of a log's checks to offer as tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from git_trim.trajectory.logs.steps import CheckHistory, Timeline
from git_trim.trajectory.model import OfferedCheck
from git_trim.trajectory.runners import RUNNER, SCRIPT, SNIPPET
from git_trim.trajectory.side_effects import only_checks, reaches_out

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
) -> list[OfferedCheck]:
    """The best few.

    Of a path in the tree, `source_of` gives the text that a run would find, `is_from_log` says
    that only the log has it, and `is_projects` that it was there before the agent.
    """
    checks: dict[str, OfferedCheck] = {}
    taken: Counter[str] = Counter()

    def rank(history: CheckHistory) -> tuple[object, ...]:
        script = history.portable.script
        return script is None or source_of(script) is not None, _promise(history), history.order

    for history in sorted(timeline.checks.values(), key=rank, reverse=True):
        portable, script = history.portable, history.portable.script
        key = _SAME_TESTS.sub("", portable.text)
        fails_on_tip = history.last.passed is False and history.step == len(timeline.steps) - 1
        if fails_on_tip or not portable.is_self_contained or key in checks:
            continue
        kind, code = history.last.invocation.kind, source_of(script) if script else None
        scripts = list(filter(is_from_log, portable.paths))
        if script and (kind == SCRIPT or (code and not is_projects(script))):
            scripts.append(script)
        kind = SCRIPT if scripts else kind
        texts = map(source_of, scripts)
        if taken[kind] < _MOST[kind] and all(t is not None and only_checks(t) for t in texts):
            taken[kind] += 1
            # A project's own runner script may set much else going.
            is_known = portable.known_runner and kind == RUNNER and not reaches_out(code or "")
            checks[key] = OfferedCheck(portable.text, is_known)
    return list(checks.values())


def _promise(history: CheckHistory) -> tuple[bool, ...]:
    """One that failed and then passed notices the change; one that was repeated was meant to."""
    passed = bool(history.last.passed)
    is_snippet = history.last.invocation.kind == SNIPPET
    return passed and history.has_failed, not is_snippet, passed and history.was_repeated, passed
