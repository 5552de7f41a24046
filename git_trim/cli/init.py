"""git trim init"""

from __future__ import annotations

import os
from typing import Any

import click
import tomlkit

from git_trim.cli.options import HELP
from git_trim.detection import detect_test
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.settings import OWN_FILE, SETTINGS_VERSION, find_settings, load_settings


@click.command(context_settings=HELP)
@click.option("--test", metavar="CMD", multiple=True, help="The command to save. Repeatable.")
def command(test: tuple[str, ...]) -> None:
    """Save the test command, given or detected, in the settings. Comments there are kept."""
    root = Repository().root
    saved = load_settings(root)
    path = find_settings(root)[0].resolve()
    if saved.test and not test:
        print(f"{path.name} has the test command already: {'; '.join(saved.test)}")
        return
    tests = saved.overridden({"test": test or detect_test(root, portable=True)}, "the flags").test
    if not tests:
        raise TrimError(
            "No test command was detected.", "Give it, as in: git trim init --test 'pytest -q'"
        )
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document: Any = tomlkit.parse(text)
    table = document.get("tool", {}).get("git-trim", document)
    if not text and path.name == OWN_FILE:
        table["version"] = SETTINGS_VERSION
    table["test"] = list(tests)
    written = tomlkit.dumps(document)
    if "\r\n" in text:
        written = written.replace("\r\n", "\n").replace("\n", "\r\n")
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(written.encode())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    print(f"Saved in {path.name}: {'; '.join(tests)}")
