"""Guessing a project's test command from its files."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_PYTEST_SIGNS = ("pytest.ini", "conftest.py", "test_*.py", "*_test.py", "test*/conftest.py")
_NESTED_PYTEST_SIGNS = tuple(
    f"{f}/**/{n}" for f in ("test*", "*/tests") for n in _PYTEST_SIGNS[2:4]
)


def detect_test(folder: Path, changed: Collection[str] = (), portable: bool = False) -> str | None:
    """A project in several languages gets the runner for the `changed` files.

    If `portable`, the command is fit to be saved: it names no path of this machine.
    """
    has_pytest = any(next(folder.glob(sign), None) for sign in _PYTEST_SIGNS + _NESTED_PYTEST_SIGNS)
    runners = {
        (".rs",): (folder / "Cargo.toml").exists() and "cargo test",
        (".go",): (folder / "go.mod").exists() and "go test ./...",
        (".py",): has_pytest and _pytest(folder, portable),
        (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"): _has_npm_test(folder) and "npm test",
        (".c", ".h", ".cc", ".cpp"): _make(folder),
    }
    found = {endings: command for endings, command in runners.items() if command}
    best = max(found, key=lambda endings: sum(p.endswith(endings) for p in changed), default=None)
    return found[best] if best else None


def _make(folder: Path) -> str | None:
    for makefile in filter(Path.is_file, (folder / "GNUmakefile", folder / "Makefile")):
        if targets := re.findall(rb"(?m)^(test|check) *:(?!=)", makefile.read_bytes()):
            return f"make {max(targets).decode()}"
    return None


def _has_npm_test(folder: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        script = json.loads((folder / "package.json").read_bytes())["scripts"]["test"]
        return "no test specified" not in script
    return False


def _pytest(folder: Path, portable: bool) -> str:
    for environment in (".venv", "venv"):
        if (folder / environment / "bin/pytest").exists():
            return f"{environment}/bin/python -m pytest"
    pytest, python = shutil.which("pytest"), shutil.which("python")
    if pytest and not (python and Path(python).parent == Path(pytest).parent):
        return "pytest"
    # `python -m` also puts the project on the import path.
    return f"{'python' if pytest or portable else shlex.quote(sys.executable)} -m pytest"
