"""Choosing the commands that judge a change."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from git_trim.branch import Branch
from git_trim.command_lines import named_paths
from git_trim.detection import detect_test
from git_trim.dialogue import Dialogue
from git_trim.result import Note
from git_trim.settings import Settings

_REPRODUCTION_NAMES = ("repro", "test", "verify", "check")
_INTERPRETERS = {".py": "python", ".js": "node", ".mjs": "node", ".cjs": "node"}
_MOST_SCRIPTS_OFFERED = 4


@dataclass
class Suite:
    commands: list[str]
    origin: str
    subdirectory: str = ""
    #: Commands from the trajectory. One that fails on the tip is dropped.
    optional: set[str] = field(default_factory=set)
    #: Scripts that the agent deleted and that a command names: every candidate gets them back.
    restored: dict[str, bytes] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def choose_suite(branch: Branch, settings: Settings, dialogue: Dialogue, isolated: bool) -> Suite:
    """Flags, else settings, else the trajectory, else detection. It may be empty."""
    repository, trajectory = branch.repository, branch.trajectory
    trusted = settings.trust_log or isolated
    if settings.test:
        is_saved = settings.test is settings.saved_test
        origin, folder = ("settings", "") if is_saved else ("--test", repository.subdirectory)
        suite = Suite(list(dict.fromkeys(settings.test)), origin, folder)
    else:
        suite = _from_trajectory(branch, dialogue, trusted)
    changed = [change.path for change in branch.changes]
    for folder in dict.fromkeys((repository.subdirectory, "")):
        if not suite.commands and (command := detect_test(repository.root / folder, changed)):
            suite = Suite([command], "detected", folder, notes=suite.notes)
    if not trajectory.checks:
        _offer_deleted_scripts(suite, branch, settings.trust_log)
    suite.restored = _scripts_named_by(suite.commands, suite.subdirectory, branch)
    return suite


def _from_trajectory(branch: Branch, dialogue: Dialogue, trusted: bool) -> Suite:
    checks = branch.trajectory.checks
    own = [check.command for check in checks if not check.known_runner]
    trusted = trusted or not own or dialogue.may_run(own, _scripts_named_by(own, "", branch))
    commands = [check.command for check in checks if check.known_runner or trusted]
    suite = Suite(commands, "the trajectory", optional=set(commands))
    if not trusted:
        text = (
            f"The agent also checked its work with {len(own)} script(s) of its own, which were not "
            "run. `git trim show` lists them, and --trust-log runs them."
        )
        suite.notes.append(Note("extra-check", text))
    return suite


def _offer_deleted_scripts(suite: Suite, branch: Branch, trusted: bool) -> None:
    """A reproduction script that the branch added and deleted may see what the suite cannot."""
    used = _scripts_named_by(suite.commands, suite.subdirectory, branch)
    found = [
        (rank, path)
        for path in branch.trajectory.deleted_scripts.keys() - used.keys()
        for rank, start in enumerate(_REPRODUCTION_NAMES)
        if posixpath.basename(path).startswith(start)
        and posixpath.splitext(path)[1] in _INTERPRETERS
    ]
    commands = [
        shlex.join(
            (
                _INTERPRETERS[posixpath.splitext(path)[1]],
                posixpath.relpath(path, suite.subdirectory or "."),
            )
        )
        for _, path in sorted(found)[:_MOST_SCRIPTS_OFFERED]
    ]
    if trusted:
        suite.commands += commands
        suite.optional.update(commands)
    elif commands:
        flags = " ".join(f"--test {shlex.quote(command)}" for command in commands)
        text = f"The branch added and then deleted scripts that could be extra checks. Add: {flags}"
        suite.notes.append(Note("extra-check", text))


def _scripts_named_by(commands: Iterable[str], folder: str, branch: Branch) -> dict[str, bytes]:
    deleted = branch.trajectory.deleted_scripts
    # As a module, only a script's kind of name counts: a `pytest.py` must not stand in for pytest.
    named = {
        path
        for command in commands
        for path in named_paths(command, folder)
        if (name := posixpath.basename(path)) in command or name.startswith(_REPRODUCTION_NAMES)
    }
    paths = with_their_helpers([path for path in deleted if path in named], deleted)
    return {path: deleted[path] for path in paths}


def with_their_helpers(scripts: Sequence[str], files: dict[str, bytes]) -> list[str]:
    """The scripts, and those of `files` whose name or top folder they mention."""
    found = list(scripts)
    for script in found:
        text = files[script].decode(errors="replace")
        handles = ((path, posixpath.splitext(path.partition("/")[0])[0]) for path in files)
        found += [path for path, handle in handles if handle in text and path not in found]
    return found
