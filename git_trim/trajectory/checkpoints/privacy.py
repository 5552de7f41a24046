"""What may go from a session into a note, which is pushed.

A command line is the only free text that a note takes, and any word of it may be a password. No
list of dangerous options could be complete. So a run is left out unless each of its options is
known to be harmless, and each of its other words is in the commit already.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection
from functools import cache, cached_property

from git_trim.git.command import Git
from git_trim.shell import simple_commands
from git_trim.trajectory.checkpoints.commands import as_check
from git_trim.trajectory.checkpoints.note import Note
from git_trim.trajectory.checks import test_part

_HARMLESS_VARIABLE = re.compile(
    r"CI|CGO_ENABLED|DJANGO_SETTINGS_MODULE|LANG|LC_ALL|MPLBACKEND|NO_COLOR|NODE_ENV|RAILS_ENV|TZ"
    r"|PYTHON(PATH|HASHSEED|DONTWRITEBYTECODE|UNBUFFERED|UTF8)|RUST_(BACKTRACE|LOG)|V|VERBOSE"
)
# Those that choose tests, or say how many run at once and how much they print.
_HARMLESS_OPTION = re.compile(
    r"""
    -[qvxsblfB]+ | -[cCgkmnpjtwW] | -[jnv]\d{1,3} | -r[aAfEsxXpP]+ | -- | -Dtest | -pl
    | --?(all|all-features|all-targets|bail|bin|ci|color|count|cov|cover|doc|durations|exact
        |exitfirst|extra|fail-?fast|features|filter|frozen|grep|group|ignore|jobs|keepdb|lf|lib
        |locked|maxfail|no-cov|no-default-features|no-fail-fast|no-header|no-install|no-sync
        |no-?capture|no-?input|offline|package|parallel|project|quiet|race|release|reporter|run
        |runInBand|settings|short|silent|skip|tags|tb|test|testNamePattern|tests|timeout|verbose
        |verbosity|workspace|disable-warnings|deselect)
    """,
    re.VERBOSE,
)
_HARMLESS_VALUE = re.compile(
    r"\d{1,3}[smh]?|and|or|not|auto|short|long|line|native|no|cacheprovider|true|false|test|dot"
)
_ADDRESS_OR_ABSOLUTE_PATH = re.compile(r"""://|@|(^|[\s'"=:])[/~]""")


def leave_out_private(note: Note, git: Git, commit: str, with_scripts: bool) -> None:
    """With `with_scripts`, the agent's scripts and snippets stay in, as the user asked."""
    committed = _Committed(git, commit, note.scripts if with_scripts else ())

    @cache
    def may_be_shared(command: str) -> bool:
        check = as_check(command, note.scripts)
        if check is None or not (with_scripts or check.known_runner):
            return False
        return check.command == command and _is_harmless(command, committed)

    for step in note.steps:
        step.runs = [run for run in step.runs if may_be_shared(run.command)]
    if not with_scripts:
        note.scripts = {}


class _Committed:
    """What a reader of the commit can see anyway."""

    def __init__(self, git: Git, commit: str, scripts: Collection[str]) -> None:
        self._git, self._commit, self._scripts = git, commit, scripts

    @cached_property
    def _names_in_paths(self) -> set[str]:
        paths = self._git.text("ls-tree", "-r", "-z", "--name-only", "--full-tree", self._commit)
        return set(re.findall(r"\w+", " ".join([paths, *self._scripts])))

    def has(self, word: str) -> bool:
        """A word such as tests/test_cart.py::test_total is judged name by name."""
        names = [name for name in re.findall(r"\w+", word) if not _HARMLESS_VALUE.fullmatch(name)]
        return all(name in self._names_in_paths or self._is_in_a_file(name) for name in names)

    def _is_in_a_file(self, name: str) -> bool:
        return self._git.optional("grep", "-qIF", "-e", name, self._commit, "--") is not None


def _is_harmless(line: str, committed: _Committed) -> bool:
    if _ADDRESS_OR_ABSOLUTE_PATH.search(line):
        return False
    command = simple_commands(line)[-1]
    if not all(_HARMLESS_VARIABLE.fullmatch(name) for name in command.variables):
        return False
    words = command.words
    # Its first words name a runner or a script, and are no secret.
    starts = (n for n in range(1, len(words) + 1) if test_part(shlex.join(words[:n])))
    first_argument = next(starts, 1)
    for number, word in enumerate(words):
        value: str = word
        if word.startswith("-"):
            option, _, value = word.partition("=")
            if not _HARMLESS_OPTION.fullmatch(option):
                return False
        if number >= first_argument and not committed.has(value):
            return False
    return True
