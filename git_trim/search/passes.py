"""Ways to propose removals. What they propose never depends on the number of jobs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from git_trim.search.state import Ruling, Search

Unit = Sequence[int]
_Item = TypeVar("_Item")

_NARROWEST_ROUND, _WIDEST_ROUND = 4, 32
# Above this share of needed units, testing them singly takes the fewest runs (Ungar 1960).
_GROUPING_LIMIT = 0.38
_PATIENCE = 4
_FEWEST_GROUPED = 8


def remove_suspects(search: Search, suspects: Sequence[int]) -> None:
    """All in one run; only if that fails, look for those that must stay."""
    _GroupTester(
        search, [[piece] for piece in suspects], search.remove_each, optimism=len(suspects)
    ).run()
    sweep(search, suspects)


def remove_untested(
    search: Search,
    pieces: Sequence[int],
    levels: Sequence[list[Unit]],
    hunches: Sequence[Unit] = (),
) -> None:
    """Coarse to fine. `levels` groups the pieces, first by step; `hunches` probably can go."""
    for hunch in hunches:
        search.remove_each([hunch])
    for depth, units in enumerate(levels):
        # After many steps, the later levels would mostly ask again what those answered.
        if len(units) < len(pieces) and (not depth or len(levels[0]) < _FEWEST_GROUPED):
            _GroupTester(search, units, search.remove_each, gives_up=depth > 0).run()
    unblamed = [[piece] for piece in pieces if piece not in search.culprits]
    _GroupTester(search, unblamed, search.remove_each, gives_up=True, starts_whole=False).run()
    sweep(search, pieces)


def sweep(search: Search, pieces: Sequence[int]) -> None:
    """Try each piece alone, until every one has failed against the final candidate."""
    before = None
    while before != search.removed:
        before = search.removed
        for batch in _rounds(piece for piece in pieces if piece not in search.removed):
            search.remove_each([[piece] for piece in batch])


def survey(
    search: Search, steps: Sequence[Unit], layers: Sequence[Unit], hunches: Sequence[Unit] = ()
) -> None:
    """Learn which pieces the tests need, removing none. `layers` has the outermost first."""

    def is_open(piece: int) -> bool:
        ruling = search.rulings.get(piece)
        return piece not in search.removed and not (ruling and ruling.passed)

    search.probe(hunches)
    steps = [rest for step in steps if (rest := list(filter(is_open, step)))]
    if len(steps) < _FEWEST_GROUPED:
        search.probe([step for step in steps if 1 < len(step) < sum(map(len, steps))])
        steps = [[piece] for piece in filter(is_open, layers[0])]  # Too few to tell much.
    if len(steps) >= _FEWEST_GROUPED:
        _GroupTester(search, steps, search.probe, gives_up=True, starts_whole=False).run()
    for layer in layers:
        for pieces in _rounds(filter(is_open, layer)):
            search.probe([[piece] for piece in pieces])


def _rounds(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Small at first, so that a tight budget still gains something; then wide, for the jobs."""
    remaining, width = iter(items), 2 * _NARROWEST_ROUND
    while batch := list(islice(remaining, width)):
        yield batch
        width = min(2 * width, _WIDEST_ROUND)


class _GroupTester:
    """Adaptive group testing: groups are as large as the share of needed units so far allows."""

    def __init__(
        self,
        search: Search,
        units: Iterable[Unit],
        attempt: Callable[[Sequence[Unit]], list[Ruling]],
        optimism: int = 0,
        gives_up: bool = False,
        starts_whole: bool = True,
    ) -> None:
        self._attempt = attempt
        self._queue = deque[Unit](filter(None, map(search.remaining, units)))
        self._gives_up = gives_up
        self._optimism = optimism
        self._failures_name_culprits = starts_whole
        self._kept = self._cleared = 0

    def run(self) -> None:
        width = _NARROWEST_ROUND
        while self._queue:
            if self._gives_up and self._kept >= _PATIENCE and not self._cleared:
                return
            needed_share = (self._kept + 0.5) / (self._kept + self._cleared + self._optimism + 1)
            if self._failures_name_culprits:
                self._try_group(self._take(len(self._queue)))
            elif needed_share < _GROUPING_LIMIT:
                self._try_group(self._take(max(round(0.7 / needed_share), 2)))
            else:
                for ruling in self._attempt(self._take(width)):
                    self._cleared += ruling.passed
                    self._kept += not ruling.passed
                width = min(2 * width, _WIDEST_ROUND)

    def _take(self, count: int) -> list[Unit]:
        return [self._queue.popleft() for _ in range(min(count, len(self._queue)))]

    def _try(self, units: list[Unit]) -> Ruling:
        ruling = self._attempt([list(chain.from_iterable(units))])[0]
        self._cleared += len(units) * ruling.passed
        return ruling

    def _try_group(self, units: list[Unit]) -> None:
        was_a_long_shot = self._failures_name_culprits and not self._optimism
        if (ruling := self._try(units)).passed:
            return
        blamed = [unit for unit in units if not ruling.culprits.isdisjoint(unit)]
        self._failures_name_culprits = 0 < 2 * len(blamed) <= len(units)
        if self._failures_name_culprits:
            self._kept += len(blamed)
            self._queue.extendleft(u for u in reversed(units) if ruling.culprits.isdisjoint(u))
        elif was_a_long_shot and len(units) > 1:
            self._queue.extendleft(reversed(units))
        else:
            self._bisect(units)
            self._optimism //= 2

    def _bisect(self, failing: list[Unit]) -> None:
        """Narrow down to one unit that is presumably needed. The sweep makes sure."""
        while len(failing) > 1:
            half = len(failing) // 2
            if self._try(failing[:half]).passed:
                failing = failing[half:]
            else:
                self._queue.extendleft(reversed(failing[half:]))
                failing = failing[:half]
        self._kept += 1
