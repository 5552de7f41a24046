"""Filling the cache side by side with runs that will be asked for one at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

from git_trim.environment import Candidate
from git_trim.testing.overlap import Overlap
from git_trim.testing.pool import Check, Observations, Run
from git_trim.testing.reference import Reference


def observe_ahead(
    reference: Reference, overlap: Overlap, candidates: Sequence[Candidate], check: Check
) -> set[str]:
    """Returns the trees that failed. What this leaves out, `Reference.observe` runs alone."""
    pool, cache = reference.pool, reference.cache
    keyed = {reference.key_in_full(check, candidate.tree): candidate for candidate in candidates}
    missing = deque(key for key in keyed if not cache.get(*key))
    if (width := overlap.width(len(missing))) == 1:
        return set()
    failed = set()
    checks = reference.with_prerequisites([check])
    pending: deque[tuple[tuple[str, ...], Future[Observations]]] = deque()
    try:
        while missing or pending:
            while missing and len(pending) < width:
                key = missing.popleft()
                pending.append((key, pool.start(Run(keyed[key], checks))))
            key, running = pending.popleft()
            if not (seen := pool.result(running)[check]).looks_like_a_clash:
                cache.put(seen, *key)
                failed |= {keyed[key].tree} if seen.failed else set()
    finally:
        if pending:
            pool.cancel(*(running for _, running in pending))
    return failed
