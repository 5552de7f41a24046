"""git trim [RANGE]"""

from __future__ import annotations

import json
import os
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from git_trim import __version__
from git_trim.cli import COMMANDS
from git_trim.cli.conversation import Conversation
from git_trim.cli.options import HELP, repeated_words, search_options, with_flags
from git_trim.deliver import Delivery
from git_trim.errors import TrimError
from git_trim.git.repository import Repository, files_as_of
from git_trim.report import render
from git_trim.report.document import error_document
from git_trim.result import Interrupted, Result, Status, Strength
from git_trim.secrets import Secrets
from git_trim.settings import COMMIT_FORMS, FORMATS, Settings, load_settings
from git_trim.trim import run_trim

_COMMAND_LIST = "\b\nCommands:\n" + "\n".join(f"  {n:11} {text}" for n, text in COMMANDS.items())

_NOT_REPEATED = ("apply", "branch", "output", "format", "json", "no_cache", "interactive")
_CHOOSING = ("drop", "drop_from")


class _CommandWithPaths(click.Command):
    """Click forgets where `--` stood, and a path could be taken for the range."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["paths"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PATH...]"]


@click.command(cls=_CommandWithPaths, context_settings=HELP, epilog=_COMMAND_LIST)
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--apply", is_flag=True, help="Rewrite the branch. `git trim undo` takes it back.")
@click.option("--branch", metavar="NAME", help="Put the result on a new branch.")
@click.option("--output", metavar="FILE", help="Write the result as a patch.")
@click.option("-m", "--message", metavar="TEXT", help="The new commit's message.")
@click.option("--force", is_flag=True, help="Rewrite the default branch or others' commits too.")
@click.option("-i", "--interactive", is_flag=True, help="Answer for each finding.")
@click.option(
    "--drop",
    metavar="WHAT",
    multiple=True,
    help="Also remove an id, a rule, PATH, PATH:FROM-TO or `suggested`. Repeatable.",
)
@click.option(
    "--drop-from", metavar="FILE", help="Also remove the lines in this JSON list, or `-`."
)
@click.option(
    "--commits", type=click.Choice(COMMIT_FORMS), help="The history to make. Default: squash."
)
@search_options
@click.option("--log", metavar="FILE", help="Read the steps from an agent's log, or from `auto`.")
@click.option("--patch", metavar="FILE", help="Trim this diff, applied to the range's end.")
@click.option("--staged", is_flag=True, help="Trim what is in the index.")
@click.option("--worktree", is_flag=True, help="Trim what is on disk.")
@click.option("--settings-from", metavar="COMMIT", help="Use this commit's settings file.")
@click.option("--format", type=click.Choice(FORMATS), help="How to report. Default: text.")
@click.option("--json", is_flag=True, help="Short for --format json.")
@click.version_option(__version__, message="git trim %(version)s")
def command(revisions: str | None, interactive: bool, **flags: Any) -> None:
    """Cut the slop out of an AI-written branch: git trim origin/main..HEAD

    RANGE is A..B or a base. The default is the branch below this one, or else the default branch.
    Paths after `--` limit the trim. Without --apply or --branch, nothing of yours changes.
    """
    delivery = Delivery(**{name: flags.pop(name) for name in Delivery._fields})
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    conversation = Conversation(interactive)
    format_name = "json" if flags["json"] else flags["format"]
    try:
        if interactive and flags["drop_from"] == "-":
            raise TrimError("-i needs standard input for its answers.", "Give --drop-from a file.")
        repository, settings = _open(flags, click.get_current_context().meta["paths"])
        format_name = settings.format
        result = run_trim(repository, revisions, settings, delivery, conversation)
    except Interrupted as interrupt:
        result = interrupt.result
    except (TrimError, OSError) as error:
        if format_name == "json":
            cause = error if isinstance(error, TrimError) else TrimError(str(error))
            print(json.dumps(error_document(Secrets().mask_error(cause))))
        raise
    finally:
        conversation.hide_progress()
    _print(_with_commands(result, repository, settings, delivery), settings.format)
    if repository and conversation.may_save_answers():
        from git_trim.saving import save_keeps

        print(
            f"Saved in {save_keeps(repository.root, conversation.declined).name}.", file=sys.stderr
        )
    sys.exit(_exit_status(result, settings))


def _open(flags: dict[str, Any], paths: list[str]) -> tuple[Repository | None, Settings]:
    revision = flags["settings_from"]
    try:
        repository = Repository()
    except TrimError:
        if not flags["env"]:
            raise
        # The environment may bring a repository.
        return None, with_flags(load_settings(Path()), flags | {"paths": tuple(paths)})
    saved = load_settings(repository.root, files_as_of(repository, revision) if revision else None)
    from_the_top = tuple(_from_the_top(repository, path) for path in paths)
    return repository, with_flags(saved, flags | {"paths": from_the_top})


def _from_the_top(repository: Repository, path: str) -> str:
    relative = os.path.relpath(repository.root / repository.subdirectory / path, repository.root)
    if relative.split("/")[0] == "..":
        raise TrimError(f"{path} lies outside the repository.", "Name a path inside it.")
    return relative


def _with_commands(
    result: Result, repository: Repository | None, settings: Settings, delivery: Delivery
) -> Result:
    """Add the commands that repeat this call: to take a suggestion, and to keep the result."""
    context = click.get_current_context()
    is_private = settings.format == "text" and sys.stdout.isatty()

    def shown(words: list[str]) -> str:
        paths = context.meta["paths"]
        line = shlex.join(["git", "trim", *words, *(["--", *paths] if paths else [])])
        return line if is_private else Secrets(commands=[*settings.test, line]).mask_command(line)

    words = repeated_words(context, leave_out=(*_NOT_REPEATED, *_CHOOSING, "commits", "message"))
    result = replace(result, command=shown(words))
    if not result.removed or delivery.apply or delivery.branch or delivery.output:
        return result
    if context.params["interactive"]:
        return replace(result, next_command=f"git branch trimmed {result.commit[:12]}")
    # This call again repeats only the final check. It must test, and cannot reread standard input.
    left_out = [*_NOT_REPEATED, "env"] if result.environments == ("dry-run",) else [*_NOT_REPEATED]
    if settings.drop_from == "-":
        words = repeated_words(context, leave_out=(*left_out, "drop", "drop_from"))
        for finding in result.findings:
            if finding.strength is Strength.CHOSEN and finding.removed:
                words += ["--drop", finding.drop]
    else:
        words = repeated_words(context, leave_out=left_out)
    is_on_a_branch = repository and repository.git.optional("branch", "--contains", result.head)
    can_apply = is_on_a_branch or settings.staged or settings.worktree
    words += ["--apply"] if can_apply else ["--output", "trimmed.patch"]
    return replace(result, next_command=shown(words))


def _print(result: Result, format_name: str) -> None:
    render(result, format_name, sys.stdout)
    sys.stdout.flush()
    if format_name == "text" and sys.stderr.isatty():
        from git_trim.hooks.rival import rival_warning

        warning = rival_warning()
        if warning:
            print(warning, file=sys.stderr)


def _exit_status(result: Result, settings: Settings) -> int:
    if result.status is Status.INTERRUPTED and not result.applied_to:
        return 130
    if settings.check and result.status is Status.PARTIAL and not result.removed:
        raise TrimError(
            "The budget ran out before the findings were tested.", "Raise --max-runs or --max-time."
        )
    return 1 if settings.check and result.removed and not result.applied_to else 0
