"""Retake terminal.png and report.png from `git trim example`. It needs Firefox.

Usage: python docs/images/retake.py [FIREFOX]
"""

from __future__ import annotations

import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from git_trim.report import render
from git_trim.report.document import from_document
from git_trim.result import Result

RANGE = "main..HEAD"
COLUMNS = 100
# Black, red, green, yellow, blue, magenta, cyan and white.
COLOURS = "0f1217 ff7f8a 56c983 e7b54b 7fadff c39bf5 62cfe0 e3e7ed"
TERMINAL_PAGE = """<!doctype html><meta charset="utf-8">
<body style="margin: 0; background: {background}; color: {foreground}">
<pre style="margin: 0; padding: 28px; font: 21px/1.4 'DejaVu Sans Mono', monospace">{code}</pre>
"""


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


def trim_the_example(folder: Path) -> Result:
    program = [sys.executable, "-m", "git_trim"]
    subprocess.run([*program, "example", folder], check=True, stdout=subprocess.DEVNULL)
    document = subprocess.check_output(
        [*program, RANGE, "--no-cache", "--json"], cwd=folder, text=True
    )
    return from_document(json.loads(document))


def terminal_page(result: Result) -> str:
    os.environ.update(COLUMNS=str(COLUMNS), LINES="60", TERM="xterm", NO_COLOR="")
    terminal = Terminal()
    render(result, "text", terminal)
    console = Console(record=True, file=io.StringIO(), width=COLUMNS)
    console.print(Text.from_ansi(f"$ git trim {RANGE}\n{terminal.getvalue().rstrip()}"))
    colours = [(red, green, blue) for red, green, blue in map(bytes.fromhex, COLOURS.split())]
    theme = TerminalTheme(colours[0], colours[-1], colours)
    return console.export_html(theme=theme, code_format=TERMINAL_PAGE, inline_styles=True)


def report_page(result: Result) -> str:
    page = io.StringIO()
    render(result, "html", page)
    return page.getvalue().replace("</style>", "html { zoom: 1.25; }</style>")


def photograph(firefox: str, page: str, width: int, name: str, folder: Path) -> None:
    """The picture is as tall as the page."""
    source, profile = folder / f"{name}.html", folder / f"{name}-profile"
    source.write_text(page + "<style>html { scrollbar-width: none; }</style>", encoding="utf-8")
    profile.mkdir()
    picture = Path(__file__).resolve().with_name(f"{name}.png")
    flags = ["--headless", "--profile", str(profile), "--window-size", f"{width}"]
    subprocess.run([firefox, *flags, "--screenshot", picture, source.as_uri()], check=True)


def main(firefox: str = "firefox") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["GIT_TRIM_CACHE"] = str(folder / "cache")
        result = trim_the_example(folder / "example")
        photograph(firefox, terminal_page(result), 1330, "terminal", folder)
        photograph(firefox, report_page(result), 1500, "report", folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
