"""Every rule, in the order in which they run, with the strengths that the settings give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hookspecs import plugin_manager
from git_trim.result import Strength
from git_trim.rules import attempts, comments, cosmetic, dead, debug, scratch, suggestions
from git_trim.rules.project import read_project_rules
from git_trim.rules.rule import Rule


def built_in_rules() -> list[Rule]:
    """A rule sees what earlier ones are sure of: an import is dead once its debug print goes."""
    return [
        scratch.SCRATCH,
        debug.DEBUG,
        debug.STRAY_PRINT,
        comments.TEMPORARY,
        dead.DEAD,
        cosmetic.COSMETIC,
        attempts.ABANDONED,
        comments.NOTE_TO_SELF,
        comments.DISABLED_CODE,
        *suggestions.RULES,
    ]


def all_rules(repository: Repository | None, revision: str | None = None) -> list[Rule]:
    """Ours, then the plugins', then the project's: on disk, or as of `revision`."""
    rules = built_in_rules()
    for offered in plugin_manager().hook.git_trim_rules():
        for rule in offered:
            if any(rule.id == other.id for other in rules):
                raise TrimError(
                    f"A plugin adds the rule '{rule.id}', but there is one of that name already.",
                    "Rename the rule, or uninstall the plugin.",
                )
            rules.append(rule)
    if repository:
        rules += read_project_rules(repository, revision, taken={rule.id for rule in rules})
    return rules


def with_strengths(rules: list[Rule], strengths: Mapping[str, str]) -> list[Rule]:
    """Without the rules that are switched off."""
    known = [rule.id for rule in rules]
    for name in strengths:
        if name not in known:
            raise TrimError(
                f"The setting 'rules' names '{name}', which is not a rule.",
                "Correct the name; `git trim rules` lists them.",
            )
    active = []
    for rule in rules:
        strength = strengths.get(rule.id, rule.strength)
        if strength != "off":
            active.append(replace(rule, strength=Strength(strength)))
    return active
