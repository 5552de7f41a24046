"""Write git-trim.1 from git-trim.1.in and the commands' own help."""

import inspect
import re
from pathlib import Path

import click

from git_trim.cli import COMMANDS
from git_trim.cli.completion import find_command, visible_options

PAGE = Path(__file__).with_name("git-trim.1")


def render() -> str:
    page = PAGE.with_suffix(".1.in").read_text(encoding="utf-8")
    page = page.replace("@OPTIONS@", "\n".join(_options(find_command("trim"))))
    page = page.replace("@COMMANDS@", "\n".join(map(_section, COMMANDS)))
    return f'.\\" Made by generate.py from git-trim.1.in. Edit that file.\n{page}'


def _section(name: str) -> str:
    command = find_command(name)
    usage = " ".join(command.collect_usage_pieces(click.Context(command)))
    lines = [f'.SS "git trim {name} {_roff(usage)}"']
    for number, paragraph in enumerate(inspect.cleandoc(command.help or "").split("\n\n")):
        lines += [".PP"] if number else []
        if paragraph.startswith("\b"):  # Click's mark for lines that must stay as they are.
            lines += [".nf", *map(_roff, paragraph.splitlines()[1:]), ".fi"]
        else:
            lines.append(_roff(" ".join(paragraph.split())))
    return "\n".join(lines + _options(command))


def _options(command: click.Command) -> list[str]:
    lines = []
    for option in visible_options(command):
        flags, meaning = option.get_help_record(click.Context(command))
        bold = re.sub(r"(?<!\S)\\-[\w\\-]+", lambda flag: rf"\fB{flag[0]}\fR", _roff(flags))
        lines += [".TP", bold, _roff(" ".join(meaning.split()))]
    return lines


def _roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    text = text.replace("'", r"\(aq").replace('"', r"\(dq")
    text = re.sub("`([^`]+)`", r"\\fB\1\\fR", text)
    text = re.sub("[^\0-~]", lambda character: rf"\[u{ord(character[0]):04X}]", text)
    return rf"\&{text}" if text.startswith(".") else text


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="ascii")
