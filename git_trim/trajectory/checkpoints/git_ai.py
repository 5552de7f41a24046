"""git-ai's notes: which added lines came from one edit of an agent, in no order."""

from __future__ import annotations

import re

from git_trim.trajectory.checkpoints.note import (
    BadNote,
    LineRanges,
    Note,
    NotedFile,
    NotedStep,
    json_documents,
    member,
)

_DIVIDER = re.compile(r"^---$", re.MULTILINE)
# A quoted path may hold line breaks.
_ATTESTATION = re.compile(r'^(?:  (\S+) (.*)|"([^"]*)"|(.+))$', re.MULTILINE)
_EDIT_TOOLS = {"edit", "multiedit", "write", "notebookedit", "apply_patch", "replace", "write_file"}
_SHELL_TOOLS = {"bash", "shell", "exec_command", "run_shell_command", "run_terminal_cmd"}


def parse_git_ai(data: bytes) -> list[Note]:
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    attestations, *rest = _DIVIDER.split(text, maxsplit=1)
    metadata = next(iter(json_documents("".join(rest))), {})
    if not member(metadata, "schema_version", str).startswith("authorship/3."):
        raise BadNote("is not in version 3 of git-ai's format")
    # git-ai attests what agents wrote, and counts every other line as a person's.
    note = Note("git-ai", rest_by_person=True)
    numbers: dict[str, int] = {}
    ranges, file = LineRanges(), None
    for key, lines, quoted_path, path in _ATTESTATION.findall(attestations):
        if not key:
            file = note.files.setdefault(quoted_path or path, NotedFile())
        elif file is None:
            raise BadNote("has lines before it names a file")
        else:
            if key not in numbers:
                numbers[key] = len(note.steps)
                note.steps.append(NotedStep(by_person=key.startswith("h_")))
            file.added |= dict.fromkeys(ranges.read(lines), numbers[key])
            file.last_step = max(file.last_step or 0, numbers[key])
    _read_calls(member(metadata, "prompts", dict), note)
    return [note]


def _read_calls(prompts: dict[str, object], note: Note) -> None:
    """Old notes list the agent's calls, but never how they ended."""
    edits = 0
    for prompt in prompts.values():
        for message in member(prompt, "messages", list):
            tool = member(message, "name", str).lower()
            arguments = message.get("input")
            if tool in _EDIT_TOOLS:
                edits += 1
            elif tool in _SHELL_TOOLS and isinstance(arguments, dict):
                note.commands.append(str(arguments.get("command") or arguments.get("cmd") or ""))
    if edits or note.commands:
        note.counts = edits, 0, len(note.commands)
