"""Looking through the whole tip for a word. Each question is a git call, so ask late and once."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from git_trim.errors import TrimError
from git_trim.git.store import Store

_SPECIAL = re.compile(r"[\\.\[()*+?{|^$]")

_MOST_WORDS = 2000  # In one pattern. Git's memory grows with the square of its length.


class Mentions:
    def __init__(self, store: Store, base: str, head: str) -> None:
        self._store = store
        self._base = base
        self._head = head
        self._search = cache(self._grep)

    def lines_with(self, words: Collection[str]) -> Iterator[tuple[str, str]]:
        """The path and text of each line in the tip that has any of `words`."""
        records = self._search(frozenset(words), "--no-line-number", "--no-column")
        position = 0
        while position < len(records):
            end_of_path = records.index("\0", position)
            end = records.index("\n", end_of_path)
            yield self._path(records[position:end_of_path]), records[end_of_path + 1 : end]
            position = end + 1

    def files_with(self, words: Collection[str]) -> list[str]:
        """The paths of the tip's files that have any of `words`, as a whole word."""
        records = self._search(frozenset(words), "--files-with-matches", "--word-regexp")
        return [self._path(record) for record in records.split("\0") if record]

    def text(self, path: str) -> str:
        return os.fsdecode(self._store.read_file(self._head, path) or b"")

    @cached_property
    def base_paths(self) -> list[str]:
        return self._store.git.paths("ls-tree", "-r", "-z", "--name-only", self._base)

    def base_text(self, path: str) -> bytes | None:
        return self._store.read_file(self._base, path)

    def base_has_folder(self, folder: str) -> bool:
        return self._store.entry(self._base, folder) is not None

    def _path(self, record: str) -> str:
        return record.removeprefix(f"{self._head}:")

    def _grep(self, words: Collection[str], *options: str) -> str:
        words = sorted(filter(None, words))
        starts = range(0, len(words), _MOST_WORDS)
        return "".join(self._grep_once(words[n : n + _MOST_WORDS], *options) for n in starts)

    def _grep_once(self, words: Collection[str], *options: str) -> str:
        # Git tries separate patterns one by one, which takes minutes for a thousand names.
        pattern = "|".join(_SPECIAL.sub(r"\\\g<0>", word) for word in words)
        found = self._store.git.using(LC_ALL="C").attempt(
            *("grep", "-I", "-E", "-z", "--no-color", "--no-recurse-submodules", "--full-name"),
            *(*options, "-f", "-", self._head),
            stdin=os.fsencode(pattern),
        )
        if found.returncode > 1:  # Not knowing must not pass for "nothing names it".
            raise TrimError(
                f"git could not search the branch: {os.fsdecode(found.stderr).strip()}",
                "Check the repository with `git fsck`.",
            )
        return os.fsdecode(found.stdout)
