"""A private copy of the checkout that stays warm between calls."""

from __future__ import annotations

import fcntl
import itertools
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any

from git_trim import Candidate, Context, FileState, Git, TrimError, remove_path
from git_trim_local.checkout import Checkout
from git_trim_local.ignored import IgnoredFiles, stamp_of
from git_trim_local.watch import TOOL_CACHES, Watch

_STATE_VERSION = 1
_MANIFESTS = ("Cargo.toml", "package.json", "go.mod", "pyproject.toml", "Makefile")


def _claim_slot(parent: Path) -> tuple[Path, IO[bytes]]:
    """The first slot that no other job or call holds, and the open lock on it."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count():
        lock = (parent / f"{number}.lock").open("ab")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
        else:
            break
    return parent / str(number), lock


class Workspace:
    def __init__(self, context: Context, ignored: IgnoredFiles) -> None:
        self._context = context
        self._ignored = ignored
        self.slot, self._lock = _claim_slot(context.cache / "workspaces")
        self.tree = self.slot / "up" / context.root.name
        self._checkout = Checkout(
            self.tree, self.slot / "index", context.git_dir, context.objects, context.jobs
        )
        self._state = self._read_state()
        self._is_provided = False
        self._loaded = ""
        self._watch = Watch(self.tree)
        self._was_bare = False  # It had nothing but the tree and the extras when it was loaded.
        self._repository: int | None = -1  # The stamp of .git as this call made it.

    @property
    def needs_setup(self) -> bool:
        return bool(self._state.get("setup") != self._context.setup)

    def load(self, candidate: Candidate, fresh: bool) -> None:
        tree, files = candidate.tree, self._known_changes(candidate)
        try:
            self._load(tree, fresh, files)
        except (TrimError, OSError):
            # A test wrecked it, or its index is damaged. If not, this raises again.
            self._state, files = {}, None
            self._load(tree, fresh, None)
        if self._stamp(".git") != self._repository:
            self._make_repository()
        if files is not None:
            self._watch.forget_changes()
        elif not fresh and self._checkout.is_large and not self._checkout.has_submodules:
            self._watch.start(self._checkout.folders(tree))
        else:
            self._watch.stop()
        self._loaded = tree

    def _known_changes(self, candidate: Candidate) -> Sequence[FileState] | None:
        """What to write, if the tests touched nothing and files only change content or go."""
        if self._watch.saw_changes():
            return None
        files = candidate.changes(self._loaded)
        are_plain = all(
            (S_ISREG(file.mode) or not file.mode) and (self.tree / file.path).is_file()
            for file in files
        )
        return files if are_plain else None

    def _load(self, tree: str, fresh: bool, files: Sequence[FileState] | None) -> None:
        is_new = not self._state or self.tree.is_symlink() or not self.tree.is_dir()
        if is_new:
            remove_path(self.slot)
            self._state, self._is_provided = {"version": _STATE_VERSION, "copies": {}}, False
        if files is None or is_new:
            a_file_went, self._was_bare = self._checkout.switch(tree, self._keeps), is_new
        else:
            a_file_went = self._checkout.patch(files)
        self._fill_submodules(self._checkout, self._context.root)
        if fresh:
            self._state.pop("setup", None)
            self._state.pop("made_by_setup", None)
        # Output made from a file that is gone, or in another call, could stand in for that file.
        if not is_new and (fresh or a_file_went):
            for path in self._checkout.others():
                if not self._keeps(path):
                    remove_path(self.tree / path)
        if fresh or not self._is_provided:
            self._provide(is_new)

    def _keeps(self, path: str) -> bool:
        """Dependencies, and caches that keep track of their own inputs."""
        kept = (*self._ignored.extras, *self._state.get("made_by_setup", ()))
        if any(
            f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/") for other in kept
        ):
            return True
        name = path.rpartition("/")[2]
        is_tagged = name not in TOOL_CACHES and (self.tree / path / "CACHEDIR.TAG").exists()
        return name == "__pycache__" or is_tagged

    def has_leftovers(self) -> bool:
        """Whether commands have left anything that a later command could need."""
        if self._was_bare and not self._watch.saw_changes():
            return False
        made = (path for path in self._checkout.others() if path not in self._ignored.extras)
        by_setup = self._state.get("made_by_setup", ())
        return self._checkout.is_modified() or any(
            path.rpartition("/")[2] not in TOOL_CACHES and path not in by_setup for path in made
        )

    def record_setup(self) -> None:
        self._state |= {"setup": self._context.setup, "made_by_setup": self._checkout.others()}
        self._write_state()

    def _provide(self, is_new: bool) -> None:
        copies: dict[str, list[int | None]] = self._state["copies"]
        for path in copies.keys() - self._ignored.extras.keys():
            remove_path(self.tree / path)
            del copies[path]
        for path, extra in self._ignored.extras.items():
            if path not in copies and os.path.lexists(self.tree / path):
                if not self._is_untracked(path):
                    continue  # The branch has it, though the user's checkout ignores it.
            if copies.get(path) != [extra.stamp, self._stamp_of_copy(path)]:
                self._ignored.copy(path, self.tree)
                copies[path] = [extra.stamp, self._stamp_of_copy(path)]
                self._state.pop("setup", None)
        if is_new:
            self._ignored.bytecode.seed(self.tree)
        self._link_neighbours()
        self._is_provided = True
        self._write_state()

    def _is_untracked(self, path: str) -> bool:
        return path in self._checkout.others("--", f":(literal){path}")

    def _stamp_of_copy(self, path: str) -> int | None:
        if self._ignored.extras[path].is_dependency:  # Too many files to look at again.
            return int(os.path.lexists(self.tree / path))
        return self._stamp(path)

    def _stamp(self, path: str) -> int | None:
        copy = stamp_of(self.tree, path, is_dependency=False)
        return copy.stamp if copy else None

    def _make_repository(self) -> None:
        """Tests that call git get a repository of their own, at the tip, with the user's tags."""
        context, git_dir = self._context, self.tree / ".git"
        remove_path(git_dir)
        (git_dir / "objects/info").mkdir(parents=True)
        (git_dir / "refs").mkdir()
        (git_dir / "HEAD").write_text(f"{context.head}\n")
        (git_dir / "objects/info/alternates").write_bytes(os.fsencode(context.objects) + b"\n")
        (git_dir / "index").write_bytes((self.slot / "index").read_bytes())
        tags = Git(context.root).run(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"
        )
        (git_dir / "packed-refs").write_bytes(tags)
        with suppress(FileNotFoundError):
            (git_dir / "shallow").write_bytes((context.git_dir / "shallow").read_bytes())
        self._repository = self._stamp(".git")

    def _link_neighbours(self) -> None:
        """A manifest may name a dependency beside the checkout, as `../name`."""
        for manifest in _MANIFESTS:
            with suppress(OSError):
                text = os.fsdecode((self.tree / manifest).read_bytes())
                for name in set(re.findall(r"(?<![\w./])\.\./(\w[\w.-]*)", text)):
                    neighbour, link = self._context.root.parent / name, self.tree.parent / name
                    if neighbour.exists() and not os.path.lexists(link):
                        link.symlink_to(neighbour)

    def _fill_submodules(self, checkout: Checkout, original: Path) -> None:
        for path, commit in checkout.submodules().items():
            if not (original / path / ".git").exists():
                continue  # The user has not initialised it either.
            git_dir = Path(Git(original / path).text("rev-parse", "--absolute-git-dir"))
            folder = checkout.folder / path
            index = self.slot / f"index-{os.fsencode(folder.relative_to(self.tree)).hex()[-200:]}"
            inner = Checkout(folder, index, git_dir, None)
            if Git(original / path).optional("cat-file", "-e", commit) is None:
                remove_path(folder)
                remove_path(index)
                continue
            inner.switch(commit, keeps=lambda _: False)
            self._fill_submodules(inner, original / path)

    def _read_state(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, AttributeError):
            state: dict[str, Any] = json.loads((self.slot / "state.json").read_bytes())
            if state.get("version") == _STATE_VERSION and isinstance(state.get("copies"), dict):
                return state
        return {}

    def _write_state(self) -> None:
        (self.slot / "state.json").write_text(json.dumps(self._state))

    def close(self) -> None:
        self._watch.stop()
        self._lock.close()
