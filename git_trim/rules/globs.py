"""Matching paths as .gitignore does, for `keep` and for the `files` of a rule."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def matches_any(path: str, globs: Iterable[str]) -> bool:
    """A folder covers its contents, and a bare name matches at any depth."""
    return any(_matches(path, glob.removeprefix("./")) for glob in globs)


def _matches(path: str, glob: str) -> bool:
    # Unlike in .gitignore, `*` may span folders: saved settings count on `src/*.py` doing so.
    whole = glob.strip("/").replace("**/", "")
    if "/" not in glob.rstrip("/"):  # Most are so, and need not wait for the library to load.
        return any(fnmatchcase(name, whole) for name in (path, *path.split("/")))
    if fnmatchcase(path, whole) or fnmatchcase(path, f"{whole}/*"):
        return True
    return _spec(glob).match_file(path)


@cache
def _spec(glob: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    if glob.startswith(("!", "#")):
        glob = f"\\{glob}"
    try:
        return GitIgnoreSpec.from_lines([glob])
    except ValueError:
        return GitIgnoreSpec.from_lines([])  # No glob, such as one that ends in a backslash.
