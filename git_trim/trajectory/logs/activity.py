"""A log as a plain list of what the agent did, in the paths of its own machine."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from git_trim.shell import START, SimpleCommand, locate, simple_commands
from git_trim.trajectory.checks import RUNNER, Invocation, invocation_of, may_check
from git_trim.trajectory.logs.diffs import FilePatch, file_patches
from git_trim.trajectory.logs.edits import FromBase, apply_edit, is_restore, located
from git_trim.trajectory.logs.events import EditCall, Log, ShellCall, Snapshot, TextEdit
from git_trim.trajectory.logs.shell_edits import code_edits, shell_edits
from git_trim.trajectory.outcomes import read_outcome_at
from git_trim.trajectory.side_effects import only_checks

#: The root of the paths in a diff.
TREE = "/(tree)"
MOST_UNDONE = 10  # How many edits of a file can be taken back in a row.
_INSTALLS = re.compile(r" (?:install|add|sync|ci|get|tidy|develop|build_ext)(?: |$)")


@dataclass(frozen=True, slots=True)
class Check:
    """The agent ran a test, a script or a snippet."""

    invocation: Invocation
    passed: bool | None
    failure: str


@dataclass(frozen=True, slots=True)
class Boundary:
    """What follows is a step of its own. With a title, it is one even if nothing follows."""

    title: str = ""


class Installation:
    """The environment changed, so a check may pass from here on for no reason in the code."""


@dataclass
class Activity:
    actions: list[TextEdit | Check | Boundary | Installation] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # Files whose last text the log gives.
    directories: dict[str, None] = field(default_factory=dict)  # In order of first use.
    masked_home: str = ""  # Published logs may spell the home directory as "./name".
    edit_calls: int = 0
    failed_edit_calls: int = 0
    shell_calls: int = 0

    @property
    def edits(self) -> list[TextEdit]:
        return [action for action in self.actions if isinstance(action, TextEdit)]

    @property
    def invocations(self) -> list[Invocation]:
        checks = (action for action in self.actions if isinstance(action, Check))
        return list(dict.fromkeys(check.invocation for check in checks))

    def unmasked(self, text: str) -> str:
        return text.replace(self.masked_home, self.masked_home[1:]) if self.masked_home else text


def read_activity(log: Log) -> Activity:
    reader = _Reader(Activity(masked_home=_masked_home(log)))
    seen = set()
    for event in log.events:
        if isinstance(event, Snapshot):
            reader.read_snapshot(event)
        elif not event.id or event.id not in seen:
            seen.add(event.id)
            reader.read_call(event)
    return reader.activity


def _masked_home(log: Log) -> str:
    directories = {event.directory for event in log.events if not isinstance(event, Snapshot)}
    tops = list({"/".join(directory.split("/")[:2]) for directory in directories})
    return tops[0] if len(tops) == 1 and tops[0].startswith("./") else ""


class _Reader:
    def __init__(self, activity: Activity) -> None:
        self.activity = activity
        self._earlier_texts: dict[str, list[str]] = {}
        self._last_diffs: dict[str, str] = {}
        self._is_stashed = False
        self._has_committed = False

    def read_call(self, call: EditCall | ShellCall) -> None:
        activity = self.activity
        directory = locate(START, activity.unmasked(call.directory))
        activity.directories[directory] = None
        if isinstance(call, ShellCall):
            activity.shell_calls += 1
            if call.ran and may_check(call.command) and not _stopped_at_cd(call):
                self._read_line(call, activity.unmasked(call.command), directory)
        elif call.ok:
            activity.edit_calls += 1
            home = activity.masked_home
            if home and any(edit.path.startswith(home) for edit in call.edits):
                directory = "/"
            for edit in call.edits:
                self._add_edit(located(edit, directory))
        else:
            activity.failed_edit_calls += 1

    def read_snapshot(self, snapshot: Snapshot) -> None:
        patches = file_patches(snapshot.patch)
        if snapshot.cumulative:
            edits = self._changes_since_last_snapshot(patches)
        else:
            edits = [edit for patch in patches for edit in patch.edits]
        if snapshot.title:
            self.activity.actions.append(Boundary(snapshot.title))
            self.activity.edit_calls += len({edit.path for edit in edits})
        for edit in edits:
            self._add_edit(located(edit, TREE))

    def _changes_since_last_snapshot(self, patches: list[FilePatch]) -> list[TextEdit]:
        diffs = {patch.path: patch.text.rstrip("\n") for patch in patches}
        edits: list[TextEdit] = [FromBase(path) for path in sorted(self._last_diffs.keys() - diffs)]
        for patch in patches:
            if self._last_diffs.get(patch.path) == diffs[patch.path]:
                continue
            if patch.created or patch.deleted:
                edits += patch.edits
            else:
                edits.append(FromBase(patch.path, edits=tuple(patch.edits)))
        self._last_diffs = diffs
        return edits

    def _read_line(self, call: ShellCall, line: str, directory: str) -> None:
        commands, invocations = _parse(line, directory)
        written = self.activity.written
        is_only_check = sum(1 for invocation in invocations if invocation) == 1
        did_nothing = _failed_without_effect(call, commands)
        for at, (command, invocation) in enumerate(zip(commands, invocations, strict=True)):
            self._follow_state(command)
            edits = list(shell_edits(command, line, written))
            code = invocation and (invocation.snippet or written.get(invocation.script or ""))
            if code:
                edits += code_edits(code, command, written)
            if not did_nothing:
                for edit in edits:
                    self._add_edit(edit)

            if invocation is None:
                continue
            if not invocation.is_fit:
                if invocation.kind == RUNNER:
                    self.activity.actions.append(Boundary())
                continue
            is_a_check = only_checks(code) if code else invocation.is_named_like_a_check
            if is_a_check and self._is_stashed:  # The run is not of this step's tree.
                self.activity.actions.append(Check(invocation, None, ""))
            elif is_a_check:
                outcome = read_outcome_at(commands, at, is_only_check, call.status, call.output)
                self.activity.actions.append(Check(invocation, *outcome))

    def _follow_state(self, command: SimpleCommand) -> None:
        text = " ".join(word[:200] for word in command.words[:5])
        git = re.match(r"git (?:-C \S+ )?(stash|commit)\b ?(\w*)", text)
        if git and git[1] == "commit":
            self._has_committed = True
        elif git and git[2] not in ("list", "show", "drop"):
            self._is_stashed = git[2] not in ("pop", "apply")
        elif command.program != "git" and _INSTALLS.search(text):
            self.activity.actions.append(Installation())

    def _add_edit(self, edit: TextEdit) -> None:
        if self._has_committed and is_restore(edit):
            return  # It goes back to the agent's commit, whose text the log does not give.
        self.activity.actions.append(edit)
        written, path = self.activity.written, edit.path
        earlier = self._earlier_texts.setdefault(path, [])
        if edit.moved_to:
            if path in written:
                written[edit.moved_to] = written[path]
        elif edit.undo:
            if earlier:
                written[path] = earlier.pop()
        elif edit.whole or path in written:
            text = apply_edit(written.get(path, ""), edit)
            if text is None:
                return
            if path in written:
                earlier.append(written[path])
                del earlier[:-MOST_UNDONE]
            written[path] = text


@lru_cache(maxsize=1024)  # Agents run the same checks over and over.
def _parse(line: str, directory: str) -> tuple[list[SimpleCommand], list[Invocation | None]]:
    commands = simple_commands(line, directory)
    return commands, [invocation_of(command) for command in commands]


def _stopped_at_cd(call: ShellCall) -> bool:
    starts_with_cd = re.match(r"cd \S+ &&[^;\n]*$", call.command)
    return bool(starts_with_cd and re.search(r"cd:.*[Nn]o such file", call.output[:300]))


def _failed_without_effect(call: ShellCall, commands: list[SimpleCommand]) -> bool:
    """`rm` and redirections do their work even if the command then fails."""
    if not call.status or len(commands) != 1:
        return False
    return not commands[0].targets and commands[0].program != "rm"
