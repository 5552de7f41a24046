"""What the user's checkout has besides the tree: installed dependencies, and fixtures."""

from __future__ import annotations

import os
import re
import stat
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_trim import Context, Git, is_secret_file

MOST_FIXTURE_BYTES = 512 << 20
MOST_FIXTURE_FILES = 50_000
#: Tools write these among the dependencies, so each workspace makes its own.
NEVER_PROVIDED = frozenset({".git", ".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".astro"})
_OUTPUT = re.compile(
    r"_?build|cmake-build-.*|dist|target|out|obj|htmlcov|coverage|\.coverage.*|\.[tn]ox|\.?\w*cache_*|"
    r"\.(next|nuxt|turbo|gradle|idea|vscode|claude|codex|gemini|hypothesis|DS_Store|git|aider.*)|"
    r"\.git-trim-undo|.*\.(o|a|d|obj|class|py[co]|gc(da|no)|log|swp|tsbuildinfo)"
)
_DEPENDENCY_FOLDERS = ("node_modules", "vendor", "bower_components", "__pypackages__", ".yarn")


class Extra(NamedTuple):
    """A file or folder that a workspace gets besides the tree."""

    is_dependency: bool
    stamp: int  # Changes when any of its files does.
    size: int
    holds_secrets: bool


class IgnoredFiles:
    def __init__(self, context: Context) -> None:
        root = context.root
        others, ignored = _list_others(context)
        self.bytecode_folders = [path for path in others if Path(path).name == "__pycache__"]
        self.extras: dict[str, Extra] = {}
        for path in sorted(ignored | others):
            place = root / path
            is_covered = any(str(parent) in self.extras for parent in Path(path).parents)
            if is_covered or context.cache.is_relative_to(place):
                continue
            is_dependency = place.name in _DEPENDENCY_FOLDERS or os.path.exists(
                place / "pyvenv.cfg"
            )
            is_fixture = path in ignored and not any(map(_OUTPUT.fullmatch, path.split("/")))
            if is_dependency or is_fixture:
                extra = survey(root, path, is_dependency)
                if extra:
                    self.extras[path] = extra

    @property
    def stamp(self) -> list[tuple[str, int]]:
        return [(path, extra.stamp) for path, extra in self.extras.items()]


def _list_others(context: Context) -> tuple[set[str], set[str]]:
    """The files and whole folders that git does not track, and those that it ignores."""
    root = context.root
    git = Git(root).using(f"--git-dir={context.git_dir}", f"--work-tree={root}")

    def listed(*which: str) -> set[str]:
        paths = git.paths("ls-files", "-z", "--others", "--directory", *which)
        return {path.rstrip("/") for path in paths}

    with ThreadPoolExecutor(1) as beside:
        listing = beside.submit(listed, "--exclude-standard", "--no-empty-directory")
        others, untracked = listed(), listing.result()
    ignored = others - untracked
    # Asking for ignored files is slow, so only the untracked folders are searched for more.
    folders = [f":(literal){path}" for path in untracked if (root / path).is_dir()]
    if folders:
        ignored |= listed("--ignored", "--exclude-standard", "--", *folders)
    return others, ignored


def survey(top: Path, path: str, is_dependency: bool) -> Extra | None:
    """None if it is missing, or a fixture too large to copy."""
    if not os.path.lexists(top / path):
        return None
    stamp, size, holds_secrets = 0, 0, False
    for count, (name, status) in enumerate(_files(str(top / path))):
        size += status.st_size
        stamp = zlib.crc32(os.fsencode(f"{name} {status.st_size} {status.st_mtime_ns}"), stamp)
        if not is_dependency:
            if size > MOST_FIXTURE_BYTES or count >= MOST_FIXTURE_FILES:
                return None
            holds_secrets = holds_secrets or is_secret_file(name)
    return Extra(is_dependency, stamp, size, holds_secrets)


def _files(top: str) -> Iterator[tuple[str, os.stat_result]]:
    waiting = [top]
    while waiting:
        path = waiting.pop()
        with suppress(OSError):
            status = os.lstat(path)
            if not stat.S_ISDIR(status.st_mode):
                yield path, status
                continue
            names = set(os.listdir(path)) - NEVER_PROVIDED - {"__pycache__"}
            waiting += [f"{path}/{name}" for name in sorted(names)]
