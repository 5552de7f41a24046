"""git trim [RANGE]"""

from __future__ import annotations

import json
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
from git_trim.cli.options import HELP, search_options, with_flags
from git_trim.deliver import Delivery
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.report.document import error_document, to_document
from git_trim.report.terminal import print_report
from git_trim.result import Interrupted, Result, Status
from git_trim.settings import COMMIT_FORMS, FORMATS, Settings, load_settings
from git_trim.trim import run_trim

_COMMAND_LIST = "\b\nCommands:\n" + "\n".join(f"  {n:11} {text}" for n, text in COMMANDS.items())


@click.command(context_settings=HELP, epilog=_COMMAND_LIST)
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--apply", is_flag=True, help="Rewrite the branch. `git trim undo` takes it back.")
@click.option("--branch", metavar="NAME", help="Put the result on a new branch.")
@click.option("--output", metavar="FILE", help="Write the result as a patch.")
@click.option("-m", "--message", metavar="TEXT", help="The squashed commit's message.")
@click.option("--force", is_flag=True, help="Rewrite the default branch or others' commits too.")
@click.option("-i", "--interactive", is_flag=True, help="Choose piece by piece.")
@click.option(
    "--commits", type=click.Choice(COMMIT_FORMS), help="The history to make. Default: squash."
)
@search_options
@click.option("--log", metavar="FILE", help="Read the steps from an agent's log, or from `auto`.")
@click.option("--patch", metavar="FILE", help="Trim this diff, applied to the range's end.")
@click.option("--staged", is_flag=True, help="Trim what is in the index.")
@click.option("--worktree", is_flag=True, help="Trim what is on disk.")
@click.option("--format", type=click.Choice(FORMATS), help="How to report. Default: text.")
@click.option("--json", is_flag=True, help="Short for --format json.")
@click.version_option(__version__, message="git trim %(version)s")
def command(revisions: str | None, interactive: bool, **flags: Any) -> None:
    """Cut the slop out of an AI-written branch: git trim origin/main..HEAD

    RANGE is A..B or a base. The default is the merge base with the remote's default branch.
    Without --apply or --branch, nothing of yours changes.
    """
    delivery = Delivery(**{name: flags.pop(name) for name in Delivery._fields})
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    conversation = Conversation(interactive)
    settings = Settings(format="json" if flags["json"] else flags["format"] or "text")
    try:
        repository, settings = _open(flags)
        result = run_trim(repository, revisions, settings, delivery, conversation)
    except Interrupted as interrupt:
        result = interrupt.result
    except (TrimError, OSError) as error:
        if settings.format == "json":
            cause = error if isinstance(error, TrimError) else TrimError(str(error))
            print(json.dumps(error_document(cause)))
        raise
    finally:
        conversation.hide_progress()
    if result.removed and not any(delivery[:3]):
        result = replace(
            result, next_command=_next_command(repository, result, settings, interactive)
        )
    _print(result, settings.format)
    if result.status is Status.INTERRUPTED:
        sys.exit(130)
    if settings.check and result.status is Status.PARTIAL and not result.removed:
        raise TrimError(
            "The budget ran out before the suspects were tested.",
            "Raise --max-runs or --max-time.",
        )
    sys.exit(1 if settings.check and result.removed and not result.applied_to else 0)


def _open(flags: dict[str, Any]) -> tuple[Repository | None, Settings]:
    try:
        repository = Repository()
    except TrimError:
        if not flags["env"]:
            raise
        return None, with_flags(
            load_settings(Path()), flags
        )  # The environment may bring a repository.
    return repository, with_flags(load_settings(repository.root), flags)


def _next_command(
    repository: Repository | None, result: Result, settings: Settings, interactive: bool
) -> str:
    """The same call again, now to keep the result: it repeats only the final check."""
    if interactive:
        return f"git branch trimmed {result.commit[:12]}"
    refs = repository and repository.git.optional("branch", "--contains", result.head)
    can_apply = refs or settings.staged or settings.worktree
    ending = ["--apply"] if can_apply else ["--output", "trimmed.patch"]
    words, arguments = ["git", "trim"], iter(sys.argv[1:])
    for word in arguments:
        if word == "--format" or (word == "--env" and result.environments == ("dry-run",)):
            next(arguments)
        elif word not in ("--json", "--no-cache", "--env=dry-run"):
            words += [] if word.startswith("--format=") else [word]
    return shlex.join([*words, *ending])


def _print(result: Result, format_name: str) -> None:
    if format_name == "json":
        print(json.dumps(to_document(result)))
    elif format_name == "markdown":
        from git_trim.report.markdown import render_markdown

        sys.stdout.write(render_markdown(result))
    elif format_name == "html":
        from git_trim.report.html import render_html

        sys.stdout.buffer.write(render_html(result).encode())
    else:
        print_report(result, sys.stdout)
        if sys.stderr.isatty():
            from git_trim.hooks.rival import rival_warning

            if warning := rival_warning():
                print(warning, file=sys.stderr)
