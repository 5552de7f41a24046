"""Changing a file of the user's."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path


def replace_file(path: Path, data: bytes, new_mode: int) -> None:
    """All or nothing. A link is followed, and a file that exists keeps its mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode if path.exists() else new_mode
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".git-trim-", delete=False) as file:
        try:
            file.write(data)
            file.flush()
            os.chmod(file.name, mode)
            os.replace(file.name, path)
        except BaseException:
            os.unlink(file.name)
            raise
