"""Choosing the commands that judge a change, and knowing which of its files each can judge."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from git_trim.branch import Branch
from git_trim.dialogue import Dialogue
from git_trim.errors import TrimError
from git_trim.result import Note
from git_trim.roles import has_a_tests_name, is_in_a_test_folder
from git_trim.settings import Settings
from git_trim.shell import CHECK_NAMES, INTERPRETERS, is_named_like_a_check, named_paths
from git_trim.testing.runners.projects import Project, detect_projects, detect_test, visible_paths

_MOST_SCRIPTS_OFFERED = 4


@dataclass
class Suite:
    commands: list[str]
    origin: str
    subdirectory: str = ""
    #: Commands that nobody asked for by name. One that fails on the tip is dropped.
    optional: set[str] = field(default_factory=set)
    #: Scripts that the agent deleted and that a command names: every candidate gets them back.
    restored: dict[str, bytes] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    root: Path = Path()
    changed: Sequence[str] = ()

    def sees(self, line: str) -> frozenset[str]:
        """The changed paths that a command can judge: `go test` says nothing of JavaScript.

        One project may still import another, so every command must pass on every candidate.
        """
        return frozenset(visible_paths(self.root, self.subdirectory, line, self.changed))


def choose_suite(branch: Branch, settings: Settings, dialogue: Dialogue, isolated: bool) -> Suite:
    """Flags, else settings, else the trajectory, else detection. It may be empty."""
    repository = branch.repository
    changed = [change.path for change in branch.changes]
    if settings.test and settings.test is not settings.saved_test:
        suite = Suite(list(dict.fromkeys(settings.test)), "--test", repository.subdirectory)
    elif settings.test or settings.projects:
        suite = _from_settings(settings, repository.root, changed)
    else:
        suite = _from_trajectory(branch, dialogue, settings.trust_log or isolated)
        if not suite.commands:
            notes = suite.notes
            suite = _detected(repository.root, repository.subdirectory, changed)
            suite.notes = notes
    if not branch.trajectory.checks:
        _offer_deleted_scripts(suite, branch, settings.trust_log)
    suite.restored = _scripts_named_by(suite.commands, suite.subdirectory, branch)
    suite.root, suite.changed = repository.root, changed
    return suite


def _from_settings(settings: Settings, root: Path, changed: Sequence[str]) -> Suite:
    """`test` always runs. A project's commands run if the change touches it, or touches none."""
    for folder in settings.projects:
        if folder.startswith(("/", "..")) or not (root / folder).is_dir():
            raise TrimError(
                f"The 'projects' setting names {folder!r}, which is no folder of this checkout.",
                "Give each folder from the top of the repository.",
            )
    touched = [one for one in settings.projects if any(_holds(one, path) for path in changed)]
    if not touched and not settings.test:
        touched = list(settings.projects)
    named = [Project(folder, line) for folder in touched for line in settings.projects[folder]]
    detected = []
    if not settings.test:
        rest = [path for path in changed if not any(_holds(folder, path) for folder in touched)]
        detected = [_from_the_top(project) for project in detect_projects(root, "", rest)]
    commands = [*settings.test, *map(_from_the_top, named)]
    optional = set(detected) - set(commands)
    return Suite(list(dict.fromkeys(commands + detected)), "settings", optional=optional)


def _holds(folder: str, path: str) -> bool:
    return folder == "." or path.startswith(f"{folder}/")


def _from_the_top(project: Project) -> str:
    if project.folder in ("", "."):
        return project.command
    folder = f"./{project.folder}" if project.folder.startswith("-") else project.folder
    return f"cd {shlex.quote(folder)} && {project.command}"


def _detected(root: Path, start: str, changed: Sequence[str]) -> Suite:
    projects = detect_projects(root, start, changed)
    if len(projects) > 1:
        # A lesser project may be an example or a fixture, whose tests were never meant to pass.
        commands = [_from_the_top(project) for project in projects]
        return Suite(commands, "detected", optional=set(commands[1:]))
    if projects:
        return Suite([projects[0].command], "detected", projects[0].folder)
    for folder in (start, ""):
        command = detect_test(root / folder, changed)
        if command:
            return Suite([command], "detected", folder)
    return Suite([], "detected")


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
    unused = sorted(branch.trajectory.deleted_scripts.keys() - used.keys())
    # A deleted file of the suite is no script: by itself it would define its tests and run none.
    unused = [path for path in unused if not (is_in_a_test_folder(path) and has_a_tests_name(path))]
    commands = []
    for start in CHECK_NAMES:
        for path in unused:
            interpreter = INTERPRETERS.get(posixpath.splitext(path)[1])
            if interpreter and posixpath.basename(path).startswith(start):
                script = posixpath.relpath(path, suite.subdirectory or ".")
                commands.append(shlex.join((interpreter, script)))
    del commands[_MOST_SCRIPTS_OFFERED:]
    if trusted:
        suite.commands += commands
        suite.optional.update(commands)
    elif commands:
        flags = " ".join(f"--test {shlex.quote(command)}" for command in commands)
        text = f"The branch added and then deleted scripts that could be extra checks. Add: {flags}"
        suite.notes.append(Note("extra-check", text))


def _scripts_named_by(commands: Iterable[str], folder: str, branch: Branch) -> dict[str, bytes]:
    deleted = branch.trajectory.deleted_scripts
    named = set()
    for command in commands:
        for path in named_paths(command, folder):
            # As a module, only a script's kind of name counts: no file may stand in for a runner.
            if posixpath.basename(path) in command or is_named_like_a_check(path):
                named.add(path)
    paths = with_their_helpers([path for path in deleted if path in named], deleted)
    return {path: deleted[path] for path in paths}


def with_their_helpers(scripts: Sequence[str], files: dict[str, bytes]) -> list[str]:
    """The scripts, and those of `files` whose name or top folder they mention."""
    found = list(scripts)
    for script in found:
        text = files[script].decode(errors="replace")
        for path in files:
            name = posixpath.splitext(path.partition("/")[0])[0]
            if name in text and path not in found:
                found.append(path)
    return found
