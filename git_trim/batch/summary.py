"""A batch's figures, as a document."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from git_trim.batch.figures import KINDS, c_lines, patch_size, same_change
from git_trim.batch.folder import SCHEMA
from git_trim.batch.record import Record
from git_trim.batch.scores import pooled_scores


def summarise(records: Sequence[Record], total: int) -> dict[str, Any]:
    """Once anything is graded, sizes cover only patches resolved both before and after."""
    graded = [record for record in records if record.graded]
    measured = [record for record in records if record.result]
    if graded:
        measured = [r for r in measured if r.resolved_before and r.resolved_after]
    statuses = Counter(record.status for record in records)
    document: dict[str, Any] = {
        "schema": SCHEMA,
        "instances": total,
        "statuses": dict(statuses, pending=total - len(records)),
        "runs": sum(record.result["runs"] for record in records if record.result),
        "measured": len(measured),
        **_sizes(measured),
        "failed": {record.name: record.error for record in records if record.error},
    }
    if graded:
        document |= _grades(graded, measured)
    kernel = _kernel_figures(records)
    if kernel:
        document["kernel"] = kernel
    scores = [record.scores for record in measured if record.scores]
    if scores:
        document["slop_code_bench"] = pooled_scores(scores)
    return document


def _sizes(records: Sequence[Record]) -> dict[str, Any]:
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for record in records:
        before += patch_size(record.original_patch)
        after += patch_size(record.patch)

    def total(*keys: str) -> dict[str, int]:
        return {"before": sum(before[k] for k in keys), "after": sum(after[k] for k in keys)}

    lines = {kind: total(kind) for kind in KINDS}
    lines |= {"modified": total("source", "tests"), "all": total(*KINDS)}
    return {"edits": total("edits"), "lines": lines}


def _grades(graded: Sequence[Record], measured: Sequence[Record]) -> dict[str, Any]:
    equal = {"before": 0, "after": 0}
    for record in measured:
        for when, patch in ("before", record.original_patch), ("after", record.patch):
            if record.developer_patch and same_change(patch, record.developer_patch):
                equal[when] += 1
    resolved = {
        "before": len([record for record in graded if record.resolved_before]),
        "after": len([record for record in graded if record.resolved_after]),
        "graded": len(graded),
        "broken": [r.name for r in graded if r.resolved_before and not r.resolved_after],
    }
    return {"resolved": resolved, "equal_to_developer_patch": equal}


def _kernel_figures(records: Sequence[Record]) -> dict[str, Any] | None:
    """A row of TRIM's kernel tables: lines of C, averaged over each bug's runs, then over bugs."""
    befores: dict[str, list[int]] = defaultdict(list)
    afters: dict[str, list[int]] = defaultdict(list)
    fallbacks = clamped = 0
    for record in records:
        before, after = c_lines(record.original_patch), c_lines(record.patch)
        if not before:
            continue
        is_broken = record.resolved_after is False
        if not record.result or is_broken or not after or not after.keys() <= before.keys():
            fallbacks += 1
            after = before
        elif after.total() > before.total():
            clamped += 1
            after = before
        befores[record.id].append(before.total())
        afters[record.id].append(after.total())
    if not befores:
        return None
    mean_before = fmean(map(fmean, befores.values()))
    mean_after = fmean(map(fmean, afters.values()))
    return {
        "bugs": len(befores),
        "trajectories": sum(map(len, befores.values())),
        "mean_lines": {"before": mean_before, "after": mean_after},
        "delta_slop": 1 - mean_after / mean_before if mean_before else 0,
        "fallbacks": fallbacks,
        "clamped": clamped,
    }
