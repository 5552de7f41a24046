"""Checking a commit or a push for slop, and saying what to do about it."""

from __future__ import annotations

import shlex
import shutil
import sys
import time
from dataclasses import replace

from git_trim.branch import NothingToTrim
from git_trim.deliver import Delivery
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.git.span import resolve_span
from git_trim.hooks.framework import is_in_framework
from git_trim.hooks.launcher import own_path
from git_trim.hooks.pushes import Push
from git_trim.hooks.rival import PROGRAM, find_rival
from git_trim.hooks.running import say
from git_trim.report.wording import removed_rows, visible
from git_trim.result import Result, Status
from git_trim.settings import Settings
from git_trim.trim import run_trim

DEFAULT_SECONDS = 60
_MOST_ROWS = 20


class Gate:
    """One time budget serves all the branches of a push."""

    def __init__(self, repository: Repository, settings: Settings) -> None:
        self._repository = repository
        self._settings = replace(settings, check=True, staged=False, worktree=False)
        self._deadline = time.monotonic() + (settings.max_time or DEFAULT_SECONDS)

    def commit(self) -> bool:
        """Whether the commit may go on."""
        staged = replace(self._settings, staged=True)
        result = self._find_slop(None, staged)
        if result is None:
            return True
        # `commit -a` and `commit PATH` stage into an index that git drops when it is stopped.
        index = self._repository.index
        in_own_index = index.suffix != ".lock"
        settings = staged if in_own_index else replace(self._settings, worktree=True)
        # After `commit PATH`, the other files are work in progress that nobody asked about.
        if (in_own_index or index.name == "index.lock") and self._apply("commit", None, settings):
            return False
        fix = ["--staged" if in_own_index else "--worktree", "--apply"]
        return self._advise("commit", result, "the staged changes", fix)

    def push(self, base: str, push: Push, branch: str | None) -> bool:
        """Whether the push may go on."""
        result = self._find_slop(f"{base}..{push.commit}", self._settings)
        if result is None:
            return True
        name = (branch or push.remote_ref).removeprefix("refs/heads/")
        fix = [f"{base[:12]}..{result.head[:12]}", "--branch", f"trimmed-{result.head[:8]}"]
        if branch and self._repository.resolve(branch) == result.head:
            meant = self._repository.git.optional("rev-parse", "--symbolic-full-name", name)
            revisions = f"{base[:12]}..{name if meant == branch else branch}"
            if self._apply("push", revisions, self._settings):
                return False
            fix = self._rewriting_command(revisions) or fix
        return self._advise("push", result, f"the new commits of {visible(name or 'HEAD')}", fix)

    def _rewriting_command(self, revisions: str) -> list[str] | None:
        from git_trim.deliver.refusals import refusal_to_apply

        span = resolve_span(self._repository, revisions)
        refusal = refusal_to_apply(self._repository, span, "squash")
        if refusal is None:
            return [revisions, "--apply"]
        say(visible(refusal.cause))
        is_final = refusal_to_apply(self._repository, span, "squash", force=True)
        return None if is_final else [revisions, "--apply", "--force"]

    def _find_slop(self, revisions: str | None, settings: Settings) -> Result | None:
        try:
            result = self._trim(revisions, settings, Delivery())
        except NothingToTrim:
            return None
        if result.status is Status.PARTIAL and not result.removed:
            raise _out_of_budget()
        return result if result.removed else None

    def _trim(self, revisions: str | None, settings: Settings, delivery: Delivery) -> Result:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise _out_of_budget()
        return run_trim(self._repository, revisions, replace(settings, max_time=seconds), delivery)

    def _apply(self, action: str, revisions: str | None, settings: Settings) -> bool:
        # The framework has put unstaged work aside, and could not lay it over changed files.
        if settings.hook != "apply" or is_in_framework():
            return False
        try:
            result = self._trim(revisions, settings, Delivery(apply=True))
        except TrimError as error:
            say(f"nothing was removed: {error.cause}")
            return False
        if result.applied_to:
            _list(result, f"found slop in {visible(result.applied_to)}, and removed it.")
            undo = _command(*(result.next_command or "").split()[2:])
            _show(f"Have a look, then {action} again. To take it back:", undo)
        return bool(result.applied_to)

    def _advise(self, action: str, result: Result, where: str, fix: list[str]) -> bool:
        _list(result, f"found slop in {where}.")
        # With --check, the command removes what was listed and nothing more.
        _show("To remove it:", _command(fix[0], "--check", *fix[1:]))
        if self._settings.hook == "warn":
            return True
        _show(f"To {action} it as it is:", f"git {action} --no-verify")
        return False


def _out_of_budget() -> TrimError:
    return TrimError("The budget ran out.", "Raise max-time or max-runs in the settings.")


def _list(result: Result, heading: str) -> None:
    rows = removed_rows(result)
    say(heading)
    for row in rows[:_MOST_ROWS]:
        print(
            f"  {row.location}  {row.first.reason}: {visible(row.first.evidence)}", file=sys.stderr
        )
    if len(rows) > _MOST_ROWS:
        print(f"  and {len(rows) - _MOST_ROWS:,} more", file=sys.stderr)


def _show(purpose: str, command: str) -> None:
    print(f"{purpose}\n  {command}", file=sys.stderr)


def _command(*arguments: str) -> str:
    """By a name that leads to this program from the user's shell."""
    if not shutil.which(PROGRAM):
        return shlex.join([own_path() or PROGRAM, *arguments])
    return shlex.join(["git", "trim-slop" if find_rival() else "trim", *arguments])
