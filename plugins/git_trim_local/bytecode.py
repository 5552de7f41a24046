"""Sparing a new workspace from compiling the modules that it shares with the checkout."""

from __future__ import annotations

import os
import struct
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path


class Bytecode:
    def __init__(self, root: Path, folders: Sequence[str]) -> None:
        self._root = root
        self._folders = folders
        self._one_at_a_time = threading.Lock()  # Two threads would only fight over the GIL.

    def seed(self, workspace: Path) -> None:
        with self._one_at_a_time:
            for folder in self._folders:
                with suppress(OSError):  # The workspace may lack the package, or have its bytecode.
                    os.mkdir(f"{workspace}/{folder}")
                    self._seed_folder(folder, workspace)

    def _seed_folder(self, folder: str, workspace: Path) -> None:
        for name in os.listdir(f"{self._root}/{folder}"):
            module = os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
            if "pytest" not in name:
                with suppress(OSError):
                    self._seed(f"{folder}/{name}", module, workspace)

    def _seed(self, bytecode: str, module: str, workspace: Path) -> None:
        source, written = _read(f"{self._root}/{module}")
        copy, copied = _read(f"{workspace}/{module}")
        data, compiled = _read(f"{self._root}/{bytecode}")
        is_current = compiled.st_mtime_ns > written.st_mtime_ns and data[4:16] == _header(written)
        if is_current and source == copy:
            with open(f"{workspace}/{bytecode}", "wb") as seeded:
                seeded.write(data[:4] + _header(copied) + data[16:])


def _read(path: str) -> tuple[bytes, os.stat_result]:
    with open(path, "rb", buffering=0) as file:
        return file.readall(), os.fstat(file.fileno())


def _header(source: os.stat_result) -> bytes:
    """The part of a .pyc that ties it to its source's time and size (PEP 552)."""
    return struct.pack("<III", 0, int(source.st_mtime) & 0xFFFFFFFF, source.st_size & 0xFFFFFFFF)
