"""Keeping a folder equal to a git tree, writing only the files that differ."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from git_trim import FileState, Git, clean_variables, remove_path
from git_trim_local.bytecode import delete_bytecode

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
)
_SUBMODULE = 0o160000
_LARGE_INDEX_BYTES = 200_000  # Some 2,000 files.


class Checkout:
    """Git does the writing, with the user's settings, so filters and LFS apply."""

    def __init__(
        self, folder: Path, index: Path, git_dir: Path, objects: Path | None, jobs: int = 1
    ) -> None:
        self.folder = folder
        self._index = index
        variables = clean_variables() | {
            "GIT_DIR": str(git_dir),
            "GIT_WORK_TREE": str(folder),
            "GIT_INDEX_FILE": str(index),
        }
        if objects:
            variables["GIT_OBJECT_DIRECTORY"] = str(objects)
        # Each job makes its checkout at about the same time.
        settings = (*_SETTINGS, f"checkout.workers={max((os.cpu_count() or 1) // jobs, 1)}")
        options = tuple(word for setting in settings for word in ("-c", setting))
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
            # The index may list a file that neither the folder nor the tree has any more.
            unwanted = beside.submit(self._differences, tree, "--cached", "--diff-filter=A")
            differing = self._differences(tree)
        for path in strays.result():
            if not keeps(path):
                remove_path(self.folder / path)
        return self._write(self._git, list(dict.fromkeys([*differing, *unwanted.result()])))

    def patch(self, files: Sequence[FileState]) -> bool:
        """Like `switch`, but spares the large index, which the next `switch` brings up to date."""
        small = self._index.with_name("index-small")
        for leftover in small, small.with_suffix(".lock"):
            leftover.unlink(missing_ok=True)
        return self._write(self._git.using(GIT_INDEX_FILE=str(small)), files)

    def _write(self, git: Git, files: Sequence[FileState]) -> bool:
        plain = [file for file in files if file.mode != _SUBMODULE]
        for file in plain:
            self._delete(file.path)
        deletions_first = sorted(files, key=lambda file: file.mode)
        entries = "".join(
            f"{file.mode:o} {file.object_id or '0' * 40}\t{file.path}\0" for file in deletions_first
        )
        if entries:
            git.run("update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        names = "".join(f"{file.path}\0" for file in plain if file.mode)
        if names:
            git.run(
                "checkout-index", "--force", "--index", "-z", "--stdin", stdin=os.fsencode(names)
            )
        return not all(file.mode for file in plain)

    def folders(self, tree: str) -> list[str]:
        return ["", *self._git.paths("ls-tree", "-d", "-r", "-z", "--name-only", tree)]

    @property
    def is_large(self) -> bool:
        return self._index.stat().st_size > _LARGE_INDEX_BYTES

    def _differences(self, tree: str, *which: str) -> list[FileState]:
        """The files that differ from the tree, as the tree has them."""
        records = self._git.paths(
            "diff-index", "-z", "--no-renames", "--ignore-submodules=dirty", *which, tree
        )
        files = []
        for facts, path in zip(records[::2], records[1::2], strict=True):
            mode, _, object_id, *_ = facts.removeprefix(":").split()
            files.append(FileState(path, int(mode, 8), object_id))
        return files

    def others(self, *which: str) -> list[str]:
        """Files and whole folders that are not in the tree."""
        listed = self._git.paths("ls-files", "-z", "--others", "--directory", *which)
        return [path.rstrip("/") for path in listed]

    def tracked_among(self, tree: str, paths: Collection[str]) -> set[str]:
        """Those of the files and folders that the tree has."""
        if not paths:
            return set()
        every = self._git.paths("ls-tree", "-r", "-t", "-z", "--name-only", tree)
        return set(paths).intersection(every)

    def is_modified(self) -> bool:
        return bool(self._git.attempt("diff-files", "--quiet", "--ignore-submodules").returncode)

    @property
    def has_submodules(self) -> bool:
        return (self.folder / ".gitmodules").exists()

    def submodules(self) -> dict[str, str]:
        if not self.has_submodules:
            return {}
        records = (record.split("\t", 1) for record in self._git.paths("ls-files", "-z", "--stage"))
        return {
            path: facts.split()[1] for facts, path in records if int(facts[:6], 8) == _SUBMODULE
        }

    def _delete(self, path: str) -> None:
        file = self.folder / path
        # A test may have put a link where a folder was. Never delete through it.
        if file.parent.resolve() != file.parent:
            return
        remove_path(file)
        delete_bytecode(file)
        # An empty folder would still import as a package.
        for folder in Path(path).parent / "__pycache__", *Path(path).parents[:-1]:
            with suppress(OSError):
                (self.folder / folder).rmdir()
