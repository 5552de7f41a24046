"""Running under pre-commit or prek."""

from __future__ import annotations

import os
import sys

_MARKERS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")


def is_in_framework() -> bool:
    return "PRE_COMMIT" in os.environ


def leave_hook_environment() -> None:
    """The framework activated a virtualenv for us. A printed command must do without."""
    if not any(os.path.exists(os.path.join(sys.prefix, name)) for name in _MARKERS):
        return
    own = os.path.realpath(os.path.join(sys.prefix, "bin"))
    path = [folder for folder in os.get_exec_path() if os.path.realpath(folder) != own]
    os.environ["PATH"] = os.pathsep.join(path)
    os.environ.pop("VIRTUAL_ENV", None)
