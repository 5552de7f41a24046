"""How an installed hook finds this program, also where PATH is not the terminal's."""

from __future__ import annotations

import os
import shutil
import sys

from git_trim.git.command import Git
from git_trim.hooks.rival import PROGRAM

# The path is kept in git's config, so that hook files hold nothing of one machine.
_CONFIG_KEY = "git-trim.program"
FIND_PROGRAM = f"git_trim=$(command -v {PROGRAM} || git config {_CONFIG_KEY})"


def own_path() -> str | None:
    folders = (os.path.dirname(os.path.abspath(path)) for path in (sys.argv[0], sys.executable))
    return shutil.which(PROGRAM, path=os.pathsep.join(folders)) or shutil.which(PROGRAM)


def remember_program(git: Git, scope: str) -> None:
    path = own_path()
    if path:
        git.locking.run("config", scope, _CONFIG_KEY, os.path.abspath(path))
