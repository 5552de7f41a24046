"""Ways to propose removals. What they propose never depends on the number of jobs.

Most of a real change is needed, which makes plain delta debugging slow. So units are grouped only
as far as the share of needed ones makes that pay.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from git_trim.search.state import Group, Ruling, Search

_NARROWEST_ROUND, _WIDEST_ROUND = 4, 32
# Above this share of needed units, testing them singly takes the fewest runs (Ungar 1960).
_GROUPING_LIMIT = 0.38
_PATIENCE = 4
_FEWEST_GROUPED = 8


def remove_likely(search: Search, units: Sequence[int]) -> None:
    """All in one run; only if that fails, look for those that must stay."""
    _GroupTester(search, _singly(units), search.remove_each, optimism=len(units)).run()
    sweep(search, units)


def remove_unneeded(search: Search, units: Sequence[int], levels: Sequence[list[Group]]) -> None:
    """Coarse to fine. Each of `levels` groups the units, the first by step."""
    steps, *finer = levels
    if len(steps) < len(units):
        _GroupTester(search, steps, search.remove_each).run()
    # After many steps, the finer levels would mostly ask again what those answered.
    if len(steps) < _FEWEST_GROUPED:
        for groups in finer:
            if len(groups) < len(units):
                _GroupTester(search, groups, search.remove_each, gives_up=True).run()
    unblamed = [one for one in _singly(units) if not search.is_blamed(one, search.culprits)]
    _GroupTester(search, unblamed, search.remove_each, gives_up=True, starts_whole=False).run()
    sweep(search, units)


def sweep(search: Search, units: Sequence[int]) -> None:
    """Try each unit alone, until every one has failed against the final candidate."""
    before = None
    while before != search.removed:
        before = search.removed
        for batch in _rounds(unit for unit in units if search.remaining([unit])):
            search.remove_each(_singly(batch))


def probe_all(search: Search, steps: Sequence[Group], layers: Sequence[Group]) -> None:
    """Learn which units the tests need, removing none. `layers` has the outermost first."""

    def is_open(unit: int) -> bool:
        return not search.has_passed(unit)

    if len(steps) < _FEWEST_GROUPED:
        total = sum(map(len, steps))
        search.probe([step for step in steps if 1 < len(step) < total])
        steps = _singly(filter(is_open, layers[0]))  # Too few steps to tell much.
    if len(steps) >= _FEWEST_GROUPED:
        _GroupTester(search, steps, search.probe, gives_up=True, starts_whole=False).run()
    for layer in layers:
        for batch in _rounds(filter(is_open, layer)):
            search.probe(_singly(batch))


def find_partner(search: Search, unit: int, others: Sequence[int]) -> int | None:
    """A unit cannot go with all of `others`. Name the one at fault, or None if it fails alone."""
    if not others or not search.probe([[unit]])[0].passed:
        return None
    passing, failing = 0, len(others)  # How many of the first others it can and cannot go with.
    while failing - passing > 1:
        middle = (passing + failing) // 2
        if search.probe([[unit, *others[:middle]]])[0].passed:
            passing = middle
        else:
            failing = middle
    return others[passing]


def _singly(units: Iterable[int]) -> list[Group]:
    return [[unit] for unit in units]


def _rounds(units: Iterable[int]) -> Iterator[list[int]]:
    """Small at first, so that a tight budget still gains something; then wide, for the jobs."""
    remaining, width = iter(units), 2 * _NARROWEST_ROUND
    while batch := list(islice(remaining, width)):
        yield batch
        width = min(2 * width, _WIDEST_ROUND)


class _GroupTester:
    """Adaptive group testing: as many groups at once as the share of needed ones so far allows."""

    def __init__(
        self,
        search: Search,
        groups: Iterable[Group],
        attempt: Callable[[Sequence[Group]], list[Ruling]],
        optimism: int = 0,
        gives_up: bool = False,
        starts_whole: bool = True,
    ) -> None:
        """`optimism` counts as that many groups having passed already."""
        self._search = search
        self._attempt = attempt
        self._queue = deque[Group](filter(None, map(search.remaining, groups)))
        self._gives_up = gives_up
        self._optimism = optimism
        self._tries_all = starts_whole  # Worth it for as long as failures name their cause.
        self._kept = 0
        self._cleared = 0

    def run(self) -> None:
        width = _NARROWEST_ROUND
        while self._queue:
            if self._gives_up and self._kept >= _PATIENCE and not self._cleared:
                return
            needed_share = (self._kept + 0.5) / (self._kept + self._cleared + self._optimism + 1)
            if self._tries_all:
                self._try_together(self._take(len(self._queue)))
            elif needed_share < _GROUPING_LIMIT:
                self._try_together(self._take(max(round(0.7 / needed_share), 2)))
            else:
                self._try_apart(self._take(width))
                width = min(2 * width, _WIDEST_ROUND)

    def _take(self, count: int) -> list[Group]:
        return [self._queue.popleft() for _ in range(min(count, len(self._queue)))]

    def _put_back(self, groups: list[Group]) -> None:
        self._queue.extendleft(reversed(groups))

    def _try_apart(self, groups: list[Group]) -> None:
        for ruling in self._attempt(groups):
            if ruling.passed:
                self._cleared += 1
            else:
                self._kept += 1

    def _try(self, groups: list[Group]) -> Ruling:
        ruling = self._attempt([list(chain.from_iterable(groups))])[0]
        if ruling.passed:
            self._cleared += len(groups)
        return ruling

    def _try_together(self, groups: list[Group]) -> None:
        was_a_long_shot = self._tries_all and not self._optimism
        ruling = self._try(groups)
        if ruling.passed:
            return
        unblamed = [one for one in groups if not self._search.is_blamed(one, ruling.culprits)]
        blamed = len(groups) - len(unblamed)
        self._tries_all = 0 < 2 * blamed <= len(groups)
        if self._tries_all:
            self._kept += blamed
            self._put_back(unblamed)
        elif was_a_long_shot and len(groups) > 1:
            self._put_back(groups)
        else:
            self._bisect(groups)
            self._optimism //= 2

    def _bisect(self, failing: list[Group]) -> None:
        """Narrow down to one group that is presumably needed. The sweep makes sure."""
        while len(failing) > 1:
            half = len(failing) // 2
            if self._try(failing[:half]).passed:
                failing = failing[half:]
            else:
                self._put_back(failing[half:])
                failing = failing[:half]
        self._kept += 1
