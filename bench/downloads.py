"""Packages fetched at run time with each registry's own client, and kept between runs."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bench.processes import run

_PIP = (sys.executable, "-m", "pip", "--quiet")


def built_once(folder: Path, build: Callable[[Path], object]) -> Path:
    """`folder`, after `build` has filled it in this run or an earlier one."""
    finished = folder.with_name(f"{folder.name}.done")
    if not (finished.exists() and folder.exists()):
        finished.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        build(folder)
        finished.touch()
    return folder


def installed(name: str, version: str) -> Path:
    """The bin folder of a virtual environment that holds one package from PyPI."""

    def build(folder: Path) -> None:
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        run(*_PIP, "--python", folder / "bin/python", "install", f"{name}=={version}")

    return _download(f"venv-{name}-{version}", build) / "bin"


def sdist(name: str, version: str) -> Path:
    def build(folder: Path) -> None:
        only_source = ("--no-deps", "--no-binary", name)
        run(*_PIP, "download", *only_source, "--dest", folder, f"{name}=={version}")
        (archive,) = folder.iterdir()
        run("tar", "-xf", archive, "--strip-components=1", cwd=folder)
        archive.unlink()

    return _download(f"pypi-{name}-{version}", build)


def crate(name: str, version: str) -> Path:
    def build(folder: Path) -> None:
        (folder / "lib.rs").touch()
        (folder / "Cargo.toml").write_text(
            '[package]\nname = "fetch"\nversion = "0.0.0"\nedition = "2021"\n[workspace]\n'
            f'[lib]\npath = "lib.rs"\n[dependencies]\n{name} = {json.dumps("=" + version)}\n'
        )
        run("cargo", "vendor", "--quiet", cwd=folder)

    return _download(f"crate-{name}-{version}", build) / "vendor" / name


def debian(name: str) -> Path:
    """The files of a Debian package, unpacked but not installed."""

    def build(folder: Path) -> None:
        run("apt-get", "download", name, cwd=folder)
        (archive,) = folder.iterdir()
        run("dpkg-deb", "--extract", archive, folder)

    return _download(f"debian-{name}", build)


def _download(name: str, build: Callable[[Path], None]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return built_once(cache / "git-trim-bench" / name, build)
