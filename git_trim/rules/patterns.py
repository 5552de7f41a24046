"""The patterns over syntax that rules ask for by id.

They are ast-grep rules, in a file beside each language's module: NAME.yml, and any NAME.*.yml.
A document `extends: OTHER` takes in another language's patterns. One pattern may name another
with `matches`. A language that lacks a pattern has no such code. common.yml lists the ids.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from git_trim import languages
from git_trim.rules.globs import matches_any

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Pattern = dict[str, Any]
_NOTHING = {"kind": "ERROR", "not": {"kind": "ERROR"}}


def read_documents(data: bytes) -> list[Any]:
    # Imported late, as many calls have no use for it. The C loader is ten times as fast.
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return [document for document in yaml.load_all(data, loader) if document is not None]


@cache
def patterns_of(language: str) -> dict[str, Pattern]:
    folder = Path(languages.__file__).parent
    patterns: dict[str, Pattern] = {}
    for path in [*folder.glob(f"{language}.yml"), *sorted(folder.glob(f"{language}.*.yml"))]:
        for document in read_documents(path.read_bytes()):
            if "extends" in document:
                patterns.update(patterns_of(document["extends"]))
            else:
                patterns[document["id"]] = document
    return patterns


def applies_to(path: str, language: str, pattern_id: str) -> bool:
    pattern = patterns_of(language).get(pattern_id)
    return pattern is not None and covers(pattern, path)


def covers(pattern: Pattern, path: str) -> bool:
    """Whether the path is among the rule's `files`, if it lists any, and not its `ignores`."""
    if "files" in pattern and not matches_any(path, pattern["files"]):
        return False
    return not matches_any(path, pattern.get("ignores", ()))


def find_matches(root: SgNode, language: str, pattern_id: str) -> list[SgNode]:
    config = _config(language, pattern_id)
    if config is None:
        return []
    return root.find_all(config)


@cache
def _config(language: str, pattern_id: str) -> Any:
    """With only the patterns that it names, since ast-grep compiles them all at each search."""
    patterns = patterns_of(language)
    if pattern_id not in patterns:
        return None
    config = search_config(patterns[pattern_id])
    utils = dict(config.get("utils", {}))
    pending = list(_named_in(config))
    while pending:
        name = pending.pop()
        if name not in utils:
            utils[name] = patterns[name]["rule"] if name in patterns else _NOTHING
            pending.extend(_named_in(utils[name]))
    return {**config, "utils": utils}


def search_config(pattern: Pattern) -> Any:
    """The part of a rule file that `find_all` takes."""
    return {key: pattern[key] for key in ("rule", "constraints", "utils") if key in pattern}


def _named_in(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _named_in(item)
    elif isinstance(value, dict):
        if "matches" in value:
            yield value["matches"]
        yield from _named_in(list(value.values()))
