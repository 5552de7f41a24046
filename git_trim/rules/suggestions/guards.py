"""Defences that defend against nothing, or that hide the trouble."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from git_trim.languages.base import WORD
from git_trim.languages.nodes import line_range
from git_trim.languages.outline import Statement
from git_trim.result import Reason, Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, added_code

_STATEMENTS_BACK = 20
# A call or a member may give another answer the second time.
_ONLY_NAMES = re.compile(r"\(?[\w\s!=<>&|]+\)?")


def find_swallowed_errors(facts: Facts) -> Iterator[Hit]:
    """The hit is the `try` and its handler. What they wrap stays."""
    for file in added_code(facts):
        for node in facts.matches(file.cut, "swallowing-try"):
            parts = node.named_children()
            handlers = [part for part in parts if part.kind() in file.outline.language.handlers]
            if file.is_test(line_range(node).start):
                continue
            if len(handlers) != 1 or line_range(handlers[0]) != line_range(parts[-1]):
                continue
            lines = [line_range(node).start, *line_range(handlers[0])]
            if file.is_new(lines) and file.cut.adders[lines[0]].unwraps:
                yield Hit(file.pieces_at(lines), "It catches every error, and hides it.")


def find_repeated_guards(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        guards = file.first_lines("guard")
        for statement in file.new_statements("guard"):
            earlier = _earlier_twin(statement, guards, file)
            if earlier is not None:
                why = f"It cannot fire: line {earlier + 1} has left on the same condition."
                yield Hit(file.pieces_of(statement), why)
        for statement in file.new_statements("needless-guard"):
            yield Hit(file.pieces_of(statement), "If it is empty, the next line returns the same.")


def _earlier_twin(guard: Statement, guards: set[int], file: AddedCode) -> int | None:
    """A guard with the same first line in the same block, if nothing since names what it tests."""
    condition = guard.node.field("condition")
    if guard.block is None or condition is None or len(line_range(condition)) > 1:
        return None
    if not _ONLY_NAMES.fullmatch(condition.text()):
        return None
    text, starts = file.outline.text, guard.block.starts
    header = guard.lines.start
    names = set(WORD.findall(condition.text())).intersection(file.outline.names.uses)
    end = header
    at = bisect_left(starts, header)
    for start in reversed(starts[max(0, at - _STATEMENTS_BACK) : at]):
        if start in guards and text[start] == text[header]:
            return start
        if names.intersection(file.words(range(start, end))):
            return None
        end = start
    return None


RULES = [
    Rule(
        "swallowed-error",
        Strength.SUGGESTED,
        "A new `try` that catches every error and does nothing about it.",
        find_swallowed_errors,
        [
            Example(
                {
                    "shop.py": """
                    .def pay(cart):
                    !    try:
                    +        charge(cart)
                    !    except Exception:
                    !        pass
                    .    return cart
                    """
                },
                [
                    Twin("It names the error", "Exception", "AlreadyPaid"),
                    Twin("It deals with the error", "pass", "refund(cart)"),
                ],
            )
        ],
        rank=0.25,
    ),
    Rule(
        "repeated-guard",
        Strength.SUGGESTED,
        "A new guard that repeats an earlier one, or returns what the next line would.",
        find_repeated_guards,
        [
            Example(
                {
                    "shop.py": """
                    .def pay(cart):
                    .    if cart is None:
                    .        return 0
                    .    fee = 2
                    !    if cart is None:
                    !        raise ValueError
                    .    return fee
                    """
                },
                [Twin("The value may have changed", "fee = 2", "fee, cart = reload()")],
            )
        ],
        Reason.DEAD,
        rank=0.6,
    ),
]
