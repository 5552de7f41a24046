"""A result, told to people and to programs. Every format is made from the `Result` alone."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from git_trim.result import Result

# The module that has `render_FORMAT`. Only the one that is asked for is imported.
_MODULE_BY_FORMAT = {
    "json": "document",
    "markdown": "markdown",
    "html": "html",
    "sarif": "annotations",
    "github": "annotations",
    "gitlab": "annotations",
}


def render(result: Result, format: str, stream: TextIO) -> None:
    """Write the report in one of `settings.FORMATS`."""
    if format == "text":  # The only one that depends on where it is shown.
        from git_trim.report.terminal import print_report

        print_report(result, stream)
    else:
        module = import_module(f"{__name__}.{_MODULE_BY_FORMAT[format]}")
        stream.write(getattr(module, f"render_{format}")(result))
