"""Choosing which of a log's checks to offer as tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from git_trim.trajectory.checks import RUNNER, SCRIPT, SNIPPET
from git_trim.trajectory.logs.steps import CheckHistory, Timeline
from git_trim.trajectory.model import OfferedCheck
from git_trim.trajectory.side_effects import only_checks, reaches_out

# Each is run for every candidate. Scripts are quick, and are what best notices a fix.
_MOST = {RUNNER: 3, SCRIPT: 5, SNIPPET: 2}
_SAME_TESTS = re.compile(
    r" -(?:-verbos\w+[= ]?\d?|v ?\d|[vqxs]+|count=1|-tb=\w+)(?= |$)|(?<=python)[\d.]+"
)


@dataclass(frozen=True)
class Files:
    """Questions about a path in the tree."""

    text_of: Callable[[str], str | None]  # What a run would find there.
    is_only_in_log: Callable[[str], bool]
    is_the_projects: Callable[[str], bool]  # It was there before the agent.


def offer_checks(timeline: Timeline, files: Files) -> list[OfferedCheck]:
    """The best few of each kind."""
    checks: dict[str, OfferedCheck] = {}
    taken: Counter[str] = Counter()
    for history in sorted(timeline.checks.values(), key=lambda h: _rank(h, files), reverse=True):
        portable = history.portable
        key = _SAME_TESTS.sub("", portable.text)
        fails_on_tip = history.last.passed is False and history.step == len(timeline.steps) - 1
        if fails_on_tip or not portable.is_self_contained or key in checks:
            continue
        scripts = _agents_scripts(history, files)
        kind = SCRIPT if scripts else history.last.invocation.kind
        texts = map(files.text_of, scripts)
        if taken[kind] < _MOST[kind] and all(t is not None and only_checks(t) for t in texts):
            taken[kind] += 1
            # A project's own runner script may set much else going.
            code = files.text_of(portable.script) if portable.script else None
            is_known = portable.known_runner and kind == RUNNER and not reaches_out(code or "")
            checks[key] = OfferedCheck(portable.text, is_known)
    return list(checks.values())


def _agents_scripts(history: CheckHistory, files: Files) -> list[str]:
    """The files of the agent's own making that the check runs."""
    scripts = list(filter(files.is_only_in_log, history.portable.paths))
    program = history.portable.script
    if program:
        is_new = files.text_of(program) and not files.is_the_projects(program)
        if is_new or history.last.invocation.kind == SCRIPT:
            scripts.append(program)
    return scripts


def _rank(history: CheckHistory, files: Files) -> tuple[int, ...]:
    """One that failed and then passed notices the change; one that was repeated was meant to."""
    script = history.portable.script
    passed = bool(history.last.passed)
    return (
        script is None or files.text_of(script) is not None,
        passed and history.has_failed,
        history.last.invocation.kind != SNIPPET,
        passed and history.was_repeated,
        passed,
        history.position,
    )
