"""TRIM's golden_subset.json: for each bug, a disk image and a ready-made build."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from git_trim import TrimError
from git_trim_kgym.bug import Bug

GOLDEN_FILE = "golden_subset.json"


def read_golden_subset(path: Path) -> dict[str, dict[str, Any]]:
    """By the bug's id. The file is such a map, or a list under "bugs"."""
    try:
        entries = json.loads(path.read_bytes())
        if isinstance(entries.get("bugs"), list):
            entries = {entry["id"]: entry for entry in entries["bugs"]}
        for entry in entries.values():
            if not isinstance(entry["image"], str):
                raise TypeError("an image is not a name")
    except KeyError as field:
        why = f"a bug has no {field}"
    except (OSError, ValueError, TypeError, AttributeError) as error:
        why = getattr(error, "strerror", None) or str(error)
    else:
        return dict(entries)
    raise TrimError(
        f"Cannot read the golden subset {path}: {why}.",
        """Give a file like {"bugs": [{"id": ..., "image": ..., "kcache": ...}]}.""",
    )


def with_golden_entry(bug: Bug, entry: dict[str, Any], has_its_commit: bool) -> Bug:
    """The entry's build is of the bug's usual commit, so it is no use for another."""
    bug = replace(bug, userspace_image=entry["image"])
    address = entry.get("kcache")
    if not (has_its_commit and address and isinstance(address, str)):
        return bug
    # kGymSuite knows a file by its key, which is its address less the host and the bucket.
    key = re.sub(r"^(gs://[^/]+|https?://[^/]+/[^/]+)/", "", address)
    return replace(bug, cache={"key": key, "storageUri": address})
