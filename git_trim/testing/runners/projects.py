"""A checkout's projects: which command tests a changed file, and which files a command can see."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from git_trim.shell import (
    INTERPRETERS,
    START,
    SimpleCommand,
    interpreter_of,
    locate,
    simple_commands,
)
from git_trim.testing.runners import RUNNERS, call_of, unwrapped
from git_trim.testing.runners.base import Runner

_SOURCE_SUFFIXES = frozenset(suffix for runner in RUNNERS for suffix in runner.suffixes)
_MANIFESTS = frozenset(name for runner in RUNNERS for name in runner.manifests)
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory", "--project")
#: These run none of the project's code.
_PLUMBING = frozenset(
    "cat cp echo grep head ls mkdir mv printf rm sed set sleep sort source . tail tee touch true "  # noqa: SIM905
    "wc".split()
)


class Project(NamedTuple):
    folder: str  # From the top of the checkout, and empty there.
    command: str


def detect_test(folder: Path, changed: Collection[str] = (), portable: bool = False) -> str | None:
    """This folder's command. A project in several languages gets the one for the `changed` files.

    If `portable`, the command is fit to be saved: it names no path of this machine.
    """
    suffixes = Counter(_suffix(path) for path in changed)

    def changed_files(runner: Runner) -> int:
        return sum(suffixes[suffix] for suffix in runner.suffixes)

    runners = sorted(RUNNERS, key=changed_files, reverse=True)
    return next(filter(None, (runner.detect(folder, portable) for runner in runners)), None)


def detect_projects(root: Path, start: str, changed: Iterable[str]) -> list[Project]:
    """A command for each project with changed source files; the most changed first.

    The folder that the user is in counts as a project even without a manifest.
    """

    @cache
    def command_in(folder: str, runner: Runner) -> str | None:
        has_manifest = any((root / folder / name).exists() for name in runner.manifests)
        is_a_top = has_manifest or folder in ("", start)
        return runner.detect(root / folder, False) if is_a_top else None

    @cache
    def project_of(directory: str, suffix: str) -> Project | None:
        runners = [runner for runner in RUNNERS if suffix in runner.suffixes]
        if suffix not in (".c", ".h"):
            runners += [runner for runner in RUNNERS if not runner.suffixes]
        else:  # Many languages build a little C, but most C is built by make.
            runners = [runner for runner in RUNNERS if not runner.suffixes] + runners
        folders = _folders_from(directory)
        for runner in runners:
            found = [folder for folder in folders if command_in(folder, runner)]
            # A workspace's tests include those of the projects that depend on this one.
            workspaces = [folder for folder in found if runner.is_workspace(root / folder)]
            if found:
                folder = start if start and start in found else (workspaces[-1:] or found)[0]
                return Project(folder, command_in(folder, runner) or "")
        return None

    sources = (path for path in changed if _suffix(path) in _SOURCE_SUFFIXES)
    counts = Counter(project_of(posixpath.dirname(path), _suffix(path)) for path in sources)
    return [project for project, _ in counts.most_common() if project]


def visible_paths(root: Path, subdirectory: str, line: str, paths: Collection[str]) -> set[str]:
    """Those of the paths that the command could load: in its project, and in its language."""

    @cache
    def manifests_in(folder: str) -> frozenset[str]:
        return frozenset(name for name in _MANIFESTS if (root / folder / name).exists())

    def top_of(directory: str, manifests: Collection[str]) -> str:
        tops = (
            one for one in _folders_from(directory) if manifests_in(one).intersection(manifests)
        )
        return next(tops, "")

    def is_visible(path: str, top: str, runner: Runner | None) -> bool:
        if top and not path.startswith(f"{top}/"):
            return False
        if runner is None:
            return True
        if _suffix(path) in _SOURCE_SUFFIXES:
            return _suffix(path) in runner.suffixes
        # Data belongs to the nearest project, which may be one in another language.
        nearest = top_of(posixpath.dirname(path), _MANIFESTS)
        return len(nearest) <= len(top) or not manifests_in(nearest).isdisjoint(runner.manifests)

    commands = simple_commands(line, locate(START, subdirectory))
    commands = [command for command in commands if command.program not in _PLUMBING]
    if not commands:
        return set(paths)
    visible: set[str] = set()
    for command in commands:
        runner = _language_of(command)
        top = top_of(_directory_of(command), runner.manifests if runner else _MANIFESTS)
        visible.update(path for path in paths if is_visible(path, top, runner))
    return visible


def _language_of(command: SimpleCommand) -> Runner | None:
    """A runner for the files that the command can load, or None if it may load any."""
    call = call_of(command)
    if call and call.runner.suffixes:
        return call.runner
    if not command.words:
        return None
    interpreter = interpreter_of(command.words[unwrapped(command.words)])
    suffixes = {suffix for suffix in INTERPRETERS if INTERPRETERS[suffix] == interpreter}
    return next((runner for runner in RUNNERS if suffixes.intersection(runner.suffixes)), None)


def _directory_of(command: SimpleCommand) -> str:
    directory, previous = command.directory, ""
    for word in command.words:
        option, equals, value = word.partition("=")
        if previous in _FOLDER_OPTIONS:
            directory = locate(directory, word)
        elif equals and option in _FOLDER_OPTIONS:
            directory = locate(directory, value)
        previous = word
    return directory[len(START) + 1 :] if directory.startswith(f"{START}/") else ""


def _folders_from(directory: str) -> list[str]:
    """It and those above it, up to the top."""
    folders = [directory]
    while folders[-1]:
        folders.append(posixpath.dirname(folders[-1]))
    return folders


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]
