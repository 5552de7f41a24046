"""Giving a workspace the checkout's dependencies and fixtures, so that no test can alter them.

In the sandbox, installed packages are shared. The workspace has its own `node_modules` or virtual
environment, where tools may write their caches, with a symbolic link to each of the user's
packages, which the sandbox keeps read-only. Everything else is copied. Nothing is hard-linked.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from git_trim import remove_path
from git_trim_local.bytecode import delete_bytecode
from git_trim_local.ignored import NEVER_PROVIDED, Extra
from git_trim_local.redirect import path_pattern

# Composer's and Yarn's loaders find the project from their own real path, so those are copied.
_NEVER_SHARED = ("vendor", ".yarn")
# The folders between a dependency folder and its packages, which the workspace has for itself.
_HOLDS_PACKAGES = re.compile(r"|/@[^/]+|/\.?bin|/lib(64)?(/[^/]+(/site-packages)?)?")
_LARGEST_COPY_AMONG_LINKS = 64 << 10  # Launchers and .pth files, which name the checkout.
_NAMES_THE_CHECKOUT = re.compile(
    r"/\.?bin/[^/]+$|site-packages/(__editable__[^/]*|[^/]*\.(pth|egg-link))$"
)
# Older than any source, so that a build tool remakes what it has a rule for.
_AGEING_NS = 20 * 365 * 86_400 * 10**9


def can_share(root: Path, path: str, extra: Extra) -> bool:
    folder = root / path
    if folder.name == "node_modules":
        return not _packages_load_the_project(root, folder)
    return extra.is_dependency and folder.name not in _NEVER_SHARED


def _packages_load_the_project(root: Path, folder: Path) -> bool:
    """Node resolves imports from a package's real path, so a shared one sees the checkout."""

    def is_the_projects(package: Path) -> bool:
        if not package.is_symlink():
            return False
        target = Path(os.path.normpath(package.parent / os.readlink(package)))
        return target.is_relative_to(root) and "node_modules" not in target.relative_to(root).parts

    for store in folder.glob(".pnpm/*/node_modules"):  # There, pnpm links a package's own needs.
        if any(map(is_the_projects, _packages_in(store))):
            return True
    packages = _packages_in(folder)
    own = [os.fsencode(f'"{p.relative_to(folder)}":') for p in packages if is_the_projects(p)]
    for package in packages:
        if own and not package.is_symlink():
            with suppress(OSError):
                manifest = (package / "package.json").read_bytes()
                if any(name in manifest for name in own):
                    return True
    return False


def _packages_in(folder: Path) -> list[Path]:
    return [*folder.glob("*"), *folder.glob("@*/*")]


class Provider:
    def __init__(self, root: Path, workspace: Path) -> None:
        self._root = root
        self._workspace = workspace
        self._names_the_root = re.compile(os.fsencode(path_pattern(root)))

    def withdraw(self, path: str) -> bool:
        """False if a link has taken the place of its folder, as nothing is done through one."""
        target = self._workspace / path
        if target.parent.resolve() != target.parent:
            return False
        remove_path(target)
        delete_bytecode(target)
        return True

    def provide(self, path: str, extra: Extra, is_shared: bool) -> None:
        if not self.withdraw(path):
            return
        (self._workspace / path).parent.mkdir(parents=True, exist_ok=True)
        left_out = NEVER_PROVIDED if extra.is_dependency else NEVER_PROVIDED | {"__pycache__"}
        waiting = [path]
        while waiting:
            name = waiting.pop()
            source = f"{self._root}/{name}"
            with suppress(FileNotFoundError, PermissionError):
                status = os.lstat(source)
                if stat.S_ISLNK(status.st_mode):
                    os.symlink(self._link_target(source), f"{self._workspace}/{name}")
                elif is_shared and _is_a_package(name.removeprefix(path), path, status):
                    os.symlink(source, f"{self._workspace}/{name}")
                elif stat.S_ISDIR(status.st_mode):
                    os.mkdir(f"{self._workspace}/{name}")
                    waiting += [f"{name}/{child}" for child in set(os.listdir(source)) - left_out]
                elif stat.S_ISREG(status.st_mode):
                    self._copy_file(name, status, extra.is_dependency)

    def _link_target(self, link: str) -> str:
        """Links within the checkout lead into the workspace; others lead where they did."""
        target = Path(os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link))))
        if target.is_relative_to(self._root):
            return str(self._workspace / target.relative_to(self._root))
        return str(target)

    def _copy_file(self, name: str, status: os.stat_result, is_dependency: bool) -> None:
        target = self._workspace / name
        shutil.copyfile(self._root / name, target)
        if is_dependency and _NAMES_THE_CHECKOUT.search(name) and not name.endswith(".pyc"):
            text = target.read_bytes()
            if b"\0" not in text:
                workspace = os.fsencode(self._workspace)
                target.write_bytes(self._names_the_root.sub(lambda _: workspace, text))
        os.chmod(target, stat.S_IMODE(status.st_mode))
        written = status.st_mtime_ns
        if not is_dependency:
            written = max(written - _AGEING_NS, 0)
        os.utime(target, ns=(written, written))


def _is_a_package(inner_path: str, folder: str, status: os.stat_result) -> bool:
    if not stat.S_ISDIR(status.st_mode):
        return status.st_size > _LARGEST_COPY_AMONG_LINKS
    if folder.endswith("node_modules") and inner_path.startswith(("/bin", "/lib")):
        return True
    return not _HOLDS_PACKAGES.fullmatch(inner_path)
