"""The one object that owns the best passing candidate. Passes only propose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from git_trim.change.needs import Needs, Pieces
from git_trim.result import Reason


class Ruling(NamedTuple):
    """What became of one candidate."""

    reason: Reason
    evidence: str = ""
    culprits: Pieces = frozenset()  # Pieces that the failure points at: a hint, not a proof.

    @property
    def passed(self) -> bool:
        return self.reason is Reason.TESTS_PASS


#: Needs on each set of removed pieces, in order. It may raise to end the search.
Judge = Callable[[Sequence[Pieces]], Iterator[Ruling]]

UNSOUND = Ruling(Reason.STRUCTURE, "Code that stays depends on it.")
_NOTHING_LEFT = Ruling(Reason.TESTS_PASS)


class Search:
    def __init__(self, rules: Needs, judge: Judge) -> None:
        self._rules = rules
        self._judge = judge
        self.removable: Pieces = frozenset()  # Nothing else may go, even to follow a rule.
        self.removed: Pieces = frozenset()  # The best candidate so far, which has passed.
        self.rulings: dict[int, Ruling] = {}  # The latest on each piece's own removal.
        self.culprits: set[int] = set()
        self._known: dict[Pieces, Ruling] = {}  # By what was taken from the best candidate.

    def remaining(self, pieces: Iterable[int]) -> list[int]:
        return [piece for piece in pieces if piece not in self.removed]

    def probe(self, groups: Sequence[Sequence[int]]) -> list[Ruling]:
        """Rule on removing each group from the best candidate, and change nothing."""
        return [ruling for _, ruling in self._rule_on(groups)]

    def remove_each(self, groups: Sequence[Sequence[int]]) -> list[Ruling]:
        """Try the groups side by side, then remove as many as can go together."""
        start, rulings = self.removed, []
        winners: list[Pieces] = []
        try:
            for extra, ruling in self._rule_on(groups):
                rulings.append(ruling)
                if ruling.passed and extra:
                    winners.append(extra)
        finally:  # Even when interrupted, a candidate that has passed is not lost.
            if winners:
                self._accept(start | max(winners, key=len))
        union = self.remaining(sorted(frozenset().union(*winners)))
        if union and not self.remove_each([union])[0].passed and len(winners) > 2:
            for winner in winners:  # Two can pass alone and fail together.
                self.remove_each([sorted(winner)])
        return rulings

    def _accept(self, removed: Pieces) -> None:
        self.removed = removed
        self._known.clear()

    def _rule_on(self, groups: Sequence[Sequence[int]]) -> Iterator[tuple[Pieces, Ruling]]:
        extras = [self._extra(group) for group in groups]
        unknown = list(dict.fromkeys(e for e in extras if e and e not in self._known))
        fresh = self._judge([self.removed | extra for extra in unknown])
        for group, extra in zip(groups, extras, strict=True):
            if extra and extra not in self._known:
                self._known[extra] = next(fresh)
            ruling = self._known[extra] if extra else UNSOUND if extra is None else _NOTHING_LEFT
            self.culprits |= ruling.culprits
            if ruling.passed and extra:
                self.rulings.update(dict.fromkeys(extra, ruling))
            elif len(group) == 1 and extra:
                self.rulings[group[0]] = ruling
            elif len(group) == 1 and extra is None:
                self.rulings.setdefault(group[0], ruling)
            yield extra or frozenset(), ruling

    def _extra(self, group: Sequence[int]) -> Pieces | None:
        """What removing the group takes out, less any of its pieces that cannot soundly go."""
        extra = self._rules.close(self.removed, group)
        if extra is not None and extra <= self.removable:
            return extra
        if len(group) == 1:
            return None
        sound = [piece for piece in group if self._extra([piece])]
        extra = self._rules.close(self.removed, sound)
        return extra if extra and extra <= self.removable else None
