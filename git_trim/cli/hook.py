"""`git trim hook`. Git waits for this at every commit and push, so it does without click."""

from __future__ import annotations

import sys

from git_trim.errors import TrimError
from git_trim.hooks import GIT_HOOKS, STOP_STATUS, say

TYPE_CHECKING = False
if TYPE_CHECKING:
    import click


def command(args: list[str], prog_name: str) -> None:
    hook, *arguments = args or [""]
    push_notes = _take(arguments, "--push-notes")
    has_an_option = not _take(arguments, "--") and arguments and arguments[0].startswith("-")
    if hook not in GIT_HOOKS or has_an_option:
        click_command()(args, prog_name=prog_name)  # Prints the help or the mistake, and exits.
    from git_trim.hooks.running import run_hook

    try:
        if not run_hook(hook, arguments, push_notes):
            sys.exit(STOP_STATUS)
    except (TrimError, OSError) as error:
        say(f"not checked: {error}")
    except Exception:  # A fault of ours is no reason to hold up the user's work.
        import traceback

        say(f"not checked, because of a fault in git trim:\n{traceback.format_exc()}")


def _take(arguments: list[str], word: str) -> bool:
    """Remove `word` if it comes first, and tell whether it did."""
    if arguments[:1] != [word]:
        return False
    del arguments[0]
    return True


def click_command() -> click.Command:
    """For the help text, the man page and completion."""
    import click

    def refuse(**_: object) -> None:
        raise click.UsageError("The hook's name comes first.")

    return click.Command(
        "hook",
        {"help_option_names": ["-h", "--help"]},
        refuse,
        [
            click.Argument(["hook"], type=click.Choice(GIT_HOOKS)),
            click.Option(["--push-notes"], is_flag=True, help="Also push the commits' notes."),
            click.Argument(["arguments"], nargs=-1),
        ],
        f"Act as a git hook, with git's ARGUMENTS and input. Exit {STOP_STATUS} stops git.",
    )
