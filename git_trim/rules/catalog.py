"""Every rule, in the order in which they run, with the strengths that the settings give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hookspecs import plugin_manager
from git_trim.result import Strength
from git_trim.rules import attempts, comments, cosmetic, dead, debug, scratch, suggestions
from git_trim.rules.project import read_project_rules
from git_trim.rules.rule import Rule


def built_in_rules(added: Sequence[Rule] = ()) -> list[Rule]:
    """A rule sees what earlier ones found: an import is dead once the code that uses it goes."""
    return [
        scratch.SCRATCH,
        debug.DEBUG,
        debug.STRAY_PRINT,
        comments.TEMPORARY,
        *added,
        dead.DEAD,
        cosmetic.COSMETIC,
        attempts.ABANDONED,
        comments.NOTE_TO_SELF,
        comments.DISABLED_CODE,
        *suggestions.RULES,
    ]


def all_rules(repository: Repository | None, revision: str | None = None) -> list[Rule]:
    """With the plugins' rules, and the project's: as they are on disk, or as of `revision`."""
    added = [rule for offered in plugin_manager().hook.git_trim_rules() for rule in offered]
    ids = Counter(rule.id for rule in built_in_rules(added))
    for name in ids:
        if ids[name] > 1:
            raise TrimError(
                f"A plugin adds the rule '{name}', but there is one of that name already.",
                "Rename the rule, or uninstall the plugin.",
            )
    if repository:
        added += read_project_rules(repository, revision, taken=ids)
    return built_in_rules(added)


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
