"""A batch's figures, as a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from git_trim.batch.figures import KINDS, patch_size, same_change
from git_trim.batch.folder import SCHEMA
from git_trim.batch.record import Record


def summarise(records: Sequence[Record], total: int) -> dict[str, Any]:
    """Once anything is graded, sizes cover only patches resolved both before and after."""
    results = [(record, record.result) for record in records if record.result]
    graded = [record for record in records if record.graded]
    measured = [
        (result["original_patch"], result["patch"], record.developer_patch)
        for record, result in results
        if not graded or (record.resolved_before and record.resolved_after)
    ]
    before = sum((patch_size(original) for original, _, _ in measured), Counter[str]())
    after = sum((patch_size(minimized) for _, minimized, _ in measured), Counter[str]())

    def sizes(*keys: str) -> dict[str, int]:
        return {"before": sum(before[k] for k in keys), "after": sum(after[k] for k in keys)}

    document: dict[str, Any] = {
        "schema": SCHEMA,
        "instances": total,
        "statuses": dict(
            Counter(record.status for record in records), pending=total - len(records)
        ),
        "runs": sum(result["runs"] for _, result in results),
        "measured": len(measured),
        "edits": sizes("edits"),
        "lines": {
            **{kind: sizes(kind) for kind in KINDS},
            "modified": sizes("source", "tests"),
            "all": sizes(*KINDS),
        },
        "failed": {record.name: record.error for record in records if record.error},
    }
    if graded:
        document["resolved"] = {
            "before": sum(bool(record.resolved_before) for record in graded),
            "after": sum(bool(record.resolved_after) for record in graded),
            "graded": len(graded),
            "broken": [r.name for r in graded if r.resolved_before and not r.resolved_after],
        }
        document["equal_to_developer_patch"] = {
            "before": sum(bool(fix and same_change(patch, fix)) for patch, _, fix in measured),
            "after": sum(bool(fix and same_change(patch, fix)) for _, patch, fix in measured),
        }
    return document
