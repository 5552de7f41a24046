"""Adding our lines to a git hook, and taking them out again.

A shell script gets a marked block at its top, because hook managers find their own files by the
script's name and place. Any other hook is moved aside, and started by a script of ours.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hooks import STOP_STATUS
from git_trim.hooks.files import replace_file
from git_trim.hooks.launcher import FIND_PROGRAM

_BEGIN, _END = "# >>> git trim, version 1 >>>", "# <<< git trim <<<"
_BLOCK = re.compile(rb"^# >>> git trim\b.*?^# <<< git trim <<<\r?\n?", re.MULTILINE | re.DOTALL)
_SHELL_LINE = re.compile(rb"#! *\S*/(?:env +)?(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n")
_OWN_START = b"#!/bin/sh\n# Made by git trim install.\n"
_ASIDE = ".before-git-trim"
_IF_FOUND = f'if {FIND_PROGRAM} && [ -x "$git_trim" ]; then'


def hook_script(hook: str, options: str = "") -> bytes:
    """The whole file, where there was no hook."""
    return _OWN_START + _block(hook, options)


def _block(hook: str, options: str) -> bytes:
    call = f'"$git_trim" hook {hook}{options} -- "$@"'
    if hook == "post-commit":
        body = [_IF_FOUND, f"  {call} || :", "fi"]
    elif hook == "pre-commit":
        body = _stopping(call)
    else:
        body = [
            "git_trim_refs=$(cat)",
            *_stopping(f"""printf '%s\\n' "$git_trim_refs" | {call}"""),
            "# The rest of this file reads the same lines.",
            '[ -z "$git_trim_refs" ] || exec <<GIT_TRIM_REFS',
            "$git_trim_refs",
            "GIT_TRIM_REFS",
        ]
    return "\n".join((_BEGIN, *body, _END, "")).encode()


def _stopping(call: str) -> list[str]:
    return [
        _IF_FOUND,
        f"  # Only status {STOP_STATUS} means slop: a broken installation lets you through.",
        f"  {call} || [ $? -ne {STOP_STATUS} ] || exit 1",
        "else",
        '  echo "git trim: not checked: git-trim-slop was not found." >&2',
        "fi",
    ]


def _hand_over(hook: str) -> bytes:
    earlier = f'"$(dirname "$0")/{hook}{_ASIDE}"'
    return f'[ ! -x {earlier} ] || exec {earlier} "$@"\n'.encode()


def hook_path(repository: Repository, hook: str) -> Path:
    folder = Path(repository.git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks"))
    if folder.exists() and not folder.is_dir():
        raise TrimError(
            f"Hooks are turned off: core.hooksPath is {folder}.",
            "Run `git config --unset core.hooksPath`, or point it at a folder.",
        )
    # husky writes .husky/_ anew at each install; the user's hooks lie beside it.
    if folder.parts[-2:] == (".husky", "_"):
        return folder.parent / hook
    return folder / hook


def add_to_hook(path: Path, options: str = "") -> None:
    block = _block(path.name, options)
    text = path.read_bytes() if path.is_file() else b""
    # A link may lead to a script that other hooks or repositories share.
    is_editable = path.is_file() and not path.is_symlink()
    shell_line = _SHELL_LINE.match(text) if os.access(path, os.X_OK) else None
    if _BLOCK.search(text):
        text = _BLOCK.sub(lambda _: block, text, count=1)
    elif is_editable and (shell_line or path.parent.name == ".husky"):
        start = text.find(b"\n") + 1 if text.startswith(b"#!") else 0
        text = text[:start] + block + text[start:]
    elif os.path.lexists(path):
        _move_aside(path, hook_script(path.name, options) + _hand_over(path.name))
        return
    else:
        text = hook_script(path.name, options)
    replace_file(path, text, 0o755)


def _move_aside(path: Path, script: bytes) -> None:
    aside = path.with_name(path.name + _ASIDE)
    if os.path.lexists(aside):
        raise TrimError(
            f"Both {path} and {aside.name} exist, and neither is git trim's.",
            "Merge or remove one of them, then install again.",
        )
    path.rename(aside)
    try:
        replace_file(path, script, 0o755)
    except BaseException:
        aside.rename(path)
        raise


def remove_from_hook(path: Path) -> bool:
    """False if we were not there."""
    # `pre-commit install` gives the hook that it finds this second name.
    for file in (path, path.with_name(f"{path.name}.legacy")):
        if not file.is_file():
            continue
        rest, found = _BLOCK.subn(b"", file.read_bytes())
        if not found:
            continue
        aside = path.with_name(path.name + _ASIDE)
        if rest == _OWN_START + _hand_over(path.name) and os.path.lexists(aside):
            aside.replace(file)
        elif rest.removesuffix(_hand_over(path.name)) == _OWN_START:
            file.unlink()
        else:
            replace_file(file, rest, 0o755)
        return True
    return False
