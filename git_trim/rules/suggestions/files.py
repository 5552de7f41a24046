"""Whole files that nothing leads to, wherever they lie: among tests and docs too."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from git_trim.change.model import CutFile, Kind
from git_trim.git.store import DIRECTORY
from git_trim.result import Reason, Strength
from git_trim.roles import (
    has_a_tests_name,
    is_a_program,
    is_in_a_test_folder,
    is_scratch_name,
    name_words,
    role_of,
)
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import is_written_here

_PROSE = (".md", ".txt", ".rst", ".log")
_PAGES_SAMPLED = 10
# People and tools look for these by name, so they need no link.
_KNOWN_BY_NAME = re.compile(
    r"(?i)(readme|index|change(log|s)|history|news|licen[cs]e|copying|notice|authors|contributing|"
    r"code.of.conduct|security|support|governance|maintainers|install|upgrading|agents?|claude|"
    r"gemini|skill|robots|llms|cmakelists|.*(requirements|constraints|template).*)([._-].*)?"
)
_REPORT_WORD = re.compile(
    r"analysis|checklist|complete|evidence|findings|fix(es)?|implementation|investigation|log|"
    r"notes|plan|progress|report|results|status|summary|test(ing)?|todo|verification"
)
_REPORT_HEADING = re.compile(
    rb"(?im)^(#+|\*\*) ?\W*(status|(files|changes) (changed|modified|made)|test results|next steps|"
    rb"root cause|what was \w+|verification)\b"
)
_TOOL_FOLDER = re.compile(
    r"\.(git\w+|\w*ci|buildkite|woodpecker|forgejo|vscode|idea|zed|devcontainer|husky|changes?(et)?|"
    r"cargo|config|mvn|yarn|storybook|well-known|agents?|claude.*|codex|cursor|gemini|kiro|"
    r"openhands|opencode|windsurf|.*hooks|.*rules)"
)


def find_stray_files(facts: Facts) -> Iterator[Hit]:
    """Files that name only each other are all strays."""
    new = [file for file in facts.files if _is_new_text(file, facts)]
    reasons = {}
    for file in new:
        why = _in_a_hidden_folder(file, facts) or _report(file, facts) or _script(file, facts)
        if why:
            reasons[file.change.path] = why
    if len(reasons) == len(facts.files):
        return  # Then they are what the branch is for.
    named = _named_from_outside(reasons, facts).union(facts.started)
    for file in new:
        path = file.change.path
        if path in reasons and path not in named:
            yield Hit(file.pieces, reasons[path])


def _is_new_text(file: CutFile, facts: Facts) -> bool:
    return file.is_new and file.change.is_text and is_written_here(file, facts)


def _in_a_hidden_folder(file: CutFile, facts: Facts) -> str:
    path = file.change.path
    folder, slash, _ = path.partition("/")
    if not slash or not folder.startswith(".") or _TOOL_FOLDER.fullmatch(folder):
        return ""
    if facts.mentions.base_has_folder(folder) and not _sounds_like_a_report(file):
        return ""
    if file.new or path.endswith(_PROSE):  # Other files are likely some tool's settings.
        return f"It lies in {folder}/, which no known tool reads, and nothing names it."
    return ""


def _report(file: CutFile, facts: Facts) -> str:
    path = file.change.path
    if not path.endswith(_PROSE) or path.startswith(".") or _KNOWN_BY_NAME.fullmatch(_stem(path)):
        return ""
    siblings = _older_siblings(path, facts)
    has_company = bool(siblings)
    if _sounds_like_a_report(file) and not (has_company and is_in_a_test_folder(path)):
        return "It reads like a report on the work, and nothing links to it."
    folder_role = role_of(posixpath.join(posixpath.dirname(path), "x"))
    is_among_code = not has_company and facts.mentions.base_has_folder(posixpath.dirname(path))
    is_loose = "/" not in path or is_among_code or is_scratch_name(path)
    if folder_role is None and is_loose and not path.endswith(".txt"):
        return "A page or log outside the documentation, which nothing links to."
    if folder_role is Reason.DOCS and _are_linked(siblings, facts):
        return "Other pages in its folder are linked to, and this one is not."
    return ""


def _sounds_like_a_report(file: CutFile) -> bool:
    path = file.change.path
    headings = _REPORT_HEADING.findall(b"".join(file.change.new_lines))
    is_named_so = any(map(_REPORT_WORD.fullmatch, name_words(path)))
    return len(headings) >= 2 or (is_named_so and (bool(headings) or _stem(path).isupper()))


def _script(file: CutFile, facts: Facts) -> str:
    path, lines = file.change.path, file.change.new_lines
    if not lines or not (lines[0].startswith(b"#!/") or facts.matches(file, "entry-point")):
        return ""
    if is_in_a_test_folder(path):
        if not has_a_tests_name(path) and not facts.matches(file, "test-case"):
            return "A script among the tests, which no runner collects and nothing starts."
    elif role_of(path) is Reason.DOCS:
        if is_scratch_name(path):
            return "A check of the work among the examples, which nothing runs."
    elif role_of(path) is None:
        is_the_program = len(name_words(path)) == 1 and is_a_program(path)
        if not is_the_program and ("/" not in path or is_scratch_name(path)):
            return "A script that nothing starts or mentions."
    return ""


def _are_linked(names: list[str], facts: Facts) -> bool:
    """Whether most are. If not, a site's builder may find the pages by itself."""
    sample = names[:_PAGES_SAMPLED]
    text = "".join(line for _, line in facts.mentions.lines_with(sample))
    return 2 * sum(name in text for name in sample) > len(sample)


def _older_siblings(path: str, facts: Facts) -> list[str]:
    """The base's files of that kind in the folder, which something may then read as a whole."""
    store = facts.branch.store
    folder = store.entry(facts.branch.span.base, posixpath.dirname(path))
    if folder is None or folder.mode != DIRECTORY:
        return []
    extension = posixpath.splitext(path)[1]
    names = [os.fsdecode(name) for name in store.entries(folder.object_id)]
    alike = [name for name in names if name.endswith(extension)]
    return [name for name in alike if not _KNOWN_BY_NAME.fullmatch(_stem(name))]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _handle(path: str) -> str:
    """What a mention of the file must hold. A stem of one plain word is anywhere."""
    if len(name_words(path)) > 1:
        return _stem(path)
    return posixpath.basename(path)


def _named_from_outside(paths: Collection[str], facts: Facts) -> set[str]:
    """Those of `paths` that another file names, directly or by way of one of them."""
    by_handle = defaultdict(list)
    for path in paths:
        by_handle[_handle(path)].append(path)
    names_in: dict[str, set[str]] = defaultdict(set)
    changed = {change.path for change in facts.branch.changes}
    for source, text in facts.mentions.lines_with(by_handle):
        for word in re.findall(r"[\w.-]+", text):
            for part in (word, word.rstrip("."), *word.split(".")):
                for path in by_handle.get(part, ()):
                    # An old file that has so plain a name as `test.md` means another one.
                    if source in changed or path in text or len(name_words(path)) > 1:
                        names_in[source].add(path)
    going = {piece.path for piece in facts.sure if piece.kind is Kind.FILE}
    reached = [source for source in names_in if source not in paths and source not in going]
    named: set[str] = set()
    for source in reached:
        reached += names_in[source] - named
        named |= names_in[source]
    return named


RULES = [
    Rule(
        "stray-file",
        Strength.SUGGESTED,
        "A new report or script that nothing names, even among tests, docs or hidden folders.",
        find_stray_files,
        [
            Example(
                {
                    "docs/CART_FIX_SUMMARY.md": "!The cart now adds up.",
                    "docs/index.md": "+See the guide.",
                },
                [
                    Twin("A page links to it", "the guide", "[this](CART_FIX_SUMMARY.md)"),
                    Twin("It is a page like any other", "CART_FIX_SUMMARY", "cart"),
                ],
            ),
            Example(
                {
                    ".pr/evidence.md": "!I ran compare_totals.py.",
                    ".pr/compare_totals.py": "!TOTAL = 3",
                    "shop.py": "+print(3)",
                },
                [Twin("A tool reads the folder", ".pr/", ".claude/")],
            ),
            Example(
                {
                    "tests/dump_carts.py": """
                    !if __name__ == "__main__":
                    !    dump()
                    """,
                    "Makefile": "+check: ; pytest",
                },
                [Twin("Something starts it", "pytest", "python tests/dump_carts.py")],
            ),
        ],
        rank=0.7,
    ),
]
