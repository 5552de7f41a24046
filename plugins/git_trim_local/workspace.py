"""A private copy of the checkout that stays warm between calls.

What stays is the tree, the dependencies, and caches that keep track of their own inputs. Anything
else that a command made is deleted when the call ends, so a warm workspace gives the same answers
as a new one, and holds no secret.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from git_trim import Candidate, Context, FileState, Git, TrimError, remove_path
from git_trim_local.bytecode import seed_bytecode
from git_trim_local.checkout import Checkout
from git_trim_local.ignored import IgnoredFiles, survey
from git_trim_local.providing import Provider
from git_trim_local.slots import Slot
from git_trim_local.watch import TOOL_CACHES, Watch

_MANIFESTS = ("Cargo.toml", "package.json", "go.mod", "pyproject.toml", "Makefile")
_RUNNERS_FOLDER = re.compile(r"pytest-of-|node-compile-cache|jest_|go-build|uv-")
_LARGE_FIXTURE_BYTES = 16 << 20  # From this size on, a copy is worth keeping for the next call.


class Workspace:
    def __init__(self, context: Context, ignored: IgnoredFiles, shared: Collection[str]) -> None:
        """`shared` are the dependency folders that get links in place of copies."""
        self._context = context
        self._ignored = ignored
        self._extras = ignored.extras
        self._shared = set(shared)
        self._slot = Slot(context.cache)
        self.temporary = self._slot.temporary
        self.reports = self._slot.folder / "reports"
        self.tree = self._slot.folder / "up" / context.root.name
        self._checkout = Checkout(
            self.tree, self._slot.folder / "index", context.git_dir, context.objects, context.jobs
        )
        self._provider = Provider(context.root, self.tree)
        self._is_usable = self._slot.record is not None
        #: For each extra that was copied, the stamps of the original and of the copy.
        self._copies: dict[str, list[int | None]] = self._slot.record or {}
        self._made_by_setup: list[str] | None = None  # None until it has run.
        self._loaded: Candidate | None = None
        self._watch = Watch(self.tree)
        self._was_bare = False  # It had nothing but the tree and the extras when it was loaded.
        self._repository_stamp: int | None = None

    @property
    def needs_setup(self) -> bool:
        return bool(self._context.setup) and self._made_by_setup is None

    def record_setup(self) -> None:
        self._made_by_setup = self._checkout.others()

    def stop_sharing(self) -> bool:
        """Copy the dependencies after all, so that they can be changed. False if they were."""
        if not (self._shared and self._loaded):
            return False
        self._shared.clear()
        self._provide_extras(self._loaded.tree)
        return True

    def load(self, candidate: Candidate, fresh: bool) -> None:
        fresh = fresh or self._loaded is None
        files = self._known_changes(candidate)
        try:
            self._load(candidate.tree, fresh, files)
        except (TrimError, OSError):
            # A test wrecked it, or its index is damaged. If not, this raises again.
            self._is_usable, files = False, None
            self._load(candidate.tree, fresh, None)
        _empty(self.temporary)
        if self._repository_stamp is None or self._stamp(".git") != self._repository_stamp:
            self._make_repository()
        if files is not None:
            self._watch.forget_changes()
        elif self._checkout.is_large and not self._checkout.has_submodules:
            self._watch.start(self._checkout.folders(candidate.tree))
        else:
            self._watch.stop()
        self._loaded = candidate

    def _known_changes(self, candidate: Candidate) -> Sequence[FileState] | None:
        """What to write, if the tests touched nothing and files only change content or go."""
        if self._loaded is None or self._watch.saw_changes():
            return None
        before = self._loaded.changes(candidate.tree)
        after = candidate.changes(self._loaded.tree)
        were_plain = all(S_ISREG(file.mode) for file in before)
        are_plain_or_gone = all(S_ISREG(file.mode) or not file.mode for file in after)
        return after if were_plain and are_plain_or_gone else None

    def _load(self, tree: str, fresh: bool, files: Sequence[FileState] | None) -> None:
        is_new = not (self._is_usable and self.tree.is_dir() and self.tree.resolve() == self.tree)
        self._is_usable = False  # Until this has ended well.
        if fresh or is_new:
            self._made_by_setup = None
        if is_new:
            for path in self.tree.parent, *self._slot.folder.glob("index*"):
                remove_path(path)
            self._copies = {}
        if files is None or is_new:
            self._was_bare = is_new
            a_file_went = self._checkout.switch(tree, self._keeps)
        else:
            a_file_went = self._checkout.patch(files)
        self._fill_submodules(self._checkout, self._context.root)
        if is_new:
            seed_bytecode(self._context.root, self._ignored.bytecode_folders, self.tree)
        elif fresh or a_file_went:
            # Output that was made from a file that is gone could stand in for that file.
            self._delete_leftovers()
        if fresh or is_new:
            self._provide_extras(tree)
            self._link_neighbours()
        self._is_usable = True

    def _keeps(self, path: str) -> bool:
        """The extras, what the setup made, and caches that keep track of their own inputs."""
        for kept in *self._extras, *(self._made_by_setup or ()):
            if f"{kept}/".startswith(f"{path}/") or path.startswith(f"{kept}/"):
                return True
        name = Path(path).name
        is_tagged = name not in TOOL_CACHES and os.path.exists(self.tree / path / "CACHEDIR.TAG")
        return name == "__pycache__" or is_tagged

    def _delete_leftovers(self) -> None:
        for path in self._checkout.others():
            if not self._keeps(path):
                remove_path(self.tree / path)

    def has_leftovers(self) -> bool:
        """Whether commands have left anything that a later command could need."""
        if any(not _RUNNERS_FOLDER.match(path.name) for path in self.temporary.iterdir()):
            return True
        if self._was_bare and not self._watch.saw_changes():
            return False
        expected = {*self._extras, *(self._made_by_setup or ())}
        for path in self._checkout.others():
            if path not in expected and Path(path).name not in TOOL_CACHES:
                return True
        return self._checkout.is_modified()

    def _provide_extras(self, tree: str) -> None:
        copies, self._copies = self._copies, {}
        tracked = self._checkout.tracked_among(tree, self._extras)
        for path, extra in self._extras.items():
            if path in tracked:
                continue  # The branch has it, though the user's checkout ignores it.
            if path in self._shared:
                self._provider.provide(path, extra, is_shared=True)
                continue
            if path not in copies or copies[path] != [extra.stamp, self._stamp(path)]:
                self._provider.provide(path, extra, is_shared=False)
                copies[path] = [extra.stamp, self._stamp(path)]
            self._copies[path] = copies[path]

    def _stamp(self, path: str) -> int | None:
        is_dependency = path in self._extras and self._extras[path].is_dependency
        found = survey(self.tree, path, is_dependency)
        return found.stamp if found else None

    def _make_repository(self) -> None:
        """Tests that call git get a repository of their own, at the tip, with the user's tags."""
        context, git_dir = self._context, self.tree / ".git"
        remove_path(git_dir)
        (git_dir / "objects/info").mkdir(parents=True)
        (git_dir / "refs").mkdir()
        (git_dir / "HEAD").write_text(f"{context.head}\n")
        (git_dir / "objects/info/alternates").write_bytes(os.fsencode(context.objects) + b"\n")
        (git_dir / "index").write_bytes((self._slot.folder / "index").read_bytes())
        tags = Git(context.root).run(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"
        )
        (git_dir / "packed-refs").write_bytes(tags)
        with suppress(FileNotFoundError):
            (git_dir / "shallow").write_bytes((context.git_dir / "shallow").read_bytes())
        self._repository_stamp = self._stamp(".git")

    def _link_neighbours(self) -> None:
        """A manifest may name a dependency beside the checkout, as `../name`."""
        _empty(self.tree.parent, but=self.tree)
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
            name = os.fsencode(folder.relative_to(self.tree)).hex()[-200:]
            index = self._slot.folder / f"index-{name}"
            inner = Checkout(folder, index, git_dir, None)
            if Git(original / path).optional("cat-file", "-e", commit) is None:
                remove_path(folder)
                remove_path(index)
                continue
            inner.switch(commit, keeps=lambda _: False)
            self._fill_submodules(inner, original / path)

    def close(self) -> None:
        record = None
        with suppress(TrimError, OSError):
            if self._is_usable and self.tree.resolve() == self.tree:
                self._keep_only_what_lasts()
                record = self._copies
        self._watch.stop()
        self._slot.close(record)

    def _keep_only_what_lasts(self) -> None:
        self._copies = {path: stamps for path, stamps in self._copies.items() if self._lasts(path)}
        self._extras = {path: self._extras[path] for path in self._copies}
        self._made_by_setup = None
        self._delete_leftovers()
        for path in self._ignored.extras.keys() - self._copies.keys():
            # It may lie in a folder that stays. If it is the tree's, the next load restores it.
            self._provider.withdraw(path)
        remove_path(self.reports)
        _empty(self.tree.parent, but=self.tree)

    def _lasts(self, path: str) -> bool:
        extra = self._extras.get(path)
        if extra is None or extra.holds_secrets:
            return False
        return extra.is_dependency or extra.size >= _LARGE_FIXTURE_BYTES


def _empty(folder: Path, but: Path | None = None) -> None:
    for path in folder.iterdir():
        if path != but:
            remove_path(path)
