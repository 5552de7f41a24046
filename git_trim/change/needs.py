"""What else must go when a piece goes."""

from __future__ import annotations

from collections.abc import Iterable, Set
from functools import cached_property
from typing import NamedTuple

Pieces = frozenset[int]


class Presence(NamedTuple):
    """Where some text is to be found, and so when a candidate has it."""

    added_by: Pieces = frozenset()  # There while any of these is kept.
    deleted_by: Pieces = frozenset()  # Back once any of these is removed.
    unchanged: bool = False

    def is_bound_to_stay(self, removed: Set[int]) -> bool:
        """Whether it is there in a way that no further removal can alter."""
        return self.unchanged or not self.deleted_by.isdisjoint(removed)

    def holds(self, removed: Set[int]) -> bool:
        return self.is_bound_to_stay(removed) or not self.added_by <= removed


class Need(NamedTuple):
    """While `user` is present, `provider` must be: a use and its definition, or the reverse."""

    user: Presence
    provider: Presence


def leaves_with(leaders: Iterable[int], followers: Iterable[int]) -> Need:
    """The followers go once every leader has gone."""
    return Need(user=Presence(frozenset(followers)), provider=Presence(frozenset(leaders)))


def together(pieces: Iterable[int]) -> list[Need]:
    """If one goes, all go."""
    members = sorted(pieces)
    ring = zip(members, members[1:] + members[:1], strict=True)
    return [leaves_with([one], [other]) for one, other in ring if one != other]


class Needs:
    def __init__(self, needs: Iterable[Need] = ()) -> None:
        """`needs` is read on first use: most calls try no removal, and names are slow to find."""
        self._unread = needs

    @cached_property
    def _needs(self) -> dict[int, list[Need]]:
        by_piece: dict[int, list[Need]] = {}
        for need in self._unread:
            # A removal can only break a need by taking a provider away or bringing a user back.
            for piece in need.provider.added_by | need.user.deleted_by:
                by_piece.setdefault(piece, []).append(need)
        return by_piece

    def close(self, removed: Pieces, more: Iterable[int]) -> Pieces | None:
        """What goes beyond `removed` if `more` does; None if that cannot be made sound."""
        pending = sorted(set(more) - removed)
        closed = {*removed, *pending}
        while pending:
            for user, provider in self._needs.get(pending.pop(), ()):
                if provider.holds(closed) or not user.holds(closed):
                    continue
                mend = provider.deleted_by if user.is_bound_to_stay(closed) else user.added_by
                if not mend:
                    return None
                pending += sorted(mend - closed)
                closed |= mend
        return frozenset(closed - removed)
