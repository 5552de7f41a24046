"""Edits that came along with the work, as when a build refreshes a file that is committed."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from git_trim.languages.base import WORD
from git_trim.result import Reason, Strength
from git_trim.roles import is_lock_file, role_of
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, added_code


def find_unrelated_edits(facts: Facts) -> Iterator[Hit]:
    yield from _lock_files(facts)
    yield from _declarations(facts)


def _lock_files(facts: Facts) -> Iterator[Hit]:
    others = [file.change.path for file in facts.files if not is_lock_file(file.change.path)]
    if not others or Reason.MANIFEST in map(role_of, others):
        return
    for file in facts.files:
        folder = posixpath.dirname(file.change.path)
        if folder and is_lock_file(file.change.path) and file.change.new:
            if not any(path.startswith(f"{folder}/") for path in others):
                yield Hit(file.pieces, f"Nothing else in {folder}/ changes, nor does any manifest.")


def _declarations(facts: Facts) -> Iterator[Hit]:
    """Old files that gain only types, whose names the rest of the branch never speaks of."""
    files = added_code(facts)
    declaring = list(filter(_gains_only_types, files))
    working = set(files).difference(declaring)
    if not declaring or not working:
        return
    spoken = {word for file in working for word in file.words(file.cut.adders)}
    for commit in facts.branch.span.commits:
        spoken.update(WORD.findall(commit.message))
    for file in declaring:
        old_text = b"".join(file.cut.change.old_lines).decode(errors="replace")
        new_names = set(file.words(file.cut.adders)).difference(WORD.findall(old_text))
        if new_names and spoken.isdisjoint(new_names):
            yield Hit(file.cut.pieces, "The rest of the branch uses nothing that is declared here.")


def _gains_only_types(file: AddedCode) -> bool:
    if file.cut.is_new or role_of(file.path):
        return False
    code = set(filter(file.outline.is_code, file.cut.adders))
    return bool(code) and code <= file.lines_matching("type-declaration")


RULES = [
    Rule(
        "unrelated-edit",
        Strength.SUGGESTED,
        "A change to a lock file, or to declarations of types, that the rest has no use for.",
        find_unrelated_edits,
        [
            Example(
                {"web/yarn.lock": "~left-pad 1.0\n!left-pad 1.1", "api/shop.py": "+print(3)"},
                [Twin("A manifest changes", "api/shop.py", "web/package.json")],
            ),
            Example(
                {
                    "bank.ts": """
                    .export interface Payment {
                    !  isRefund?: boolean;
                    .}
                    """,
                    "shop.ts": "+console.log(payment.amount);",
                },
                [Twin("The branch uses it", "payment.amount", "payment.isRefund")],
            ),
        ],
        rank=0.4,
    )
]
