"""Whether a logged check passed. When the log leaves room for doubt, there is no answer."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence

from git_trim.shell import SimpleCommand, simple_commands
from git_trim.testing.printed import plain
from git_trim.testing.runners import Tally, call_of, read_tally
from git_trim.trajectory.checks import invocation_of

# How scripts tell of their result, and what is left of a runner's words after `head` or `tail`.
_FAILED = re.compile(
    r"^(?:FAILED\b|FAIL\b|--- FAIL|not ok \d|Traceback \(most recent|panic: )"
    r"|\b[1-9]\d{0,6} (?:failed|failing|failures?|errors?)\b|BUILD FAIL|DO \*NOT\* COMMIT",
    re.MULTILINE,
)
_PASSED = re.compile(r"^OK(?: \(.*\))?$|\b[1-9]\d{0,6} passed\b.{0,80}\bin \d", re.MULTILINE)
# The check never reached the code, so it says nothing about it.
_NOT_RUN = re.compile(
    r"No module named|ModuleNotFoundError|command not found|can't open file|Permission denied"
    r"|Cannot find module|no tests (?:ran|to run)|Ran 0 tests|unrecognized arguments|^usage: "
    r"|[Oo]peration not permitted|ImproperlyConfigured: Requested setting|[Cc]ommand timed out",
    re.MULTILINE,
)
_VARYING = re.compile(
    r"0x[0-9a-f]+|\b\d{1,9}(?:\.\d{1,9})? ?(?:m?s|seconds)\b|(?<=line )\d+|(?<=\w):\d+|/tmp/\S+|\s+"
)
_NO_VERDICT = (124, 125, 126, 127, 130, 137, 143)


def read_outcome(line: str, status: int | None, output: str) -> tuple[bool | None, str]:
    """Whether the last check in a command line passed, and a digest of its failure."""
    commands = simple_commands(line)
    if not commands or any(_switches_trees(command) for command in commands):
        return None, ""
    checks = [at for at, command in enumerate(commands) if invocation_of(command)]
    at = checks[-1] if checks else len(commands) - 1
    return read_outcome_at(commands, at, len(checks) <= 1, status, output)


def read_outcome_at(
    commands: Sequence[SimpleCommand], at: int, is_only_check: bool, status: int | None, output: str
) -> tuple[bool | None, str]:
    output = plain(output, "").replace("\r", "")
    call = call_of(commands[at])
    if call and not call.runner.has_telling_status:
        return (True if call.runner.read(output) else None), ""
    operators = {command.after for command in commands[at:]} - {""}
    says_failed = bool(_FAILED.search(output))
    if status == 0 and operators <= {"&&"} and commands[at].before != "||":
        return (None if says_failed else True), ""
    if not is_only_check or status in _NO_VERDICT or _NOT_RUN.search(output):
        return None, ""
    owns_status = len(commands) == 1 and not operators
    if says_failed or (owns_status and status):
        return False, _digest(output)
    tally = read_tally(output, ()) or Tally()
    if tally.fail_count:
        return False, _digest(output)
    # Behind a filter, the lines that told of a failure may be gone.
    is_filtered = any(c.program not in ("tail", "tee", "cat") and c.before == "|" for c in commands)
    says_passed = tally.pass_count > 0 or bool(_PASSED.search(output))
    return (True if says_passed and not is_filtered else None), ""


def _switches_trees(command: SimpleCommand) -> bool:
    """Then the check may have seen another tree than the one that is left."""
    verbs = {"stash", "checkout", "restore", "switch", "reset"}
    return command.program == "git" and not verbs.isdisjoint(command.words)


def _digest(output: str) -> str:
    steady = _VARYING.sub("", output).encode(errors="replace")
    return hashlib.sha256(steady).hexdigest()[:16] if steady else ""
