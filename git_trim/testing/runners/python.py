"""Python, whatever starts it: its shim, its environments, and tools that start its runners."""

from __future__ import annotations

import marshal
import os
import re
import sys
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from git_trim.shell import program_name
from git_trim.testing.runners.base import Call, Runner, text_of

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.environment import Coverage
    from git_trim.testing.runners.launch import Launch

_SHIM = os.path.join(os.path.dirname(__file__), "shim")
_OLDEST_MARSHAL = 2  # The project's Python may be older than ours.


class Python(Runner):
    name = "python"
    commands: Sequence[str] = ("nose", "nose2", "nosetests", "trial", "doctest", "hatch test")
    suffixes = (".py", ".pyi")
    manifests = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt")
    may_be_hidden = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        program = program_name(words[0])
        if program == "tox":
            return not {"exec", "e", "devenv", "d"}.intersection(words)
        if program == "nox":
            return _runs_test_sessions(words)
        return super().is_started_by(words)

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        request = {
            "tree": str(launch.tree),
            "records": str(launch.records.file(self.name)),
            "report": str(launch.report),
            "fail_fast": launch.command.fail_fast,
            "only_tests": [str(name) for name in launch.command.only_tests],
            "watched": launch.watched([".py"]),
        }
        file = launch.folder / "python.request"
        file.write_bytes(marshal.dumps(request, _OLDEST_MARSHAL))
        launch.variables["GIT_TRIM_PYTHON"] = str(file)
        launch.variables.pop("GIT_TRIM_TEST", None)
        launch.prepend_to_path("PYTHONPATH", _SHIM)
        _share_poetry_environment(launch)

    def coverage(self, launch: Launch, calls: Sequence[Call]) -> Coverage | None:
        return launch.records.coverage(self.name, launch.watched([".py"]))


def _runs_test_sessions(words: Sequence[str]) -> bool:
    """A project's other nox sessions may publish or reformat."""
    for at, word in enumerate(words):
        if re.match(r"-[setk]$|--(session|tag|keyword)", word):
            sessions = [one for one in words[at:] if not re.fullmatch(r"-[\w-]*", one)]
            return all("test" in session for session in sessions)
    return True


def project_python(folder: Path, portable: bool, package: str) -> str:
    """The words that start the Python which has the project's dependencies, and `package`."""
    import shlex
    import shutil

    for top in _up_to_the_checkout(folder):
        for name in (".venv", "venv"):
            if any((top / name).glob(f"lib/*/site-packages/{package}")) or (
                (top / name / "bin" / package).exists()
            ):
                return shlex.quote(os.path.relpath(top / name / "bin/python", folder))
    if not os.environ.get("VIRTUAL_ENV"):
        for top in _up_to_the_checkout(folder):
            if (top / "uv.lock").exists() and shutil.which("uv"):
                return f"uv run {_uv_options(folder, package)}python"
            if _uses_poetry(top) and shutil.which("poetry"):
                return "poetry run python"
    for name in ("python", "python3"):
        if shutil.which(name):
            return name
    return "python" if portable else shlex.quote(sys.executable)


def _up_to_the_checkout(folder: Path) -> list[Path]:
    folders = [folder, *folder.parents]
    for count, top in enumerate(folders, 1):
        if (top / ".git").exists():
            return folders[:count]
    return [folder]


def _uv_options(folder: Path, package: str) -> str:
    """uv installs the `dev` group by itself, but tests often have a group or an extra."""
    import shlex
    import tomllib

    try:
        manifest = tomllib.loads(text_of(folder / "pyproject.toml"))
        groups = dict(manifest.get("dependency-groups", {}))
        extras = dict(manifest.get("project", {}).get("optional-dependencies", {}))
    except (ValueError, TypeError, AttributeError):
        return ""
    if package in str(groups.get("dev")):
        return ""
    for option, table in (("--group", groups), ("--extra", extras)):
        for name, requirements in table.items():
            if package in str(requirements):
                return f"{option} {shlex.quote(name)} "
    return ""


def _uses_poetry(folder: Path) -> bool:
    return (folder / "poetry.lock").exists() or "[tool.poetry" in text_of(folder / "pyproject.toml")


def _share_poetry_environment(launch: Launch) -> None:
    """Poetry finds an environment by the project's path, so in a copy it would make a new one."""
    for command in launch.commands:
        if command.program == "poetry" and "VIRTUAL_ENV" not in launch.variables:
            project = launch.context.root / os.path.relpath(command.directory, launch.tree)
            environment = _poetry_environment(project)
            if environment and not (project / ".venv").exists():
                launch.variables["VIRTUAL_ENV"] = environment


@cache
def _poetry_environment(project: Path) -> str:
    import subprocess

    try:
        question = ["poetry", "env", "info", "--path"]
        answer = subprocess.run(question, cwd=project, capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return answer.stdout.strip()
