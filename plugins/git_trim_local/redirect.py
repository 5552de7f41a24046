"""Turning a command and its variables from the user's checkout to a workspace."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from git_trim import clean_variables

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
        variables = clean_variables()
        for name in filter(_HOLDS_PATHS.fullmatch, list(variables)):
            variables[name] = self.moved(variables[name])
        # Bytecode must lie beside its source, where it is deleted when that is rewritten.
        variables.pop("PYTHONPYCACHEPREFIX", None)
        variables.setdefault("PYTHONHASHSEED", "0")
        import_path = filter(None, (_SHIM, variables.get("PYTHONPATH")))
        variables["PYTHONPATH"] = os.pathsep.join(import_path)
        variables["GIT_TRIM_CHECKOUT"] = str(root)
        # The dependencies were installed for another path, so these tools would install them again.
        if (root / ".venv").is_dir() or "UV_PROJECT_ENVIRONMENT" in variables:
            variables.setdefault("UV_NO_SYNC", "1")
        variables["pnpm_config_verify_deps_before_run"] = "false"
        # With hard links into a tool's store, a test could alter the user's packages.
        variables["UV_LINK_MODE"] = "copy"
        variables["pnpm_config_package_import_method"] = "clone-or-copy"
        self.variables = variables
        self.setup_variables = dict(variables)
        if (root / "pnpm-lock.yaml").exists():  # Before pnpm 11. npm warns of this name.
            self.setup_variables["npm_config_package_import_method"] = "clone-or-copy"

    def moved(self, text: str) -> str:
        return self._root.sub(lambda _: str(self._workspace), text)
