"""Knowing that tests left a large workspace alone, without looking at each of its files."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

TOOL_CACHES = ("__pycache__", ".pytest_cache", ".hypothesis", ".mypy_cache", ".ruff_cache")


class Watch:
    """Linux only. Where it cannot watch, it always answers that something changed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._inotify: Any = None
        if sys.platform == "linux":
            from inotify_simple import INotify, flags

            self._mask = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE
            self._mask |= flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
            try:
                self._inotify = INotify()
            except OSError:  # The user's limit on watchers is reached.
                return

    def add(self, folders: Iterable[str]) -> None:
        """Watch these too, and forget what has happened so far."""
        try:
            for folder in folders if self._inotify else ():
                self._inotify.add_watch(os.path.join(self._root, folder), self._mask)
        except OSError:
            self.close()
        self.saw_changes()

    def saw_changes(self) -> bool:
        if not self._inotify:
            return True
        changed = False
        while events := self._inotify.read(timeout=0):
            changed |= any(event.name not in TOOL_CACHES for event in events)
        return changed

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None
