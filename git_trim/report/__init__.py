"""A result, told to people and to programs. Every format is made from the `Result` alone."""

from __future__ import annotations

from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from git_trim.result import Result


def render(result: Result, format: str, stream: TextIO) -> None:
    """Write the report in one of `settings.FORMATS`. Only that format's module is imported."""
    if format == "json":
        import json

        from git_trim.report.document import to_document

        print(json.dumps(to_document(result)), file=stream)
    elif format == "markdown":
        from git_trim.report.markdown import render_markdown

        stream.write(render_markdown(result))
    elif format == "html":
        from git_trim.report.html import render_html

        stream.write(render_html(result))
    else:
        from git_trim.report.terminal import print_report

        print_report(result, stream)
