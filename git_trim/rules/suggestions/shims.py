"""Aliases and fallbacks that an agent keeps "for backward compatibility", needed or not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_trim.languages.outline import Statement
from git_trim.result import Reason, Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, Comment, added_code
from git_trim.rules.suggestions.usage import usage_in

_FOR_COMPATIBILITY = re.compile(
    r"(?i)\bback(wards?)?[- ]?compat|\b(legacy|deprecated|compat\w*) (alias|shim|wrapper)"
    r"|\bfor (test patching|(existing|old|legacy) (tests|callers|imports))|\btests that patch"
)
_OPENING = 160  # Characters. Further down, a comment is about some detail and not the whole.


def find_shims(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        for comment in file.comments:
            if _FOR_COMPATIBILITY.search(comment.text[:_OPENING]):
                statements = _described_by(comment, file)
                if statements and not file.is_test(comment.lines.start):
                    yield _shim(statements, file, facts)


def _described_by(comment: Comment, file: AddedCode) -> list[Statement]:
    """New statements, up to the next blank line or comment."""
    statements = []
    statement = comment.subject
    while statement and file.is_new(statement.lines):
        statements.append(statement)
        following = file.outline.statement_starting(statement.lines.stop)
        if comment.is_docstring or not following or following.parent is not statement.parent:
            break
        statement = following
    return statements


def _shim(statements: list[Statement], file: AddedCode, facts: Facts) -> Hit:
    usage = usage_in(facts)
    pieces = []
    names = []
    for statement in statements:
        definition = file.definition_at(statement)
        if definition:
            names.append(definition.name)
            pieces += usage.pieces_of([definition])
        else:
            pieces += file.pieces_of(statement)
    if names and usage.replaced.isdisjoint(names):
        why = f"`{names[0]}` is said to be for compatibility, but the base has no such thing."
        return Hit(pieces, why, rank=0.65)
    return Hit(pieces, "It is there only for backward compatibility.")


RULES = [
    Rule(
        "compat-shim",
        Strength.SUGGESTED,
        "New code whose comment says that it is there for backward compatibility.",
        find_shims,
        [
            Example(
                {
                    "shop.py": """
                    +class Cart: ...
                    +
                    !# Kept for backward compatibility
                    !Basket = Cart
                    """,
                    "__init__.py": """
                    +from shop import Cart
                    !from shop import Basket
                    """,
                },
                [Twin("It has another purpose", "Kept for backward compatibility", "British")],
            )
        ],
        Reason.DEAD,
        rank=0.45,
    ),
]
