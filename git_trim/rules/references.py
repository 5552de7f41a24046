"""Which files refer to a new file or folder: by its name, or as a module."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping, Set

from git_trim.languages import language_of
from git_trim.languages.base import WORD
from git_trim.rules.mentions import Mentions

_LOADS = frozenset({"import", "from", "require", "mod", "include", "use", "source", "pub"})
_RELATIVE_PATH = re.compile(r"""['"](\.\.?/[^'"]+)['"]""")


def find_referrers(mentions: Mentions, targets: Collection[str]) -> dict[str, set[str]]:
    """For each path, the other files that may refer to it. A folder's path ends in a slash."""
    referrers: dict[str, set[str]] = {target: set() for target in targets}
    by_stem: dict[str, list[str]] = {}
    for target in referrers:
        by_stem.setdefault(_stem(target), []).append(target)
    for source, line in mentions.lines_with(by_stem):
        for stem in [stem for stem in by_stem if stem in line]:
            for target in by_stem[stem]:
                if source not in (target, ".gitignore") and _refers(source, line, target):
                    referrers[target].add(source)
    return referrers


def unreferenced(paths: Set[str], referrers: Mapping[str, Set[str]]) -> set[str]:
    """Less those that another file refers to, directly or through one of these."""
    loose = set(paths)
    while True:
        held = {path for path in loose if not referrers[path] <= loose}
        if not held:
            return loose
        loose -= held


def _stem(target: str) -> str:
    """The least that a reference must hold."""
    name = posixpath.basename(target.rstrip("/")).partition("\n")[0]
    return posixpath.splitext(name)[0] if language_of(target) else name


def _refers(source: str, line: str, target: str) -> bool:
    """The same word in prose, or a file of that name in another folder, does not count."""
    for relative in _RELATIVE_PATH.findall(line):
        resolved = posixpath.normpath(posixpath.join(posixpath.dirname(source), relative))
        if resolved == posixpath.splitext(target)[0] or f"{resolved}/".startswith(target):
            return True
    stem = re.escape(_stem(target))
    if target.endswith("/"):
        return bool(re.search(rf"(?<![\w/.-])(\./)?{stem}/", line)) or _loads(line, target)
    name = re.escape(posixpath.basename(target))
    not_in_a_folder = "" if "/" in target else r"(?<!\w/)"
    if re.search(rf"{not_in_a_folder}(?<![\w-])({name}|{stem}\.o|{stem}:\w+)(?![\w-])", line):
        return True
    return language_of(target) is not None and (_loads(line, target) or _spells(line, target))


def _spells(line: str, target: str) -> bool:
    """As a module, with no keyword before it: in a setting, behind an alias or in a long import."""
    stem = re.escape(_stem(target))
    folder = re.escape(posixpath.basename(posixpath.dirname(target)))
    forms = [rf"""['"]{stem}['"]"""] if re.search(r"[-_]", _stem(target)) else []
    if folder:
        forms += [rf"(\b{folder}[./]|[@~#]/){stem}(?![\w(-])", rf"^\s+{stem},\s*(#|$)"]
    return any(re.search(form, line) for form in forms)


def _loads(line: str, target: str) -> bool:
    is_at_the_top = "/" not in target.rstrip("/")
    not_in_a_package = r"(?<!\w\.)" if is_at_the_top else ""
    found = re.search(rf"{not_in_a_package}(?<![\w/'\"-]){re.escape(_stem(target))}(?![\w-])", line)
    before = WORD.findall(line[: found.start()]) if found else []
    if not before:
        return False
    if is_at_the_top and before[0] == "from" and len(before) > 2:
        return False  # It takes that name from another module.
    return before[0] in _LOADS or before[-1] == "m"  # As in `-m NAME`.
