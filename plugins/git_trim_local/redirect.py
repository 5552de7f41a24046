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
_SHIM = str(Path(__file__).parent / "shim")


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
        # With hard links into a tool's store, a test could alter the user's packages.
        variables["UV_LINK_MODE"] = "copy"
        for prefix in "npm", "pnpm":
            variables[f"{prefix}_config_package_import_method"] = "clone-or-copy"
        # The dependencies were installed for another path, so pnpm would install them again.
        variables["pnpm_config_verify_deps_before_run"] = "false"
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
