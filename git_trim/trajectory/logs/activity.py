"""A log as a plain list of what the agent did, in the paths of its own machine."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from git_trim.trajectory.checks import Invocation, invocation_of
from git_trim.trajectory.logs.diffs import file_patches
from git_trim.trajectory.logs.events import EditCall, Log, ShellCall, Snapshot, TextEdit
from git_trim.trajectory.logs.replay import apply_edit
from git_trim.trajectory.logs.shell_edits import ShellEdit, code_edits, located, shell_edits
from git_trim.trajectory.outcomes import read_outcome_at
from git_trim.trajectory.runners import RUNNER, may_check
from git_trim.trajectory.shell import START, SimpleCommand, locate, simple_commands
from git_trim.trajectory.side_effects import only_checks

#: The root of the paths in a diff.
TREE = "/(tree)"
_INSTALLS = re.compile(r" (?:install|add|sync|ci|get|tidy|develop|build_ext)(?: |$)")


@dataclass(frozen=True, slots=True)
class Checking:
    """The agent ran a check."""

    invocation: Invocation
    passed: bool | None
    failure: str


@dataclass(frozen=True, slots=True)
class Boundary:
    """What follows is a step of its own. With a title, it is one even if nothing follows."""

    title: str = ""


class Installation:
    """The environment changed, so a check may pass from here on for no reason in the code."""


@dataclass(frozen=True, slots=True)
class FromBase(TextEdit):
    """The file is now the base's version with these edits."""

    edits: tuple[TextEdit, ...] = ()


Deed = TextEdit | Checking | Boundary | Installation


@dataclass
class Activity:
    deeds: list[Deed] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # Files whose last text the log gives.
    directories: dict[str, None] = field(default_factory=dict)  # In order of first use.
    mask: str = ""  # Published logs may spell the home directory as "./name".
    edits: int = 0
    failed_edits: int = 0
    commands: int = 0

    def unmasked(self, text: str) -> str:
        return text.replace(self.mask, self.mask[1:]) if self.mask else text


def read_activity(log: Log) -> Activity:
    reader, seen = _Reader(Activity(mask=_mask(log))), set()
    for event in log.events:
        if isinstance(event, Snapshot):
            reader.snapshot(event)
        elif not event.id or event.id not in seen:
            seen.add(event.id)
            reader.call(event)
    return reader.activity


@lru_cache(maxsize=1024)  # Agents run the same checks over and over.
def _parsed(line: str, directory: str) -> tuple[list[SimpleCommand], list[Invocation | None]]:
    commands = simple_commands(line, directory)
    return commands, [invocation_of(command) for command in commands]


def _lost_its_way(call: ShellCall) -> bool:
    starts_with_cd = re.match(r"cd \S+ &&[^;\n]*$", call.command)
    return bool(starts_with_cd and re.search(r"cd:.*[Nn]o such file", call.output[:300]))


def _mask(log: Log) -> str:
    calls = (event for event in log.events if not isinstance(event, Snapshot))
    tops = {"/".join(directory.split("/")[:2]) for directory in {c.directory for c in calls}}
    return top if len(tops) == 1 and (top := tops.pop()).startswith("./") else ""


class _Reader:
    def __init__(self, activity: Activity) -> None:
        self.activity = activity
        self._earlier: dict[str, list[str]] = {}
        self._last_diffs: dict[str, str] = {}
        self._is_stashed = False
        self._has_committed = False

    def call(self, call: EditCall | ShellCall) -> None:
        activity = self.activity
        directory = locate(START, activity.unmasked(call.directory))
        activity.directories[directory] = None
        if isinstance(call, ShellCall):
            activity.commands += 1
            if call.ran and may_check(call.command) and not _lost_its_way(call):
                self._shell(call, activity.unmasked(call.command), directory)
        elif call.ok:
            activity.edits += 1
            is_masked = activity.mask and any(e.path.startswith(activity.mask) for e in call.edits)
            for edit in call.edits:
                self._edit(located(edit, "/" if is_masked else directory))
        else:
            activity.failed_edits += 1

    def snapshot(self, snapshot: Snapshot) -> None:
        patches = file_patches(snapshot.patch)
        before = len(self.activity.deeds)
        if snapshot.title:
            self.activity.deeds.append(Boundary(snapshot.title))
        if not snapshot.cumulative:
            for edit in (edit for patch in patches for edit in patch.edits):
                self._edit(located(edit, TREE))
        else:
            diffs = {patch.path: patch.text.rstrip("\n") for patch in patches}
            for path in sorted(self._last_diffs.keys() - diffs.keys()):
                self._edit(FromBase(locate(TREE, path)))
            for patch in patches:
                if self._last_diffs.get(patch.path) != diffs[patch.path]:
                    whole = patch.created or patch.deleted
                    edit = patch.edits[0] if whole else FromBase(patch.path, edits=(*patch.edits,))
                    self._edit(located(edit, TREE))
            self._last_diffs = diffs
        if snapshot.title:
            edits = self.activity.deeds[before:]
            self.activity.edits += len({e.path for e in edits if isinstance(e, TextEdit)})

    def _shell(self, call: ShellCall, line: str, directory: str) -> None:
        commands, invocations = _parsed(line, directory)
        written = self.activity.written
        is_only_check = len(list(filter(None, invocations))) == 1
        # `rm` and redirections do their work even if the command then fails.
        only = commands[0] if len(commands) == 1 else None
        has_failed = call.status and only and not only.targets and only.program != "rm"
        for at, (command, invocation) in enumerate(zip(commands, invocations, strict=True)):
            self._follow_state(command)
            edits = list(shell_edits(command, line, written))
            code = invocation and (invocation.snippet or written.get(invocation.script or ""))
            if code:
                edits += code_edits(code, command, written)
            for edit in () if has_failed else edits:
                if not (self._has_committed and isinstance(edit, ShellEdit) and edit.restored):
                    self._edit(edit)
            if invocation is None:
                continue
            if not invocation.is_fit:
                self.activity.deeds += [Boundary()] if invocation.kind == RUNNER else []
            elif only_checks(code) if code else invocation.is_named_like_a_check:
                # With the work stashed, the run is not of this step's tree.
                passed, failure = read_outcome_at(
                    commands, at, is_only_check, call.status, call.output
                )
                self.activity.deeds.append(
                    Checking(invocation, None, "")
                    if self._is_stashed
                    else Checking(invocation, passed, failure)
                )

    def _follow_state(self, command: SimpleCommand) -> None:
        text = " ".join(word[:200] for word in command.words[:5])
        if git := re.match(r"git (?:-C \S+ )?(stash|commit)\b ?(\w*)", text):
            self._has_committed |= git[1] == "commit"
            if git[1] == "stash" and git[2] not in ("list", "show", "drop"):
                self._is_stashed = git[2] not in ("pop", "apply")
        elif command.program != "git" and _INSTALLS.search(text):
            self.activity.deeds.append(Installation())

    def _edit(self, edit: TextEdit) -> None:
        self.activity.deeds.append(edit)
        written, path = self.activity.written, edit.path
        if edit.moved_to:
            if path in written:
                written[edit.moved_to] = written[path]
        elif edit.undo:
            if earlier := self._earlier.get(path):
                written[path] = earlier.pop()
        elif edit.whole or path in written:
            text = apply_edit(written.get(path, ""), edit)
            if text is not None:
                if path in written:
                    self._earlier[path] = [*self._earlier.get(path, [])[-9:], written[path]]
                written[path] = text
