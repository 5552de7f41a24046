"""A scratch object store that reads through to the user's repository.

pygit2 never opens the user's repository: it cannot read reftables, sparse indexes or partial
clones, and candidates must not add to the user's objects.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from git_trim.errors import TrimError
from git_trim.git.libgit2 import pygit2
from git_trim.git.repository import Repository

DIRECTORY, FILE, EXECUTABLE, SYMLINK, SUBMODULE = 0o40000, 0o100644, 0o100755, 0o120000, 0o160000
#: A larger file is never cut.
MAX_FILE_BYTES = 4 << 20
#: Trees are walked by recursion, which Python limits.
MAX_FOLDER_DEPTH = 256
_MOST_TREES_KEPT = 256
_MOST_LOOSE_OBJECTS = 100  # As for `git fetch`.


class Entry(NamedTuple):
    mode: int
    object_id: str

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)


class Hunk(NamedTuple):
    """Lines `old` become lines `new`, both counted from 0."""

    old: range
    new: range


class Store:
    def __init__(self, repository: Repository, directory: Path) -> None:
        """Lay the store out in `directory`, which the caller removes."""
        if repository.object_format != "sha1":
            raise TrimError(
                "This repository uses SHA-256, which libgit2 cannot read yet.",
                "Trim the branch in a SHA-1 repository.",
            )
        self.repository = repository
        self.directory = directory
        self.objects = directory / "objects"
        (self.objects / "info").mkdir(parents=True)
        (self.objects / "info/alternates").write_bytes(os.fsencode(repository.objects) + b"\n")
        (directory / "refs").mkdir()
        (directory / "HEAD").write_text("ref: refs/heads/none\n")
        flags = pygit2.enums.RepositoryOpenFlag
        self._objects = pygit2.Repository(directory, flags.NO_SEARCH | flags.BARE)
        self._trees: dict[str, dict[bytes, Entry]] = {}
        self._lock = threading.Lock()
        self.empty_tree = self._write(pygit2.enums.ObjectType.TREE, b"")
        #: Git on the user's repository, which also sees this store and writes only to it.
        self.git = repository.git.using(GIT_OBJECT_DIRECTORY=str(self.objects))

    def read(self, object_id: str) -> bytes:
        with self._lock:
            if not self._objects.odb.exists(object_id):
                # In a partial clone this fetches the object; elsewhere git names the trouble.
                self.repository.git.run("cat-file", "-s", object_id)
            data: bytes = self._objects.odb.read(object_id)[1]
            return data

    def size(self, object_id: str) -> int:
        with self._lock:
            if self._objects.odb.exists(object_id):
                size: int = self._objects.odb.read_header(object_id)[1]
                return size
        return int(self.repository.git.text("cat-file", "-s", object_id))

    def write_blob(self, data: bytes) -> str:
        return self._write(pygit2.enums.ObjectType.BLOB, data)

    def write_commit(self, data: bytes) -> str:
        return self._write(pygit2.enums.ObjectType.COMMIT, data)

    def _write(self, kind: int, data: bytes) -> str:
        with self._lock:
            return str(self._objects.odb.write(kind, data))

    def tree_of(self, revision: str) -> str:
        """The tree of a commit; a tree stands for itself."""
        if revision in self._trees:
            return revision
        data = self.read(revision)
        return data[5:45].decode() if data.startswith(b"tree ") else revision

    def entries(self, tree: str | None) -> dict[bytes, Entry]:
        if tree is None:
            return {}
        entries = self._trees.get(tree)
        if entries is None:
            entries = _parse_tree(self.read(tree))
            if len(self._trees) > _MOST_TREES_KEPT:  # Long searches make trees without end.
                self._trees = {}
            self._trees[tree] = entries
        return entries

    def entry(self, revision: str, path: str) -> Entry | None:
        found: Entry | None = Entry(DIRECTORY, self.tree_of(revision))
        for name in filter(None, os.fsencode(path).split(b"/")):
            if found is None or found.mode != DIRECTORY:
                return None
            found = self.entries(found.object_id).get(name)
        return found

    def is_vacant(self, revision: str, path: str) -> bool:
        """It is inside the tree, nothing is there, and no file or link lies on the way."""
        names = path.split("/")
        if not path.isprintable() or {"", ".", "..", ".git"} & set(map(str.lower, names)):
            return False
        on_the_way = (self.entry(revision, "/".join(names[:n])) for n in range(1, len(names)))
        return not self.entry(revision, path) and all(
            entry is None or entry.mode == DIRECTORY for entry in on_the_way
        )

    def read_file(self, revision: str, path: str) -> bytes | None:
        entry = self.entry(revision, path)
        return self.read(entry.object_id) if entry and entry.is_file else None

    def text_of(self, entry: Entry | None) -> bytes:
        """Empty for whatever is not read as lines."""
        if entry and entry.is_file and self.size(entry.object_id) <= MAX_FILE_BYTES:
            return self.read(entry.object_id)
        return b""

    def differences(self, old: str, new: str) -> list[tuple[str, Entry | None, Entry | None]]:
        """Each path that differs between two trees or commits, with its old and new entry."""
        return list(self._differences(self.tree_of(old), self.tree_of(new), b""))

    def _differences(
        self, old: str | None, new: str | None, prefix: bytes
    ) -> Iterator[tuple[str, Entry | None, Entry | None]]:
        if prefix.count(b"/") > MAX_FOLDER_DEPTH:
            raise TrimError(
                f"A changed path in {os.fsdecode(prefix[:40])}... is more than "
                f"{MAX_FOLDER_DEPTH} folders deep, the most that git trim reads.",
                "Move or delete it, or trim a range that leaves it alone.",
            )
        before, after = self.entries(old), self.entries(new)
        for name in sorted({name for name, _ in before.items() ^ after.items()}):
            old_leaf, old_tree = _leaf_or_tree(before.get(name))
            new_leaf, new_tree = _leaf_or_tree(after.get(name))
            if old_leaf or new_leaf:
                yield os.fsdecode(prefix + name), old_leaf, new_leaf
            if old_tree or new_tree:
                yield from self._differences(old_tree, new_tree, prefix + name + b"/")

    def edit_tree(self, revision: str, edits: Mapping[str, Entry | None]) -> str:
        """Write the tree that has `edits` made to it; None deletes a path."""
        encoded = {os.fsencode(path): entry for path, entry in edits.items()}
        return self._edit_tree(self.tree_of(revision), encoded) or self.empty_tree

    def _edit_tree(self, tree: str | None, edits: Mapping[bytes, Entry | None]) -> str | None:
        entries = dict(self.entries(tree))
        below: dict[bytes, dict[bytes, Entry | None]] = {}
        for path, entry in edits.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                below.setdefault(name, {})[rest] = entry
            elif entry:
                entries[name] = entry
            elif name in entries and entries[name].mode != DIRECTORY:
                del entries[name]
        for name, inner_edits in below.items():
            _, inner = _leaf_or_tree(entries.get(name))
            written = self._edit_tree(inner, inner_edits)
            if written:
                entries[name] = Entry(DIRECTORY, written)
            elif inner:
                del entries[name]
        if not entries:
            return None
        return self._write(pygit2.enums.ObjectType.TREE, _format_tree(entries))

    def diff_as_binary(self, path: str) -> None:
        """Lining up a huge file's lines would take git far more memory than the file."""
        pattern = re.sub(r"[^\w./-]", "?", path, flags=re.ASCII)
        with (self.directory / "attributes").open("a") as attributes:
            attributes.write(f"/{pattern} -diff\n")

    def patch(self, old: str, new: str) -> bytes:
        """A diff for `git apply`, untouched by the user's diff settings."""
        if old == new:
            return b""
        git = self.git.using("-c", f"core.attributesFile={self.directory / 'attributes'}")
        return git.run("diff-tree", "-p", "-M", "--binary", "--no-color", old, new)

    def export(self, commit: str, known: str) -> None:
        """Copy into the user's repository what `commit` has beyond `known`, which it holds."""
        wanted = f"{commit}\n^{known}\n".encode()
        pack = self.git.run("pack-objects", "--revs", "--local", "--stdout", "-q", stdin=wanted)
        if int.from_bytes(pack[8:12]) > _MOST_LOOSE_OBJECTS:
            self.repository.git.run("index-pack", "--stdin", stdin=pack)
        else:
            self.repository.git.run("unpack-objects", "-q", stdin=pack)


def _leaf_or_tree(entry: Entry | None) -> tuple[Entry | None, str | None]:
    if entry and entry.mode == DIRECTORY:
        return None, entry.object_id
    return entry, None


def _parse_tree(data: bytes) -> dict[bytes, Entry]:
    """Each entry is a mode in octal, a space, a name, a zero byte and 20 bytes of id."""
    entries = {}
    position = 0
    while position < len(data):
        end = data.index(b"\0", position)
        mode, name = data[position:end].split(b" ", 1)
        position = end + 21
        entries[name] = Entry(int(mode, 8), data[end + 1 : position].hex())
    return entries


def _format_tree(entries: dict[bytes, Entry]) -> bytes:
    rows = {}
    for name, entry in entries.items():
        # Git sorts a directory as if its name ended in a slash.
        key = name + b"/" if entry.mode == DIRECTORY else name
        rows[key] = b"%o %s\0%s" % (entry.mode, name, bytes.fromhex(entry.object_id))
    return b"".join(rows[key] for key in sorted(rows))


def split_lines(data: bytes) -> list[bytes]:
    """Lines as git counts them, with their endings."""
    *lines, last = data.split(b"\n")
    return [line + b"\n" for line in lines] + ([last] if last else [])


def count_lines(data: bytes) -> int:
    if data and not data.endswith(b"\n"):
        return data.count(b"\n") + 1
    return data.count(b"\n")


def hunks(old: bytes, new: bytes) -> list[Hunk]:
    options = pygit2.enums.DiffOption
    patch = pygit2.Patch.create_from(
        old, new, flag=options.FORCE_TEXT | options.INDENT_HEURISTIC, context_lines=0
    )

    def lines(start: int, count: int) -> range:
        first = start - 1 if count else start  # An empty side names the line before it.
        return range(first, first + count)

    return [
        Hunk(lines(hunk.old_start, hunk.old_lines), lines(hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]
