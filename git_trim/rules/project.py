"""A project's own rules."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from git_trim.rules.rule import Rule


def read_project_rules(root: Path, taken: Collection[str]) -> list[Rule]:
    return []
