"""Measure coverage in each git trim process that a test starts.

.ci/run has its Python import this at start-up. Coverage's own way to follow child processes would
also enter the sandboxed test commands, which cannot write its data, and change what they print.
"""

import atexit
import sys
from contextlib import suppress
from pathlib import Path

PROJECT = Path(__file__).parents[1]


def start() -> None:
    import coverage

    # pytest-cov gathers every data file in the project's folder.
    data, settings = PROJECT / ".coverage", PROJECT / "pyproject.toml"
    measurement = coverage.Coverage(data, data_suffix=True, config_file=settings)
    measurement.start()

    def save() -> None:
        measurement.stop()
        with suppress(OSError, coverage.CoverageException):  # As in an agent's sandbox.
            measurement.save()

    atexit.register(save)


if any(word.endswith(("/git-trim", "/git-trim-slop")) for word in sys.orig_argv[:2]):
    start()
