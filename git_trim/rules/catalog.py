"""Every rule, in the order in which they run, with the strengths that the settings give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.result import Strength
from git_trim.rules.project import read_project_rules
from git_trim.rules.rule import Rule


def built_in_rules() -> list[Rule]:
    if find_spec("git_trim.rules.suggestions"):
        return list(import_module("git_trim.rules.suggestions").RULES)
    return []


def all_rules(root: Path | None) -> list[Rule]:
    """Ours, then the plugins', then those of the project at `root`."""
    rules = built_in_rules()
    if root is not None:
        rules += read_project_rules(root, taken={rule.id for rule in rules})
    return rules


def with_strengths(rules: list[Rule], strengths: Mapping[str, str]) -> list[Rule]:
    """Without the rules that are switched off."""
    known = [rule.id for rule in rules]
    for name in strengths:
        if name not in known:
            raise TrimError(
                f"The setting 'rules' names '{name}', which is not a rule.",
                "`git trim rules` lists them.",
            )
    active = []
    for rule in rules:
        strength = strengths.get(rule.id, rule.strength)
        if strength != "off":
            active.append(replace(rule, strength=Strength(strength)))
    return active
