"""unittest, and Django's runner, which is built on it. Tests are named by their dotted id.

The shim (shim/git_trim_probe/for_unittest.py) selects, stops and reports.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_trim.testing.runners.base import Runner, Tally, text_of, total, without_interpreter
from git_trim.testing.runners.python import Python, project_python

if TYPE_CHECKING:
    from pathlib import Path


class Unittest(Runner):
    name = "unittest"
    commands = ("unittest", "django test", "django-admin test", "manage.py test")
    suffixes = Python.suffixes
    manifests = Python.manifests
    selects_tests = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        script = without_interpreter(words)
        return bool(script) and super().is_started_by(script)

    def detect(self, folder: Path, portable: bool) -> str | None:
        if is_django_project(folder):
            return f"{project_python(folder, portable, 'django')} manage.py test"
        if "unittest" in text_of(folder / "tests.py"):
            return f"{project_python(folder, portable, '*')} -m unittest"
        return None

    def read(self, output: str) -> Tally | None:
        runs = re.findall(r"(?m)^Ran (\d{1,9}) tests? in \S+\s+((?:OK|FAILED|NO TESTS).*)", output)
        if not runs:
            return None
        passed = re.findall(r"(?m)^(\w+) \(([\w.]+)\) \.\.\. ok$", output)
        failed = re.findall(r"(?m)^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)", output)
        failed_ids = {_test_id(*names) for names in failed}
        endings = " ".join(ending for _, ending in runs).replace("expected failures", "skipped")
        failures = total(r"(?:failures|errors|successes)=(\d{1,9})", endings)
        # Each failing subtest counts as a failure, so names count tests better.
        not_passed = (len(failed_ids) or failures) + total(r"skipped=(\d{1,9})", endings)
        pass_count = max(sum(int(count) for count, _ in runs) - not_passed, 0)
        return Tally({_test_id(*names) for names in passed}, failed_ids, pass_count, failures)


def is_django_project(folder: Path) -> bool:
    return "django" in text_of(folder / "manage.py").lower()


def _test_id(method: str, place: str) -> str:
    """Before Python 3.11 the place ends with the class."""
    return place if place.endswith(f".{method}") else f"{place}.{method}"
