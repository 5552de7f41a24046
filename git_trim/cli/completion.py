"""`git trim completion`: a short script for each shell, and the answers that they ask for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.resources import files

import click

from git_trim.cli import COMMANDS
from git_trim.cli.options import HELP
from git_trim.git.command import Git

SHELLS = ("bash", "zsh", "fish")


@click.command(context_settings=HELP)
@click.argument("shell", type=click.Choice(SHELLS))
def _print_script(shell: str) -> None:
    """Print the script that completes `git trim` and `git-trim-slop` in a shell.

    Source it from the shell's start-up file; in zsh, after compinit.
    """
    click.echo(files(__package__).joinpath(f"shells/git-trim.{shell}").read_bytes(), nl=False)


def command(args: list[str], prog_name: str) -> None:
    if args[:2] != ["--words", "--"] or not args[2:]:
        _print_script(args, prog_name=prog_name)
        return
    *given, typed = args[2:]
    for word, meaning in _offers(given, typed):
        if word.startswith(typed):
            print(f"{word}\t{meaning}")


def click_command() -> click.Command:
    return _print_script


def find_command(name: str) -> click.Command:
    """A command's options and help. One that reads its own arguments has `click_command`."""
    module = import_module(f"git_trim.cli.{name}")
    found = module.command if isinstance(module.command, click.Command) else module.click_command()
    assert isinstance(found, click.Command)
    return found


def visible_options(described: click.Command) -> list[click.Option]:
    return [one for one in described.params if isinstance(one, click.Option) and not one.hidden]


def _offers(given: Sequence[str], typed: str) -> Iterator[tuple[str, str]]:
    """Words with their meanings. If none fits what was typed, the shell offers files."""
    if "--" in given:
        return  # Only paths follow.
    described = find_command(given[0] if given and given[0] in COMMANDS else "trim")
    options: dict[str, click.Option] = {}
    for option in visible_options(described):
        options.update(dict.fromkeys(option.opts, option))
    previous = options.get(given[-1]) if given else None
    flag, equals, value_typed = typed.partition("=")
    if previous and not previous.is_flag:
        yield from _values(previous, typed)
    elif equals and flag in options:
        for value, meaning in _values(options[flag], value_typed):
            yield f"{flag}={value}", meaning
    elif typed.startswith("-"):
        for flag, option in options.items():
            yield flag, " ".join((option.help or "").split())
    else:
        if not given:
            yield from COMMANDS.items()
        for argument in described.params:
            if isinstance(argument, click.Argument):
                yield from _values(argument, typed)


def _values(parameter: click.Parameter, typed: str) -> list[tuple[str, str]]:
    """Plugins and rules are slow to import, so only the flags that take them do."""
    if isinstance(parameter.type, click.Choice):
        names = [str(choice) for choice in parameter.type.choices]
    elif parameter.name == "review":
        from git_trim.hookspecs import review_model_loaders

        names = sorted(review_model_loaders())
    elif parameter.name == "env":
        from git_trim.hookspecs import environment_loaders

        names = sorted(environment_loaders())
    elif parameter.name == "drop":
        from git_trim.rules.catalog import built_in_rules

        rules = [(rule.id, rule.sentence) for rule in built_in_rules()]
        return [("suggested", "Every suggestion."), *rules]
    elif parameter.metavar == "REV" or "RANGE" in parameter.human_readable_name:
        start, dots, _ = typed.rpartition("..")
        names = [start + dots + ref for ref in _refs()]
    else:
        names = []
    return [(name, "") for name in names]


def _refs() -> list[str]:
    listing = Git(".").optional(
        "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags"
    )
    return ["HEAD", *(listing or "").split()]
