"""Python's compiled modules: a new workspace gets the checkout's, and none outlives its source."""

from __future__ import annotations

import glob
import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from git_trim import remove_path


def delete_bytecode(source: Path) -> None:
    """Python would trust it for any source of the same size and second."""
    folder = source.parent / "__pycache__"
    if source.suffix == ".py" and not folder.is_symlink():
        for compiled in folder.glob(f"{glob.escape(source.stem)}.*"):
            remove_path(compiled)


def seed_bytecode(root: Path, folders: Sequence[str], workspace: Path) -> None:
    for folder in folders:
        with suppress(OSError):  # The workspace may lack the package.
            os.mkdir(f"{workspace}/{folder}")
            for name in os.listdir(f"{root}/{folder}"):
                if "pytest" not in name:  # What pytest rewrote names the checkout's files.
                    with suppress(OSError):
                        _seed(root, folder, name, workspace)


def _seed(root: Path, folder: str, name: str, workspace: Path) -> None:
    module = os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
    source, written = _read(f"{root}/{module}")
    copy, copied = _read(f"{workspace}/{module}")
    data, compiled = _read(f"{root}/{folder}/{name}")
    is_current = compiled.st_mtime_ns > written.st_mtime_ns and data[4:16] == _header(written)
    if is_current and source == copy:
        with open(f"{workspace}/{folder}/{name}", "wb") as seeded:
            seeded.write(data[:4] + _header(copied) + data[16:])


def _read(path: str) -> tuple[bytes, os.stat_result]:
    with open(path, "rb", buffering=0) as file:
        return file.readall(), os.fstat(file.fileno())


def _header(source: os.stat_result) -> bytes:
    """The part of a .pyc that ties it to its source's time and size (PEP 552)."""
    return struct.pack("<III", 0, int(source.st_mtime) & 0xFFFFFFFF, source.st_size & 0xFFFFFFFF)
