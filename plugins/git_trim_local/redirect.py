"""Turning a command and its variables from the user's checkout to a workspace."""

from __future__ import annotations

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from git_trim import Command, clean_variables
from git_trim_local.runner_options import runner_variables, with_runner_options

_HOLDS_PATHS = re.compile(r".*(PATH|_DIR|_ROOT|_HOME|_PREFIX|_FILE)|VIRTUAL_ENV|UV_PROJECT\w*")
_VOLATILE = re.compile(
    r"_|(OLD)?PWD|SHLVL|COLUMNS|LINES|WINDOWID|DISPLAY|PS\d|"
    r"(GIT|SSH|TERM|TMUX|ITERM|KITTY|VSCODE|XDG_SESSION|DBUS|PRE_COMMIT|GITHUB|RUNNER|CI)(_\w+)?"
)
_SHIM = str(Path(__file__).parent / "shim")


def stable_variables() -> list[tuple[str, object]]:
    """The variables that could alter a test's answer, and when PATH's packages last changed."""
    variables = clean_variables()
    # Git puts its own folder first when it starts a subcommand or a hook.
    folders = [p for p in variables.pop("PATH", "").split(os.pathsep) if "git-core" not in p]
    facts: list[tuple[str, object]] = [
        v for v in variables.items() if not _VOLATILE.fullmatch(v[0])
    ]
    for folder in map(Path, dict.fromkeys(folders)):
        for place in folder, *folder.parent.glob("lib/python3*/site-packages"):
            with suppress(OSError):
                facts.append((str(place), place.stat().st_mtime_ns))
    return [("PATH", folders), *sorted(facts)]


def path_pattern(root: Path) -> str:
    """Matches the checkout's path within other text, but not a longer name or a way out."""
    spellings = {str(root)}
    with suppress(OSError, KeyError):  # The shell may have reached it through a link.
        here = Path(os.environ["PWD"])
        spellings.update(str(p) for p in (here, *here.parents) if p.resolve() == root)
    either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return rf"(?<![\w.-])(?:{either})(?![\w.-]|/\.\.|/\.git\b)"


class Redirection:
    def __init__(self, root: Path, workspace: Path) -> None:
        self._workspace = workspace
        self._root = re.compile(path_pattern(root))
        self._variables = variables = {
            name: self._moved(value) if _HOLDS_PATHS.fullmatch(name) else value
            for name, value in clean_variables().items()
        }
        # Bytecode must lie beside its source, where it is deleted when that is rewritten.
        variables.pop("PYTHONPYCACHEPREFIX", None)
        variables.setdefault("PYTHONHASHSEED", "0")
        variables["PYTHONPATH"] = os.pathsep.join(
            filter(None, (_SHIM, variables.get("PYTHONPATH")))
        )
        variables["GIT_TRIM_CHECKOUT"] = str(root)
        if (root / ".venv").is_dir() or "UV_PROJECT_ENVIRONMENT" in variables:
            variables.setdefault("UV_NO_SYNC", "1")
        if _shares_a_cargo_target(root, variables):
            variables["CARGO_TARGET_DIR"] = variables["CARGO_BUILD_BUILD_DIR"] = self._target

    @property
    def _target(self) -> str:
        return str(self._workspace / "target")

    def _moved(self, text: str) -> str:
        return self._root.sub(lambda _: str(self._workspace), text)

    def line(self, command: Command) -> str:
        line = re.sub(
            r"""(\bCARGO_TARGET_DIR=|--target-dir[= ])("[^"]*"|'[^']*'|[^\s;]+)""",
            lambda match: match[1] + shlex.quote(self._target),
            self._moved(command.line),
        )
        return with_runner_options(line, command)

    def variables(self, command: Command, report: Path) -> dict[str, str]:
        variables = {**self._variables, "GIT_TRIM_JUNIT": str(report)}
        for name, options in runner_variables(command, report).items():
            variables[name] = f"{variables.get(name, '')} {options}".strip()
        return variables


def _shares_a_cargo_target(root: Path, variables: dict[str, str]) -> bool:
    if variables.keys() & {"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"}:
        return True
    homes = Path(variables.get("CARGO_HOME") or "~/.cargo").expanduser(), root / ".cargo"
    files = (path for home in homes for path in home.glob("config*") if path.is_file())
    return any(re.search(rb"(target|build)-dir", path.read_bytes()) for path in files)
