"""Writing to the settings file, and keeping its comments, its line endings and its mode."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from git_trim.settings import OWN_FILE, SETTINGS_VERSION, find_settings, load_settings


def save_setting(root: Path, key: str, value: list[str]) -> Path:
    path = find_settings(root)[0].resolve()
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document: Any = tomlkit.parse(text)
    table = document.get("tool", {}).get("git-trim", document)
    if not text and path.name == OWN_FILE:
        table["version"] = SETTINGS_VERSION
    saved = table.get(key)
    if isinstance(saved, list) and value[: len(saved)] == saved:
        saved.extend(value[len(saved) :])  # The comments between its entries stay.
    else:
        table[key] = value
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
    return path


def save_keeps(root: Path, names: Sequence[str]) -> Path:
    return save_setting(root, "keep", list(dict.fromkeys((*load_settings(root).keep, *names))))
