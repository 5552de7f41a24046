"""Keeping a folder equal to a git tree, writing only the files that differ."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from git_trim import Git, clean_variables, remove_path

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.untrackedCache=false",
    "submodule.recurse=false",
    "index.skipHash=true",
    "checkout.workers=0",
)
_SUBMODULE = "160000"


class Checkout:
    """Git does the writing, with the user's settings, so filters and LFS apply."""

    def __init__(self, folder: Path, index: Path, git_dir: Path, objects: Path | None) -> None:
        self.folder = folder
        self._index = index
        variables = clean_variables() | {
            "GIT_DIR": str(git_dir),
            "GIT_WORK_TREE": str(folder),
            "GIT_INDEX_FILE": str(index),
            **({"GIT_OBJECT_DIRECTORY": str(objects)} if objects else {}),
        }
        options = tuple(word for setting in _SETTINGS for word in ("-c", setting))
        self._git = Git(folder, variables, options)

    def switch(self, tree: str, keeps: Callable[[str], bool]) -> bool:
        """Also undoes what tests did, except to files that it `keeps`. True if a file went."""
        self.folder.mkdir(parents=True, exist_ok=True)
        Path(f"{self._index}.lock").unlink(missing_ok=True)  # Left by a call that was killed.
        if not self._index.exists():
            self._git.run("read-tree", "--reset", "-u", tree)
            return False
        with ThreadPoolExecutor(1) as beside:
            strays = beside.submit(self.others, "--exclude-standard")
            records = self._differences(tree)
        for path in strays.result():
            if not keeps(path):
                remove_path(self.folder / path)
        wanted, gone, entries = list[str](), list[str](), []
        for record, path in zip(records[::2], records[1::2], strict=True):
            mode, _, object_id, *_ = record[1:].split()
            entries.append(f"{mode} {object_id}\t{path}\0")
            if mode != _SUBMODULE:
                self._delete(path)
                (wanted if int(mode) else gone).append(path)
        if entries:
            ordered = sorted(entries, key=lambda entry: not entry.startswith("000000"))
            self._git.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(ordered)))
        if wanted:
            names = os.fsencode("".join(f"{path}\0" for path in wanted))
            self._git.run("checkout-index", "--force", "--index", "-z", "--stdin", stdin=names)
        return bool(gone)

    def _differences(self, tree: str) -> list[str]:
        return self._git.paths(
            "diff-index", "-z", "--no-renames", "--ignore-submodules=dirty", tree
        )

    def others(self, *which: str) -> list[str]:
        """Files and whole folders that are not in the tree."""
        listed = self._git.paths("ls-files", "-z", "--others", "--directory", *which)
        return [path.rstrip("/") for path in listed]

    def is_modified(self) -> bool:
        return bool(self._git.attempt("diff-files", "--quiet", "--ignore-submodules").returncode)

    def submodules(self) -> dict[str, str]:
        if not (self.folder / ".gitmodules").exists():
            return {}
        records = (record.split("\t", 1) for record in self._git.paths("ls-files", "-z", "--stage"))
        return {path: facts.split()[1] for facts, path in records if facts.startswith(_SUBMODULE)}

    def _delete(self, path: str) -> None:
        file = self.folder / path
        # A test may have put a link where a folder was. Never delete through it.
        if file.parent.resolve() != file.parent:
            return
        remove_path(file)
        # Python trusts bytecode whose source has the same size and second.
        bytecode = file.parent / "__pycache__"
        if file.suffix == ".py" and bytecode.is_dir():
            for compiled in bytecode.glob(glob.escape(file.stem) + ".*"):
                remove_path(compiled)
        # An empty folder would still import as a package.
        for folder in (bytecode, *(self.folder / parent for parent in Path(path).parents[:-1])):
            with suppress(OSError):
                folder.rmdir()
