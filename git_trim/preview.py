"""What the rules say of a change, with no test run and nothing written.

Hooks and agents' feedback wait for this, so it leaves out all that only a search needs.
"""

from __future__ import annotations

from dataclasses import replace

from git_trim.branch import open_branch, source_of
from git_trim.conclusion import conclude
from git_trim.dialogue import SILENCE
from git_trim.git.repository import Repository
from git_trim.plan import make_plan
from git_trim.result import Result
from git_trim.search.needed import needed_ids
from git_trim.search.structure import remove_untried
from git_trim.secrets import Secrets
from git_trim.settings import Settings
from git_trim.suite import choose_suite


def preview(repository: Repository, revisions: str | None, settings: Settings) -> Result:
    """Sure findings count as removed, unless an earlier call found them needed."""
    with open_branch(repository, revisions, source_of(settings), settings.log) as branch:
        suite = choose_suite(branch, settings, SILENCE, isolated=False)
        plan = make_plan(branch, settings, suite)
        found = remove_untried(plan, set(needed_ids(repository.root)))
        result, _ = conclude(branch, plan, found, in_full=False)
    tests = map(Secrets(commands=suite.commands).mask_command, suite.commands)
    return replace(result, tests=tuple(tests))
