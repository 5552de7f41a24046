"""What tests may change besides their workspace, and the variables that steer tools there.

A tool's folder often holds programs and settings beside its cache, as ~/.cargo and ~/.gradle do, so
only the caches themselves are listed. Downloaded packages are programs too. They are writable only
for the setup command: the tests have no network, and so nothing to add to them.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_trim import Context, TrimError


class ToolFolder(NamedTuple):
    program: str  # If it is not installed, the folder is not made.
    variable: str  # Moves the folder.
    default: str
    parts: tuple[str, ...] = ("",)  # Those that are writable.


_CACHE = "~/Library/Caches" if sys.platform == "darwin" else "{XDG_CACHE_HOME}"
_DATA = "~/Library" if sys.platform == "darwin" else "{XDG_DATA_HOME}"
_GRADLE_PARTS = (".tmp", "caches", "daemon", "native", "notifications", "workers", "wrapper")
_UV_CACHE = ToolFolder("uv", "UV_CACHE_DIR", "{XDG_CACHE_HOME}/uv")
_BUILD_CACHES = (
    ToolFolder("go", "GOCACHE", f"{_CACHE}/go-build"),
    ToolFolder("ccache", "CCACHE_DIR", f"{_CACHE}/ccache", (*"0123456789abcdef", "tmp", "lock")),
    ToolFolder("zig", "ZIG_GLOBAL_CACHE_DIR", "{XDG_CACHE_HOME}/zig"),
)
_GRADLE_HOME = ToolFolder("java", "GRADLE_USER_HOME", "~/.gradle", _GRADLE_PARTS)
_DOWNLOADS = (
    _UV_CACHE,
    ToolFolder("pip", "PIP_CACHE_DIR", f"{_CACHE}/pip"),
    ToolFolder("npm", "npm_config_cache", "~/.npm", ("_cacache", "_logs")),
    ToolFolder("pnpm", "PNPM_HOME", f"{_DATA}/pnpm", ("store",)),
    ToolFolder("pnpm", "npm_config_cache_dir", f"{_CACHE}/pnpm"),
    ToolFolder("yarn", "YARN_CACHE_FOLDER", f"{_CACHE}/yarn"),
    ToolFolder("yarn", "YARN_GLOBAL_FOLDER", "~/.yarn/berry", ("cache", "index", "metadata")),
    ToolFolder("bun", "BUN_INSTALL_CACHE_DIR", "~/.bun/install/cache"),
    ToolFolder("cargo", "CARGO_HOME", "~/.cargo", ("registry", "git")),
    ToolFolder("go", "GOPATH", "~/go", ("pkg",)),
    ToolFolder("go", "GOMODCACHE", "~/go/pkg/mod"),
    ToolFolder("mvn", "MAVEN_USER_HOME", "~/.m2", ("repository",)),
)
# Otherwise these tools would ask the network, though their caches have the answer.
_OFFLINE = {
    "UV_OFFLINE": "1",
    "CARGO_NET_OFFLINE": "true",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}


def paths_named_writable(context: Context) -> list[Path]:
    """The user's --writable paths, made real. A relative one starts at the checkout's top."""
    paths = [(context.root / os.path.expanduser(name)).resolve() for name in context.writable]
    for name, path in zip(context.writable, paths, strict=True):
        if not path.exists():
            raise TrimError(
                f"The writable path {name} does not exist.",
                "Create it, or name the folder in which the tests will make it.",
            )
    return paths


class ToolAccess:
    """The build tools' writable folders, for the tests or for the setup command."""

    def __init__(self, context: Context, is_setup: bool) -> None:
        self._context = context
        bytecode = context.cache / "tools" / "python"
        bytecode.mkdir(parents=True, exist_ok=True)
        self.folders = [bytecode]
        self._variables = {} if is_setup else dict(_OFFLINE)
        self._variables["GIT_TRIM_BYTECODE"] = str(bytecode)
        for cache in _BUILD_CACHES:
            self._offer_cache(cache, is_shared=True)
        # The user's virtual environments are hard links into uv's cache.
        self._offer_cache(_UV_CACHE, is_shared=is_setup or _uv_installs_packages(context))
        if any(context.root.glob("*.gradle*")) or any("gradle" in x for x in context.commands):
            self.folders += self._writable_parts(_GRADLE_HOME)
        if is_setup:
            for store in _DOWNLOADS:
                self.folders += self._writable_parts(store)

    def variables(self, given: Mapping[str, str], temporary: Path) -> dict[str, str]:
        variables = {**given, **self._variables}
        for name in "TMPDIR", "TMP", "TEMP", "TMUX_TMPDIR":
            variables[name] = str(temporary)
        java_options = given.get("JAVA_TOOL_OPTIONS", "")  # Java pays no heed to TMPDIR.
        variables["JAVA_TOOL_OPTIONS"] = f'-Djava.io.tmpdir="{temporary}" {java_options}'.strip()
        return variables

    def _offer_cache(self, cache: ToolFolder, is_shared: bool) -> None:
        """The user's own if it may and can be written, as it is warm. Otherwise one of ours."""
        if not shutil.which(cache.program):
            return
        place = _place_of(cache)
        parts = list(self._writable_parts(cache)) if is_shared else []
        if not parts:
            place = self._context.cache / "tools" / cache.program
            place.mkdir(parents=True, exist_ok=True)
            parts = [place]
        self.folders += parts
        self._variables[cache.variable] = str(place)

    def _writable_parts(self, folder: ToolFolder) -> Iterator[Path]:
        if not shutil.which(folder.program):
            return
        root, home = self._context.root, Path.home().resolve()
        for part in folder.parts:
            path = (_place_of(folder) / part).resolve()
            if path.is_relative_to(root) or root.is_relative_to(path) or home.is_relative_to(path):
                continue
            with suppress(OSError):
                path.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=path).close()
                yield path


def _place_of(folder: ToolFolder) -> Path:
    default = folder.default.format(
        XDG_CACHE_HOME=os.environ.get("XDG_CACHE_HOME") or "~/.cache",
        XDG_DATA_HOME=os.environ.get("XDG_DATA_HOME") or "~/.local/share",
    )
    chosen = os.environ.get(folder.variable) or default
    return Path(os.path.expanduser(chosen.split(os.pathsep)[0]))


def _uv_installs_packages(context: Context) -> bool:
    lines = "\n".join(context.commands)
    if (context.root / ".venv").is_dir():
        return bool(re.search(r"\buvx\b|\buv\b.* --(with|isolated|script)", lines))
    return (context.root / "uv.lock").exists() or bool(re.search(r"\buvx?\b", lines))
