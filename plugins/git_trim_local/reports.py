"""Finding the JUnit XML that a command wrote."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

_USUAL_PLACES = (
    "*.xml",
    "reports/*.xml",
    "test-re*/**/*.xml",
    "build/test-results/**/*.xml",
    "target/*-reports/TEST-*.xml",
    "target/nextest/*/*.xml",
)
_MOST_BYTES = 64 << 20
_CLOCK_TICK = 0.02  # File times come from a coarser clock.


def collect_reports(ours: Path, directory: Path, line: str, since: float) -> list[bytes]:
    """Those in `ours`, named by the command or in a usual place, if written `since` then."""
    named = [directory / name for name in re.findall(r"[^\s='\"<>]+\.xml\b", line)]
    found = (path for place in _USUAL_PLACES for path in sorted(directory.glob(place)))
    reports = []
    for path in dict.fromkeys((ours, *named, *found)):
        with suppress(OSError):
            status = path.stat()
            if status.st_mtime >= since - _CLOCK_TICK and status.st_size <= _MOST_BYTES:
                if b"<testsuite" in (report := path.read_bytes())[:4096]:
                    reports.append(report)
    return reports
