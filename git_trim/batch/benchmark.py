"""What an environment can add for `git trim batch`. Having the methods is enough."""

from __future__ import annotations

from typing import Protocol, runtime_checkable


@runtime_checkable
class Grader(Protocol):
    """Asked after the search, on an object that took no part in it and was never started."""

    def grade(self, patch: bytes) -> bool | None:
        """Whether `patch` resolves the instance; None if the run gave no evidence."""

    def developer_patch(self) -> bytes | None:
        """The fix that the project's developers made, if it is known."""


@runtime_checkable
class ChecksBatch(Protocol):
    def check_batch(self, grades: bool) -> None:
        """Before any search, raise TrimError if something that every instance needs is missing."""


@runtime_checkable
class KnowsBase(Protocol):
    def base_commit(self) -> str:
        """The commit of the current repository to which the instance's patch applies."""
