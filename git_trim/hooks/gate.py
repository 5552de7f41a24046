"""Checking a commit or a push for slop, and saying what to do about it.

Git waits for this, so only the rules run. The command that is printed runs the tests.
"""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import time
from dataclasses import replace
from typing import NamedTuple

from git_trim.branch import NothingToTrim
from git_trim.deliver import Delivery
from git_trim.deliver.attempts import attempted_paths, forget_attempts
from git_trim.deliver.refusals import refusal_to_apply
from git_trim.errors import TrimError
from git_trim.git.repository import Repository, short_name
from git_trim.git.span import resolve_span
from git_trim.hooks import say
from git_trim.hooks.framework import is_in_framework, leave_hook_environment
from git_trim.hooks.launcher import own_path
from git_trim.hooks.pushes import Push
from git_trim.hooks.rival import PROGRAM, find_rival
from git_trim.preview import preview
from git_trim.report.sections import sections_of
from git_trim.report.wording import visible
from git_trim.result import Interrupted, Reason, Result, Status
from git_trim.settings import Settings

DEFAULT_SECONDS = 60
_MOST_ROWS = 20


class _Fix(NamedTuple):
    """How the slop comes out."""

    arguments: list[str]  # Of the command that is printed.
    revisions: str | None = None
    settings: Settings | None = None  # If the hook may do it by itself.


class Gate:
    """One serves all the branches of a push, so that they share a time budget."""

    def __init__(self, repository: Repository, action: str) -> None:
        leave_hook_environment()
        self._repository = repository
        self._action = action
        self._started = time.monotonic()

    def commit(self, settings: Settings) -> bool:
        """Whether the commit may go on."""
        settings = _for_a_hook(settings)
        staged = replace(settings, staged=True)
        result = self._find_slop(None, staged, "", "the staged changes")
        if result is None:
            return True
        # `commit -a` and `commit PATH` stage into an index that git drops when it is stopped.
        index = self._repository.index
        if index.suffix != ".lock":
            fix = _Fix(["--staged", "--apply"], None, staged)
        elif index.name == "index.lock":
            fix = _Fix(["--worktree", "--apply"], None, replace(settings, worktree=True))
        else:
            # After `commit PATH`, the other files are work in progress that nobody asked about.
            here = self._repository.root / os.environ.get("GIT_PREFIX", "")
            paths = {self._repository.root / piece.path for piece in result.removed}
            named = sorted(os.path.relpath(path, here) for path in paths)
            fix = _Fix(["--worktree", "--apply", "--", *named])
        return self._act(result, "the staged changes", fix, settings.hook)

    def push(self, base: str, push: Push, settings: Settings) -> bool:
        """Whether the push may go on."""
        settings, branch = _for_a_hook(settings), push.branch(self._repository)
        where = f"the new commits of {visible(short_name(branch or push.remote_ref) or 'HEAD')}"
        result = self._find_slop(f"{base}..{push.commit}", settings, push.commit, where)
        if result is None:
            return True
        fix = self._rewrite(base, branch, result.head, settings)
        if fix is None:
            revisions = f"{base[:12]}..{result.head[:12]}"
            fix = _Fix([revisions, "--branch", f"trimmed-{result.head[:8]}"])
        if settings.settings_from:
            fix.arguments[1:1] = ["--settings-from", result.head[:12]]
        return self._act(result, where, fix, settings.hook)

    def _rewrite(self, base: str, branch: str | None, head: str, settings: Settings) -> _Fix | None:
        """The fix that changes the branch itself, if that can be done."""
        repository = self._repository
        if not branch or repository.resolve(branch) != head:
            return None
        name = short_name(branch)
        if repository.git.optional("rev-parse", "--symbolic-full-name", name) != branch:
            name = branch  # A tag has the same name.
        revisions = f"{base[:12]}..{name}"
        span = resolve_span(repository, revisions)
        refusal = refusal_to_apply(repository, span, settings.commits)
        if refusal is None:
            return _Fix([revisions, "--apply"], revisions, settings)
        say(visible(refusal.cause))
        if refusal_to_apply(repository, span, settings.commits, force=True):
            return None
        return _Fix([revisions, "--apply", "--force"])

    def _find_slop(
        self, revisions: str | None, settings: Settings, commit: str, where: str
    ) -> Result | None:
        """The rules' result, if it is a reason to stop and there is a way to take it out."""
        try:
            result = preview(self._repository, revisions, settings)
        except NothingToTrim:
            return None
        paths = {piece.path for piece in result.removed if piece.reason is not Reason.COSMETIC}
        if not paths:
            return None
        if not result.tests and settings.env == ("local",):
            _list(result, f"not checked: there is no test command. The rules see slop in {where}.")
            _show("To save a test command:", _command("init"))
            return None
        if paths == attempted_paths(self._repository, commit, paths):
            _list(result, f"not stopping again: the command was run, and left this in {where}.")
            return None
        _check_environments(settings)
        return result

    def _act(self, result: Result, where: str, fix: _Fix, mode: str) -> bool:
        # A framework has put unstaged work aside, and could not lay it over changed files.
        if mode == "apply" and fix.settings and not is_in_framework():
            say(f"testing a removal with {_tests(result)}")
            try:
                return not self._apply(fix.revisions, fix.settings)
            except TrimError as error:
                forget_attempts(self._repository)  # The user's own call may fare better.
                say(f"nothing was removed: {visible(error.cause)}")
        _list(result, f"found slop in {where}. It is not yet tested.")
        print(f"The command below first tests the removal with {_tests(result)}", file=sys.stderr)
        # With --check, the command removes what was listed and nothing more.
        first, *others = fix.arguments
        _show("To remove it:", _command(first, "--check", "--commits", "keep", *others))
        if mode == "warn":
            return True
        _show(f"To {self._action} it as it is:", f"git {self._action} --no-verify")
        return False

    def _apply(self, revisions: str | None, settings: Settings) -> bool:
        """Whether anything was removed."""
        from git_trim.trim import run_trim

        seconds = self._started + (settings.max_time or DEFAULT_SECONDS) - time.monotonic()
        if seconds <= 0:
            raise _out_of_budget()
        settings = replace(settings, max_time=seconds)
        try:
            result = run_trim(self._repository, revisions, settings, Delivery(apply=True))
        except Interrupted as interrupt:
            result = interrupt.result
            if not result.applied_to:
                forget_attempts(self._repository)
                raise
        if not result.applied_to:
            if result.status is Status.PARTIAL:
                raise _out_of_budget()
            return False
        _list(result, f"found slop in {visible(result.applied_to)}, and removed it.")
        for note in result.notes:
            if note.kind in ("history", "stack"):
                print(visible(note.text), file=sys.stderr)
        undo = _command(*shlex.split(result.next_command or "")[2:])
        _show(f"Have a look, then {self._action} again. To take it back:", undo)
        return True


def _for_a_hook(settings: Settings) -> Settings:
    return replace(settings, check=True, commits="keep", staged=False, worktree=False)


def _check_environments(settings: Settings) -> None:
    """Raise now what would stop the printed command before it has noted its attempt."""
    if settings.env != ("local",) or settings.env_option or settings.env_tables:
        from git_trim.environments import open_plugins

        with open_plugins(settings, Delivery(apply=True)):
            pass


def _out_of_budget() -> TrimError:
    return TrimError("The budget ran out.", "Raise max-time or max-runs in the settings.")


def _tests(result: Result) -> str:
    return ", ".join(f"`{visible(test)}`" for test in result.tests) or "the chosen environment"


def _list(result: Result, heading: str) -> None:
    entries = sections_of(result).removed
    say(heading)
    for entry in entries[:_MOST_ROWS]:
        kind = entry.pieces[0].reason if entry.pieces else entry.kind
        print(f"  {entry.location}  {kind}: {visible(entry.why)}", file=sys.stderr)
    if len(entries) > _MOST_ROWS:
        print(f"  and {len(entries) - _MOST_ROWS:,} more", file=sys.stderr)


def _show(purpose: str, command: str) -> None:
    print(f"{purpose}\n  {command}", file=sys.stderr)


def _command(*arguments: str) -> str:
    """By a name that leads to this program from the user's shell."""
    if not shutil.which(PROGRAM):
        return shlex.join([own_path() or PROGRAM, *arguments])
    return shlex.join(["git", "trim-slop" if find_rival() else "trim", *arguments])
