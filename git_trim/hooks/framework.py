"""Running under pre-commit or prek."""

from __future__ import annotations

import os
import sys

_MARKERS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")


def is_in_framework() -> bool:
    return "PRE_COMMIT" in os.environ


def leave_hook_environment() -> None:
    """The framework activated a virtualenv of its own for us. The tests need the user's."""
    if not any(os.path.exists(os.path.join(sys.prefix, name)) for name in _MARKERS):
        return
    own = os.path.realpath(os.path.join(sys.prefix, "bin"))
    path = [folder for folder in os.get_exec_path() if os.path.realpath(folder) != own]
    os.environ["PATH"] = os.pathsep.join(path)
    os.environ.pop("VIRTUAL_ENV", None)
    # It overwrote VIRTUAL_ENV. An active virtualenv is the first on PATH that has a python.
    folder = next((f for f in path if os.path.exists(os.path.join(f, "python"))), None)
    if folder and os.path.exists(os.path.join(os.path.dirname(folder), "pyvenv.cfg")):
        os.environ["VIRTUAL_ENV"] = os.path.dirname(folder)
