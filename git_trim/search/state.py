"""The one object that owns the best passing candidate.

Passes only propose, so an interrupt or a spent budget always leaves an answer that has passed.
They propose units. A unit is a set of pieces that go or stay as one: a finding, or a single piece.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from git_trim.change.needs import Needs, Pieces
from git_trim.result import Reason

#: The numbers of units that are tried together.
Group = Sequence[int]


class Ruling(NamedTuple):
    """What became of one candidate."""

    reason: Reason
    evidence: str = ""
    culprits: Pieces = frozenset()  # Pieces that the failure points at: a hint, not a proof.

    @property
    def passed(self) -> bool:
        return self.reason is Reason.TESTS_PASS


#: Given the pieces that have gone, rules in order on each set that could go besides.
#: It may raise to end the search.
Judge = Callable[[Pieces, Sequence[Pieces]], Iterator[Ruling]]

UNSOUND = Ruling(Reason.STRUCTURE, "Code that stays depends on it.")
_NOTHING_LEFT = Ruling(Reason.TESTS_PASS)


class Search:
    def __init__(
        self,
        units: Mapping[int, Pieces],
        needs: Needs,
        judge: Judge,
        removable: Pieces,
        removed: Pieces = frozenset(),
    ) -> None:
        """Nothing outside `removable` may go, even to follow a need. `removed` has passed."""
        self._units = units
        self._needs = needs
        self._judge = judge
        self._removable = removable
        self._known: dict[Pieces, Ruling] = {}  # By what was taken from the best candidate.
        self.removed = removed
        self.rulings: dict[int, Ruling] = {}  # The latest on each unit that was tried by itself.
        self.passed: dict[int, Ruling] = {}  # By piece: a candidate without it has passed.
        self.culprits: set[int] = set()

    def remaining(self, units: Iterable[int]) -> list[int]:
        return [unit for unit in units if not self._units[unit] <= self.removed]

    def has_passed(self, unit: int) -> bool:
        return all(piece in self.passed for piece in self._units[unit])

    def is_blamed(self, group: Group, culprits: Pieces | set[int]) -> bool:
        return any(not self._units[unit].isdisjoint(culprits) for unit in group)

    def probe(self, groups: Sequence[Group]) -> list[Ruling]:
        """Rule on removing each group from the best candidate, and change nothing."""
        return [ruling for _, _, ruling in self._rule_on(groups)]

    def remove_each(self, groups: Sequence[Group]) -> list[Ruling]:
        """Try the groups side by side, then remove as many as can go together."""
        rulings = []
        winners: list[Group] = []
        largest: Pieces = frozenset()
        try:
            for group, extra, ruling in self._rule_on(groups):
                rulings.append(ruling)
                if ruling.passed and extra:
                    winners.append(group)
                    largest = max(largest, extra, key=len)
        finally:  # Even when interrupted, a candidate that has passed is not lost.
            if largest:
                self.removed |= largest
                self._known.clear()
        rest = self.remaining(unit for group in winners for unit in group)
        if len(winners) > 1 and rest and not self.remove_each([rest])[0].passed:
            for group in winners:  # Two can pass alone and fail together.
                self.remove_each([group])
        return rulings

    def closure(self, group: Group) -> Pieces | None:
        """What removing the group takes out, less any of its units that cannot soundly go."""
        extra = self._close(group)
        if extra is not None or len(group) == 1:
            return extra
        return self._close([unit for unit in group if self._close([unit])]) or None

    def _close(self, group: Group) -> Pieces | None:
        pieces = [piece for unit in group for piece in self._units[unit]]
        extra = self._needs.close(self.removed, pieces)
        return extra if extra is not None and extra <= self._removable else None

    def _rule_on(self, groups: Sequence[Group]) -> Iterator[tuple[Group, Pieces, Ruling]]:
        extras = [self.closure(group) for group in groups]
        unknown = [extra for extra in dict.fromkeys(extras) if extra and extra not in self._known]
        rulings = self._judge(self.removed, unknown)
        for group, extra in zip(groups, extras, strict=True):
            if extra is None:
                ruling = UNSOUND
            elif not extra:
                ruling = _NOTHING_LEFT
            else:
                if extra not in self._known:
                    self._known[extra] = next(rulings)
                ruling = self._known[extra]
            self._record(group, extra, ruling)
            yield group, extra or frozenset(), ruling

    def _record(self, group: Group, extra: Pieces | None, ruling: Ruling) -> None:
        self.culprits |= ruling.culprits
        if ruling.passed and extra:
            self.passed.update(dict.fromkeys(extra, ruling))
        if len(group) == 1 and ruling is not _NOTHING_LEFT:
            self.rulings[group[0]] = ruling
