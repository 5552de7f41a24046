"""Whether a logged check passed. When the log leaves room for doubt, there is no answer."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence

from git_trim.trajectory.runners import KERNEL_RUNNER, classify
from git_trim.trajectory.shell import SimpleCommand, simple_commands

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
_FAILED = re.compile(
    r"^(?:FAILED\b|FAIL\b|--- FAIL|not ok \d|test result: FAILED|Traceback \(most recent|panic: )"
    r"|\b[1-9]\d{0,6} (?:failed|failing|failures?|errors?)\b|BUILD FAIL|DO \*NOT\* COMMIT",
    re.MULTILINE,
)
_PASSED = re.compile(
    r"^(?:OK(?: \(.*\))?$|ok +\t|test result: ok|PASS$)|BUILD SUCCESS"
    r"|\b[1-9]\d{0,6} (?:passed\b.{0,80}\bin \d|passed, \d+ total|passing\b|examples?, 0 failures)",
    re.MULTILINE,
)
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
    checks = [at for at, c in enumerate(commands) if classify(c.words, c.stdin is not None)]
    set_aside = {"stash", "checkout", "restore", "switch", "reset"}
    if not commands or any(c.program == "git" and set_aside & {*c.words} for c in commands):
        return None, ""  # The check may have seen another tree than the one that is left.
    at = checks[-1] if checks else len(commands) - 1
    return read_outcome_at(commands, at, len(checks) <= 1, status, output)


def read_outcome_at(
    commands: Sequence[SimpleCommand], at: int, is_only_check: bool, status: int | None, output: str
) -> tuple[bool | None, str]:
    output = _ESCAPES.sub("", output)
    if commands[at].program == KERNEL_RUNNER:  # It also fails when its infrastructure does.
        return (True if "No crash reproduced" in output else None), ""
    operators = {command.after for command in commands[at:]} - {""}
    says_failed = bool(_FAILED.search(output))
    if status == 0 and operators <= {"&&"} and commands[at].before != "||":
        return (None if says_failed else True), ""
    if not is_only_check or status in _NO_VERDICT or _NOT_RUN.search(output):
        return None, ""
    owns_status = len(commands) == 1 and not operators
    if says_failed or (owns_status and status):
        steady = _VARYING.sub("", output).encode(errors="replace")
        return False, hashlib.sha256(steady).hexdigest()[:16] if steady else ""
    # Behind a filter, the lines that told of a failure may be gone.
    is_filtered = any(c.program not in ("tail", "tee", "cat") and c.before == "|" for c in commands)
    return (True if _PASSED.search(output) and not is_filtered else None), ""
