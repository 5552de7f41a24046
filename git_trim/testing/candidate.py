"""A tree in the store, as environments see it."""

from __future__ import annotations

from dataclasses import dataclass

from git_trim.environment import FileState
from git_trim.git.store import Store


@dataclass(frozen=True)
class StoredCandidate:
    store: Store
    base: str
    tree: str

    def changes(self, since: str | None = None) -> list[FileState]:
        differences = self.store.differences(since or self.base, self.tree)
        return [FileState(path, *(new or (0, ""))) for path, _, new in differences]

    def read(self, file: FileState) -> bytes:
        return self.store.read(file.object_id)

    def patch(self) -> bytes:
        return self.store.patch(self.base, self.tree)
