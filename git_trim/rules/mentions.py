"""Looking through the whole tip for a word. Each question is a git call, so ask late."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import cached_property

from git_trim.git.store import Store


class Mentions:
    def __init__(self, store: Store, base: str, head: str) -> None:
        self._store = store
        self._base = base
        self._head = head

    def lines_with(self, words: Collection[str]) -> Iterator[tuple[str, str]]:
        """The path and text of each line in the tip that has any of `words`."""
        if not words:
            return
        found = self._store.git.attempt(
            *("grep", "-I", "-F", "-z", "--no-color", "--no-line-number", "--no-column"),
            *("--no-recurse-submodules", "--full-name", "-f", "-", self._head),
            stdin=os.fsencode("".join(f"{word}\n" for word in words)),
        )
        if found.returncode > 1:  # Not knowing must not pass for "nothing names it".
            yield "", " ".join(words)
        records = os.fsdecode(found.stdout)
        position = 0
        while (end_of_path := records.find("\0", position)) >= 0:
            end = records.index("\n", end_of_path)
            yield (
                records[position + len(self._head) + 1 : end_of_path],
                records[end_of_path + 1 : end],
            )
            position = end + 1

    @cached_property
    def base_paths(self) -> list[str]:
        return self._store.git.paths("ls-tree", "-r", "-z", "--name-only", self._base)

    def base_text(self, path: str) -> bytes | None:
        return self._store.read_file(self._base, path)

    def base_has_folder(self, folder: str) -> bool:
        return self._store.entry(self._base, folder) is not None
