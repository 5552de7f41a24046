"""What the user's checkout has besides the tree: dependencies, fixtures and bytecode.

A workspace gets copies, never links, so that no test can alter the originals.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_trim import Context, Git, remove_path
from git_trim_local.bytecode import Bytecode
from git_trim_local.redirect import path_pattern

MOST_FIXTURE_BYTES = 512 << 20
MOST_FIXTURE_FILES = 50_000
# Installers replace such files rather than rewrite them, so a hard link is as safe as a copy.
_LARGE_LIBRARY_BYTES = 1 << 20
_OUTPUT = re.compile(
    r"_?build|cmake-build-.*|dist|target|out|obj|htmlcov|coverage|\.coverage.*|\.[tn]ox|\.?\w*cache_*|"
    r"\.(next|nuxt|turbo|gradle|idea|vscode|claude|codex|gemini|hypothesis|DS_Store|git|aider.*)|"
    r".*\.(o|a|d|obj|class|py[co]|gc(da|no)|log|swp|tsbuildinfo)"
)
_DEPENDENCY_FOLDERS = ("node_modules", "vendor", "bower_components", "__pypackages__", ".yarn")
_NAMES_THE_CHECKOUT = re.compile(
    r"(^|/)bin/[^/]+$|site-packages/(__editable__[^/]*|[^/]*\.(pth|egg-link))$"
)
# Older than any source, so that a build tool remakes what it has a rule for.
_AGEING_NS = 20 * 365 * 86_400 * 10**9


class Extra(NamedTuple):
    is_dependency: bool
    files: list[tuple[str, os.stat_result]]  # Folders too, parents first, from the root.
    stamp: int


def stamp_of(root: Path, path: str, is_dependency: bool) -> Extra | None:
    """None if it is missing, or a fixture too large to copy."""
    files, size, stamp = [], 0, 0
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for name, status in _walk(str(root), path, is_dependency):
            files.append((name, status))
            size += status.st_size
            if not is_dependency and (size > MOST_FIXTURE_BYTES or len(files) > MOST_FIXTURE_FILES):
                return None
            if not stat.S_ISDIR(status.st_mode) and not name.endswith(".pyc"):
                stamp = zlib.crc32(
                    os.fsencode(f"{name}{status.st_size} {status.st_mtime_ns}"), stamp
                )
    return Extra(is_dependency, files, stamp) if files else None


def _walk(root: str, path: str, is_dependency: bool) -> Iterator[tuple[str, os.stat_result]]:
    status = os.lstat(f"{root}/{path}")
    yield path, status
    if stat.S_ISDIR(status.st_mode):
        for name in sorted(os.listdir(f"{root}/{path}")):
            if name not in (".git", ".cache") and (is_dependency or name != "__pycache__"):
                yield from _walk(root, f"{path}/{name}", is_dependency)


class IgnoredFiles:
    def __init__(self, context: Context) -> None:
        self._root = root = context.root
        self._names_the_root = re.compile(os.fsencode(path_pattern(root)))
        git = Git(root).using(f"--git-dir={context.git_dir}", f"--work-tree={root}")

        def listed(*which: str) -> set[str]:
            paths = git.paths("ls-files", "-z", "--others", "--directory", *which)
            return {path.rstrip("/") for path in paths}

        with ThreadPoolExecutor(1) as beside:
            listing = beside.submit(listed, "--exclude-standard", "--no-empty-directory")
            others, untracked = listed(), listing.result()
        ignored = others - untracked
        # Asking for ignored files is slow, so only the untracked folders are searched for more.
        if folders := [f":(literal){path}" for path in untracked if (root / path).is_dir()]:
            ignored |= listed("--ignored", "--exclude-standard", "--", *folders)
        self.bytecode = Bytecode(root, [p for p in others if p.rpartition("/")[2] == "__pycache__"])
        self.extras: dict[str, Extra] = {}
        for path in sorted(ignored | others):
            name, place = path.rpartition("/")[2], root / path
            if any(str(parent) in self.extras for parent in Path(path).parents):
                continue
            is_dependency = name in _DEPENDENCY_FOLDERS or (place / "pyvenv.cfg").exists()
            is_fixture = path in ignored and not any(map(_OUTPUT.fullmatch, path.split("/")))
            if (is_dependency or is_fixture) and not context.cache.is_relative_to(place):
                if extra := stamp_of(root, path, is_dependency):
                    self.extras[path] = extra

    @property
    def stamp(self) -> list[tuple[str, int]]:
        return [(path, extra.stamp) for path, extra in self.extras.items()]

    def copy(self, path: str, workspace: Path) -> None:
        extra = self.extras[path]
        remove_path(workspace / path)
        (workspace / path).parent.mkdir(parents=True, exist_ok=True)
        for name, status in extra.files:
            source, target = f"{self._root}/{name}", f"{workspace}/{name}"
            with suppress(FileNotFoundError, PermissionError):
                if stat.S_ISDIR(status.st_mode):
                    os.mkdir(target)
                elif stat.S_ISLNK(status.st_mode):
                    os.symlink(self._link_target(source, workspace), target)
                elif stat.S_ISREG(status.st_mode):
                    self._copy_file(name, status, workspace, extra.is_dependency)

    def _link_target(self, link: str, workspace: Path) -> str:
        """Links within the checkout lead into the workspace; others lead where they did."""
        target = Path(os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link))))
        if target.is_relative_to(self._root):
            return str(workspace / target.relative_to(self._root))
        return str(target)

    def _copy_file(
        self, name: str, status: os.stat_result, workspace: Path, is_dependency: bool
    ) -> None:
        source, target = self._root / name, workspace / name
        if is_dependency and status.st_size > _LARGE_LIBRARY_BYTES:
            with suppress(OSError):  # Not across file systems.
                os.link(source, target)
                return
        shutil.copyfile(source, target)
        if is_dependency and _NAMES_THE_CHECKOUT.search(name) and not name.endswith(".pyc"):
            if b"\0" not in (text := target.read_bytes()):
                target.write_bytes(self._names_the_root.sub(lambda _: os.fsencode(workspace), text))
        os.chmod(target, stat.S_IMODE(status.st_mode))
        written = max(status.st_mtime_ns - (0 if is_dependency else _AGEING_NS), 0)
        os.utime(target, ns=(written, written))
