"""A pull or merge request, and the one comment that git trim keeps on it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from git_trim.forge.client import Client, Unavailable

#: Starts our comment. Later releases must still find a comment that has this version.
MARKER = "<!-- git-trim comment v1 -->"


class Request(ABC):
    comment_limit: int  # In bytes.

    def __init__(self, client: Client, head: str) -> None:
        self.client = client
        self.head = head

    @abstractmethod
    def _comments(self) -> list[Any]:
        """Those by the token's own account, oldest first."""

    @abstractmethod
    def _create(self, body: str) -> None: ...

    @abstractmethod
    def _update(self, comment_id: int, body: str) -> None: ...

    def comment(self, text: str, create: bool = True) -> bool:
        """Have our comment say `text`. False if there is none, and `create` forbids making one."""
        body = f"{MARKER}\n{text}".rstrip()
        if self._revise(body):
            return True
        if create:
            try:
                self._create(body)
            except Unavailable:
                if not self._revise(body):  # Forges do fail after saving a comment.
                    self._create(body)
        return create

    def _revise(self, body: str) -> bool:
        for comment in self._comments():
            if comment["body"].startswith(MARKER):
                if comment["body"] != body:
                    self._update(int(comment["id"]), body)
                return True
        return False
