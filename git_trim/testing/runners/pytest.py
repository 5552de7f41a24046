"""pytest. Tests are named by node id.

The shim's plugin (shim/git_trim_probe/for_pytest.py) does the work. The options here are for
when it cannot load, as under `python -I`.
"""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.testing.runners.base import Call, Runner, Tally, text_of, total
from git_trim.testing.runners.python import Python, project_python
from git_trim.testing.runners.unittest import is_django_project

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.testing.runners.launch import Launch

_SIGNS = (
    *("pytest.ini", "pytest.toml", "conftest.py", "test*/conftest.py", "test_*.py", "*_test.py"),
    *("test*/**/test_*.py", "test*/**/*_test.py", "*/tests/**/test_*.py", "*/tests/**/*_test.py"),
    "src/*/tests/**/test_*.py",
)
_SETTINGS_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py")


class Pytest(Runner):
    name = "pytest"
    commands = ("pytest", "py.test")
    suffixes = Python.suffixes
    manifests = Python.manifests
    selects_tests = True
    may_be_hidden = True

    def detect(self, folder: Path, portable: bool) -> str | None:
        import shutil

        is_configured = any("pytest" in text_of(folder / name) for name in _SETTINGS_FILES)
        if is_django_project(folder) and not is_configured:
            return None
        if not any(next(folder.glob(sign), None) for sign in _SIGNS):
            return None
        python = project_python(folder, portable, "pytest")
        if python in ("python", "python3"):
            pytest = shutil.which("pytest")
            if pytest and pytest.removesuffix("pytest") + python != shutil.which(python):
                return "pytest"  # It belongs to another Python than the first on PATH.
            if not pytest and not portable:
                python = shlex.quote(sys.executable)  # Ours has pytest, at least.
        # `python -m` also puts the project on the import path.
        return f"{python} -m pytest"

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        options = ["--maxfail=1" if launch.command.fail_fast else "--maxfail=0"]
        if "no:junitxml" not in launch.command.line:
            options.append(f"--junitxml={launch.report}")
        launch.append_to_variable("PYTEST_ADDOPTS", shlex.join(options))

    def read(self, output: str) -> Tally | None:
        pattern = r"(?m)^=* ?((?:\d{1,9} [a-z ]{1,20},? ){1,9})in [\d.]+ ?s"
        summaries = " ".join(re.findall(pattern, output))
        if not summaries:
            return None
        passed = re.findall(r"(?m)^([^\s:]+::.*?) PASSED\b", output)
        passed += re.findall(r"(?m)^PASSED (\S.*)", output)
        failed = re.findall(r"(?m)^(?:FAILED|ERROR) ([^\s(].*?)(?: - .*)?$", output)
        return Tally(
            set(passed),
            set(failed),
            total(r"(\d+) passed", summaries),
            total(r"(\d+) (?:failed|error)", summaries),
        )

    def stopped_early(self, output: str) -> bool:
        return bool(re.search(r"(?m)^!+ .{0,40}(stopping after|Interrupted)", output))
