"""The command line. Only the chosen command's module is imported."""

from __future__ import annotations

import gc
import os
import sys
from importlib import import_module

from git_trim.errors import TrimError

#: Each has a module of its name here, with a `command(args, prog_name=...)`: a click command.
COMMANDS = {
    "show": "Print the trajectory as read; run nothing.",
    "keep": "Save that something is meant to stay.",
    "rules": "List the rules.",
    "undo": "Take back the last --apply.",
    "checkpoint": "Record the working tree as a step.",
    "install": "Add a git hook or an agent integration.",
    "uninstall": "Remove a git hook or an agent integration.",
    "hook": "Act as a git hook; installed hooks call this.",
    "comment": "Post a result on a pull or merge request.",
    "batch": "Trim many trajectories or branches.",
    "init": "Save the test command in the settings.",
    "clean": "Empty this repository's workspaces and cache.",
    "completion": "Print the completion script for a shell.",
    "example": "Make a small repository and trim it.",
}


def main() -> None:
    # Most of a quick call is importing, which makes many objects and no garbage.
    gc.set_threshold(100_000)
    args = sys.argv[1:]
    name = args.pop(0) if args and args[0] in COMMANDS else "trim"
    program = "git trim" if name == "trim" else f"git trim {name}"
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        import_module(f"git_trim.cli.{name}").command(args, prog_name=program)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except (TrimError, OSError) as error:
        from git_trim.report.wording import visible

        advice = "" if isinstance(error, TrimError) else "\nMend that, then run the command again."
        lines = f"git trim: {error}{advice}".split("\n")
        print("\n".join(map(visible, lines)), file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Nor is there any point in a collection on the way out.
