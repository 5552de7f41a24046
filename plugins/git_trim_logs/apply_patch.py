"""The patch language of Codex's `apply_patch`, which OpenHands speaks too."""

from __future__ import annotations

import re

from git_trim import TextEdit

_FILE = re.compile(r"^[ \t]*\*\*\* (Add|Delete|Update) File: (.+)\n?", re.MULTILINE)
_MOVE = re.compile(r"[ \t]*\*\*\* Move to: (.+)")


def edits_in_patch(text: str) -> tuple[TextEdit, ...]:
    parts = _FILE.split(text.rpartition("*** End Patch")[0] or text)
    edits = []
    for action, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path = name.strip()
        if action == "Add":
            edits.append(TextEdit(path, new=_side(body, "+"), whole=True))
        elif action == "Delete":
            edits.append(TextEdit(path, deleted=True))
        else:
            chunks = filter(str.strip, re.split(r"^(?:@@|\*\*\* ).*\n?", body, flags=re.M))
            edits += [TextEdit(path, _side(chunk, "-"), _side(chunk, "+")) for chunk in chunks]
            if move := _MOVE.match(body):
                edits.append(TextEdit(path, moved_to=move[1].strip()))
    return tuple(edits)


def _side(chunk: str, sign: str) -> str:
    lines = chunk.removesuffix("\n").split("\n")
    return "".join(f"{line[1:]}\n" for line in lines if line[:1] in (sign, " ", ""))
