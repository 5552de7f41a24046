"""Knowing that tests left a large workspace alone, without looking at each of its files."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

TOOL_CACHES = ("__pycache__", ".pytest_cache", ".hypothesis", ".mypy_cache", ".ruff_cache")


class Watch:
    """Linux only. Unless it is watching, it answers that something changed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._inotify: Any = None
        self._saw_changes = False

    def start(self, folders: Iterable[str]) -> None:
        """Watch these, besides any from before, from now on."""
        if sys.platform != "linux":
            return
        from inotify_simple import INotify, flags

        mask = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE
        mask |= flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        try:
            self._inotify = self._inotify or INotify()
            for folder in folders:
                self._inotify.add_watch(os.path.join(self._root, folder), mask)
        except OSError:  # The user's limit on watchers is reached.
            self.stop()
        self.forget_changes()

    def saw_changes(self) -> bool:
        while self._inotify and (events := self._inotify.read(timeout=0)):
            self._saw_changes |= any(event.name not in TOOL_CACHES for event in events)
        return self._saw_changes or not self._inotify

    def forget_changes(self) -> None:
        self.saw_changes()
        self._saw_changes = False

    def stop(self) -> None:
        if self._inotify:
            threading.Thread(target=self._inotify.close).start()  # The kernel takes its time.
        self._inotify = None
