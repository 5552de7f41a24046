"""`git trim checkpoint`. Importing click would take longer than recording does."""

from __future__ import annotations

import atexit
import gc
import os
import sys

from git_trim.errors import TrimError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import click

_OPTIONS = {
    "message": ("TITLE", "Name the step."),
    "test": ("CMD", "Run a test, and record how it ended."),
    "status": ("N", "The test has already run, and exited with N."),
    "start": ("", "Mark where the agent starts: what is here now is not its work."),
    "forget": ("", "Delete this worktree's checkpoints."),
    "note": ("", "Write the steps as notes on the commits of RANGE, or of the branch."),
    "with-scripts": ("", "Put the agent's uncommitted scripts and snippets in those notes too."),
    "push": ("", "Push the notes on the branch's commits to REMOTE, or to origin."),
    "fetch": ("", "Fetch the notes of REMOTE, or of origin."),
    "agent-event": ("", "Read an agent's hook event from stdin; installed hooks call this."),
}
_SHARING = {"note", "push", "fetch"}  # Only these take an operand.
_MODES = {"start", "forget", "agent-event", *_SHARING}
_SHORT = {"-h": "help", "-m": "message"}
_NEEDS = {"status": "test", "with-scripts": "note"}


def command(args: list[str], prog_name: str) -> None:
    atexit.register(gc.freeze)  # Python's last collection takes as long as two calls of git.
    if args[:1] == ["--agent-event"]:  # Whatever follows: a usage error would block the agent.
        from git_trim.hooks.agents.recording import answer_hook

        answer_hook(with_feedback="--feedback" in args)
        return
    options, operand = _parse(args) if args else ({}, None)
    if "help" in options:
        click_command()(["--help"], prog_name=prog_name)
    elif options.keys() & _SHARING:
        print(_share(options, operand))
    else:
        print(_record(options))


def click_command() -> click.Command:
    """For the help text, the man page and completion."""
    import click

    parameters: list[click.Parameter] = []
    for name, (value, text) in _OPTIONS.items():
        flags = [f"--{name}", *(short for short in _SHORT if _SHORT[short] == name)]
        parameters.append(click.Option(flags, is_flag=not value, metavar=value or None, help=text))
    return click.Command(
        "checkpoint",
        {"help_option_names": ["-h", "--help"]},
        params=[*parameters, click.Argument(["operand"], required=False, metavar="[RANGE|REMOTE]")],
        help="Record the working tree as a step. The index and the branch are not touched.",
    )


def _parse(args: list[str]) -> tuple[dict[str, str], str | None]:
    import getopt

    names = [f"{name}=" if value else name for name, (value, _) in _OPTIONS.items()]
    try:
        pairs, operands = getopt.gnu_getopt(args, "hm:", [*names, "help"])
    except getopt.GetoptError as error:
        raise _usage(f"{error.msg[:1].upper()}{error.msg[1:]}.") from None
    options = {_SHORT.get(flag, flag[2:]): text for flag, text in pairs}
    _check(options)
    if len(options) < len(pairs):
        raise _usage("An option is given twice.")
    operand = operands.pop(0) if operands and options.keys() & _SHARING else None
    if operands:
        raise _usage(f"Unexpected argument {operands[0]!r}.")
    return options, operand


def _check(options: dict[str, str]) -> None:
    modes = [name for name in options if name in _MODES]
    modes += [name for name in options if name in ("message", "test")][:1]  # These two are one.
    if len(modes) > 1:
        raise _usage(f"--{modes[0]} and --{modes[1]} do not go together.")
    if "agent-event" in options:
        raise _usage("--agent-event must be spelled out.")
    for name, needed in _NEEDS.items():
        if name in options and needed not in options:
            raise _usage(f"--{name} needs --{needed}.")
    if "status" in options and not options["status"].isdecimal():
        raise _usage(f"--status takes an exit status, not {options['status']!r}.")
    if "test" in options and not options["test"].strip():
        raise _usage("--test needs a command.")


def _usage(cause: str) -> TrimError:
    return TrimError(cause, "See git trim checkpoint -h.")


def _record(options: dict[str, str]) -> str:
    from git_trim.trajectory.checkpoints.recorder import Recorder
    from git_trim.trajectory.checkpoints.storage import BEFORE_TEST, MANUAL, START, Checkpoint

    recorder = Recorder()
    if "forget" in options:
        recorder.forget()
        return "Deleted this worktree's checkpoints."
    title, test = options.get("message", ""), options.get("test")
    checkpoint = Checkpoint(event=START if "start" in options else MANUAL, title=title)
    if test:
        from git_trim.trajectory.checks import test_part

        if "status" in options:
            status, output = int(options["status"]), None
        else:
            recorder.record(Checkpoint(event=BEFORE_TEST, title=title))
            status, output = _run(test)
        checkpoint.command = test_part(test, recorder.root, os.getcwd()) or test
        checkpoint.passed = status == 0
        if status and output is not None:
            from git_trim.trajectory.outcomes import read_outcome

            checkpoint.failure = read_outcome(test, status, output)[1]
    if not recorder.record(checkpoint):
        return "Nothing has changed since the last checkpoint."
    outcome = f"; the test {'passed' if checkpoint.passed else 'failed'}" if test else ""
    return f"Recorded checkpoint {checkpoint.number}{outcome}."


def _run(test: str) -> tuple[int, str]:
    import subprocess

    output = bytearray()
    with subprocess.Popen(
        test, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as run:
        assert run.stdout
        while chunk := os.read(run.stdout.fileno(), 1 << 16):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
            output += chunk
            del output[1 << 16 : -(1 << 16)]  # The outcome is never in the middle.
    return run.returncode, output.decode(errors="replace")


def _share(options: dict[str, str], operand: str | None) -> str:
    from git_trim.git.repository import Repository
    from git_trim.git.span import resolve_span
    from git_trim.report.wording import count
    from git_trim.trajectory.checkpoints import sharing

    repository = Repository()
    if "fetch" in options:
        return f"Fetched {count(sharing.fetch_notes(repository, operand or 'origin'), 'note')}."
    span = resolve_span(repository, operand if "note" in options else None)
    selection = [span.head, f"^{span.base}"]
    if "push" in options:
        pushed = sharing.push_notes(repository, operand or "origin", selection)
        return f"Pushed {count(pushed, 'note')}."
    written = sharing.write_notes(repository, selection, "with-scripts" in options)
    return f"Wrote {count(written, 'note')}."
