"""git trim keep"""

from __future__ import annotations

from typing import Any

import click

from git_trim.branch import open_branch, source_of
from git_trim.change.cutting import cut_change
from git_trim.change.model import LineRange
from git_trim.choices import picks_in
from git_trim.cli.options import HELP, with_flags
from git_trim.git.repository import Repository
from git_trim.report.wording import visible
from git_trim.saving import save_keeps
from git_trim.settings import Settings, load_settings


@click.command(context_settings=HELP)
@click.argument("what", nargs=-1, required=True)
@click.option("--range", "revisions", metavar="RANGE", help="The change whose lines are meant.")
@click.option("--staged", is_flag=True, help="The lines are those of the index.")
@click.option("--worktree", is_flag=True, help="The lines are those on disk.")
def command(what: tuple[str, ...], revisions: str | None, **flags: Any) -> None:
    """Save in the settings that WHAT is meant to stay: a glob, an id or PATH:FROM-TO.

    Lines are saved as the ids of their pieces, which outlast edits elsewhere.
    """
    repository = Repository()
    settings = with_flags(load_settings(repository.root), flags)
    names = []
    for word in settings.overridden({"keep": what}, "the command").keep[len(settings.keep) :]:
        is_lines = word.rpartition(":")[2][:1].isdigit() and ":" in word
        names += _ids_of(word, repository, revisions, settings) if is_lines else [word]
    path = save_keeps(repository.root, names)
    print(
        f"Saved in {path.name}: {visible(', '.join(names))}. Commit it, so that hooks see it too."
    )


def _ids_of(
    lines: str, repository: Repository, revisions: str | None, settings: Settings
) -> list[str]:
    with open_branch(repository, revisions, source_of(settings)) as branch:
        change = cut_change(branch)
        ranges = [LineRange(one.path, one.first, one.last) for one in picks_in(branch, lines)]
        return [piece.id for one in ranges for piece in change.select(one)] or [lines]
