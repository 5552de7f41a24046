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

_SOURCE_SUFFIXES = frozenset(INTERPRETERS).union(*(runner.suffixes for runner in RUNNERS))
_MANIFESTS = frozenset(name for runner in RUNNERS for name in runner.manifests)
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory", "--project")


class Project(NamedTuple):
    folder: str  # From the top of the checkout, and empty there.
    command: str


def detect_test(folder: Path, changed: Collection[str] = (), portable: bool = False) -> str | None:
    """This folder's command. A project in several languages gets the one for the `changed` files.

    If `portable`, the command is fit to be saved: it names no path of this machine.
    """
    suffixes = Counter(_suffix(path) for path in changed)

    def changed_files(runner: Runner) -> int:
        return sum(count for suffix, count in suffixes.items() if runner.is_usual_for(suffix))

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
        for runner in RUNNERS:
            if not runner.is_usual_for(suffix):
                continue
            found = [folder for folder in _folders_from(directory) if command_in(folder, runner)]
            if found:
                folder = _best_folder(root, start, runner, found)
                return Project(folder, command_in(folder, runner) or "")
        return None

    counts = Counter(project_of(posixpath.dirname(path), _suffix(path)) for path in changed)
    return [project for project, _ in counts.most_common() if project]


def _best_folder(root: Path, start: str, runner: Runner, nearest_first: list[str]) -> str:
    if start and start in nearest_first:
        return start
    # A workspace's tests include those of the projects that depend on the changed one.
    workspaces = [folder for folder in nearest_first if runner.is_workspace(root / folder)]
    return workspaces[-1] if workspaces else nearest_first[0]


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
    if not commands:
        return set(paths)
    visible: set[str] = set()
    # Beside a command that is known to run code, `echo` or a linter adds nothing.
    for command in list(filter(_runs_code, commands)) or commands:
        runner = _language_of(command)
        top = top_of(_directory_of(command), runner.manifests if runner else _MANIFESTS)
        visible.update(path for path in paths if is_visible(path, top, runner))
    return visible


def _runs_code(command: SimpleCommand) -> bool:
    program = _program_of(command)
    is_a_script = program.startswith("./") or _suffix(program) in INTERPRETERS
    is_a_build_tool = any(program in runner.build_tools for runner in RUNNERS)
    return bool(call_of(command) or interpreter_of(program)) or is_a_script or is_a_build_tool


def _language_of(command: SimpleCommand) -> Runner | None:
    """A runner for the files that the command can load, or None if it may load any."""
    call = call_of(command)
    if call and call.runner.suffixes:
        return call.runner
    program = _program_of(command)
    interpreter = interpreter_of(program)
    suffixes = {suffix for suffix in INTERPRETERS if INTERPRETERS[suffix] == interpreter}
    suffixes.add(_suffix(program))
    for runner in RUNNERS:
        programs = {*runner.build_tools, *(one.split()[0] for one in runner.commands)}
        is_its_tool = program in programs or command.program in programs
        if runner.suffixes and (is_its_tool or suffixes.intersection(runner.suffixes)):
            return runner
    return None


def _program_of(command: SimpleCommand) -> str:
    return command.words[unwrapped(command.words)] if command.words else ""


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
