"""What else must go when a piece goes.

A need says that one text cannot be there without another. To remove a piece is to follow its
needs until none is broken. This module knows pieces only by number.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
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
    #: If set, the need is not mended by removing more. This says why, to whoever breaks it.
    objection: str = ""
    #: Whether it only clears up, so that it may stay broken if its user is to be kept.
    is_tidying: bool = False

    def is_broken(self, removed: Set[int]) -> bool:
        return not self.provider.holds(removed) and self.user.holds(removed)

    def mend(self, removed: Set[int]) -> Pieces:
        """What to remove so that it is no longer broken. Empty if nothing will do."""
        if self.objection:
            return frozenset()
        if self.user.is_bound_to_stay(removed):
            return self.provider.deleted_by
        return self.user.added_by

    @property
    def breakers(self) -> Pieces:
        """A removal can only break a need by taking a provider away or bringing a user back."""
        return self.provider.added_by | self.user.deleted_by


def leaves_with(leaders: Iterable[int], followers: Iterable[int]) -> Need:
    """The followers go once every leader has gone."""
    return Need(user=Presence(frozenset(followers)), provider=Presence(frozenset(leaders)))


def together(pieces: Iterable[int]) -> list[Need]:
    """If one goes, all go."""
    members = sorted(pieces)
    if len(members) < 2:
        return []
    ring = zip(members, members[1:] + members[:1], strict=True)
    return [leaves_with([one], [other]) for one, other in ring]


class Needs:
    def __init__(self, needs: Iterable[Need] = ()) -> None:
        """`needs` is read on first use: many calls try no removal, and names are slow to find."""
        self._unread = needs

    @cached_property
    def _by_breaker(self) -> dict[int, list[Need]]:
        found: dict[int, list[Need]] = {}
        for need in self._unread:
            for piece in need.breakers:
                found.setdefault(piece, []).append(need)
        return found

    def at_risk(self, pieces: Iterable[int]) -> Iterator[tuple[Need, int]]:
        """Each need that the removal of `pieces` may break, once, with a piece that touches it."""
        seen = set()
        for piece in pieces:
            for need in self._by_breaker.get(piece, ()):
                if id(need) not in seen:
                    seen.add(id(need))
                    yield need, piece

    def close(self, removed: Pieces, more: Iterable[int]) -> Pieces | None:
        """What goes beyond `removed` if `more` does; None if that cannot be made sound."""
        latest = set(more) - removed
        closed = {*removed, *latest}
        unmended = []
        while latest:
            at_risk = list(self.at_risk(sorted(latest)))
            latest = set()
            for need, _ in at_risk:
                if not need.is_broken(closed):
                    continue
                mend = need.mend(closed)
                if not mend:
                    unmended.append(need)  # Its user may yet go for another reason.
                latest |= mend - closed
                closed |= mend
        if any(need.is_broken(closed) for need in unmended):
            return None
        return frozenset(closed - removed)
