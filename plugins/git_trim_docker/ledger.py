"""What a container's files should be, and how commands have strayed from that."""

from __future__ import annotations

import os
import posixpath
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from git_trim_docker.shell import OWN_FOLDER, Shell, for_each, quote

_STAMP = f"{OWN_FOLDER}/stamp"
_WATCH_LISTS = (f"{OWN_FOLDER}/watched-1", f"{OWN_FOLDER}/watched-2")  # Read side by side.
_MARKS = f"{OWN_FOLDER}/marks"
_ROOTS = ("/", "/dev/shm")
_SCRATCH_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")
_NOT_FILES = ("/proc", "/sys", "/dev", OWN_FOLDER)
_STAT = "stat -c '%f %i %s %z%n//'"  # No path holds two slashes in a row.
_WHOLE_SECOND = ".000000000"
_FULL_SCAN_SHARE = 0.05


class Strays(NamedTuple):
    new: set[str]
    damaged: set[str]  # Changed or deleted.


class Ledger:
    """Bytecode folders are left out: the worker deletes the bytecode of each file it writes."""

    def __init__(self, shell: Shell, workdir: str, reused: Sequence[str]) -> None:
        self._shell = shell
        self._workdir = workdir
        skipped = [*_NOT_FILES, *(posixpath.join(workdir, path) for path in reused)]
        tests = "".join(f" -o -path {quote(posixpath.normpath(path))}" for path in skipped)
        self._skip = rf"\( -name __pycache__{tests} \) -prune -o"
        # BusyBox's find has no -cnewer, and compares whole seconds.
        shell.ask(f"mkdir -p {OWN_FOLDER} && touch -d @$(($(date +%s) - 1)) {_STAMP}")
        refusal = shell.ask(f"find {_STAMP} -cnewer {_STAMP} 2>&1; :")
        self._newer = "-newer" if refusal else "-cnewer"
        self._children: dict[str, set[str]] = {"/dev/shm": set()}  # Every folder has an entry.
        # One walk lists each path, each folder twice, and marks what was written just now.
        save = quote(f'{_STAT} "$@" >> {_MARKS}')
        mark = f"{self._newer} {_STAMP} -exec sh -c {save} sh {{}} +"
        action = rf"-print0 \( -type d -print0 -o -name '*' \) {mark}"
        started = time.monotonic()
        paths = self._list(f": > {_MARKS}; {self._find(_ROOTS, '', action)}")
        paths = [path for path in paths if path not in _ROOTS]
        self._schedule_full_scan(started)
        for path in paths:
            parent, name = posixpath.split(path)
            if name in (siblings := self._children.setdefault(parent, set())):
                self._children[path] = set()
            siblings.add(name)
        roots = tuple(f"{root}/" for root in (workdir, *_SCRATCH_FOLDERS))
        likely = (path for path in paths if path.count("/") <= 2 or f"{path}/".startswith(roots))
        self._watched = {*_ROOTS, *likely}
        ordered = [os.fsencode(path) + b"\0" for path in sorted(self._watched)]
        halves = (b"".join(ordered[start::2]) for start in (0, 1))
        shell.put(dict(zip(map(posixpath.basename, _WATCH_LISTS), halves, strict=True)), OWN_FOLDER)
        self._marks = self._stat(f"cat {_MARKS}")

    def strays(self, thorough: bool) -> Strays:
        """Compare. Unless `thorough`, the depths of the image are read only as time allows."""
        recent = self._recent(thorough or time.monotonic() > self._next_full_scan)
        changed = {
            path
            for path, mark in recent.items()
            if mark != self._marks.get(path) or _WHOLE_SECOND in mark
        }
        folders = {path for path in changed if stat.S_ISDIR(int(recent[path].split()[0], 16))}
        folders &= self._children.keys()
        strays = Strays(set(), {path for path in changed - folders if self._knows(path)})
        self._watch(folders | strays.damaged)  # What was changed once is likely to be again.
        present = set(self._list(self._find(folders, "-mindepth 1 -maxdepth 1", "-print0")))
        expected = {posixpath.join(f, name) for f in folders for name in self._children.get(f, ())}
        strays.new.update(present - expected)
        strays.damaged.update(f for path in expected - present for f in self._leaves(path))
        disturbed = set(map(posixpath.dirname, present ^ expected))
        self._marks |= {path: recent[path] for path in folders - disturbed}
        return strays

    def forget(self, paths: Iterable[str]) -> list[str]:
        """Strike paths out. Returns the folders that this empties, which git would not have."""
        emptied = []
        for path in paths:
            parent, name = posixpath.split(path)
            while name in self._children.get(parent, ()):
                self._children[parent].remove(name)
                self._children.pop(posixpath.join(parent, name), None)
                if self._children[parent] or parent == self._workdir:
                    break
                emptied.append(parent)
                parent, name = posixpath.split(parent)
        return emptied

    def record(self, paths: Sequence[str]) -> None:
        """Enter files that were just written."""
        entered = set()
        for path in paths:
            while not self._knows(path):
                entered.add(path)
                path, name = posixpath.split(path)
                self._children.setdefault(path, set()).add(name)
        self._watch(entered)
        self._marks |= self._stat(for_each(_STAT + " {words}", map(quote, paths)))

    def _watch(self, paths: set[str]) -> None:
        if new := paths - self._watched:
            append = f"printf '%s\\0' {{words}} >> {_WATCH_LISTS[0]}"
            self._shell.ask(for_each(append, map(quote, new)))
            self._watched |= new

    def _knows(self, path: str) -> bool:
        parent, name = posixpath.split(path)
        return path == "/" or name in self._children.get(parent, ())

    def _leaves(self, path: str) -> Iterator[str]:
        if not self._children.get(path):
            yield path
        for name in self._children.get(path, ()):
            yield from self._leaves(posixpath.join(path, name))

    def _recent(self, full: bool) -> dict[str, str]:
        """A mark for each path changed since the stamp. It differs after any further change."""
        report = f"{self._newer} {_STAMP} -exec {_STAT} {{}} +"
        scan = self._find(_ROOTS, "", report)
        if not full:
            # A new or deleted entry changes its folder, so no folder has to be read.
            look = quote(f'exec find "$@" -maxdepth 0 {report}')
            one, two = (f"xargs -0 sh -c {look} sh < {name} 2>/dev/null" for name in _WATCH_LISTS)
            scan = f"{one} > {_MARKS} & {two}; wait; cat {_MARKS}"
        started = time.monotonic()
        are_whole = " && ".join(f"test -e {name}" for name in (_STAMP, *_WATCH_LISTS))
        marks = self._stat(f"{scan}; {are_whole}")
        if full:
            self._schedule_full_scan(started)
        return marks

    def _schedule_full_scan(self, last_began: float) -> None:
        self._next_full_scan = last_began + (time.monotonic() - last_began) / _FULL_SCAN_SHARE

    def _find(self, roots: Iterable[str], depth: str, action: str) -> str:
        search = f"find {{words}} {depth} {self._skip} {action} 2>/dev/null"
        return for_each(search, map(quote, roots))

    def _stat(self, script: str) -> dict[str, str]:
        records = os.fsdecode(self._shell.ask(script)).split("//\n")[:-1]
        return {"/" + path: mark for mark, _, path in (r.partition("/") for r in records)}

    def _list(self, script: str) -> list[str]:
        # find also fails over a folder that this user can neither read nor change.
        return os.fsdecode(self._shell.ask(f"{script}; :")).split("\0")[:-1]
