"""Code that the author added to watch the program run, and did not mark as temporary.

Most new log calls are meant to stay, so each hit needs a sign of its own.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from git_trim.change.model import Piece
from git_trim.result import Reason, Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, added_code

_DEBUGGING_SUBJECT = re.compile(
    r"(?i)^\W*(debug|diag|te?mp|temporary)(\([^)]*\))?[:\]]"
    r"|^(\w+(\([^)]*\))?: )?(add|enable)\w* (\w+ ){0,2}"
    r"((debug|diagnostic|temporary)\w* (log|print|output|test|statement|step|marker)|diagnostics\b)"
    r"|\b(log\w*|output|prints?|tracing)\b.* to (debug|diagnose|investigate)\b"
)
_DEBUGGING_COMMENT = re.compile(
    r"(?i)^debug(ging)?(:| (output|info|print))|\bfor (\w+ )?debugging\b|\bdebug (marker|dump)"
    r"|\bto (help )?(debug|diagnose)\b"
)
_NAMED_VALUE = re.compile(r"\w=(%|\$?\{)")
_INTROSPECTION = re.compile(r"\{(type|dir|id|vars)\(\w+\)\}|\btypeof \w|JSON\.stringify\(")
_LONGEST_STATEMENT = 15
_MANY_CALLS = 4


def find_debugging_commits(facts: Facts) -> Iterator[Hit]:
    steps = facts.branch.trajectory.steps
    subjects = [step.message.partition("\n")[0] for step in steps]
    debugging = {number for number, text in enumerate(subjects) if _DEBUGGING_SUBJECT.search(text)}
    if len(debugging) == len(steps):
        return  # Then it is the purpose of the branch.
    by_step: dict[int, list[Piece]] = defaultdict(list)
    for file in facts.files:
        for piece in file.pieces:
            if piece.steps and piece.steps <= debugging and piece.added and not piece.deleted:
                by_step[max(piece.steps)].append(piece)
    for number, pieces in by_step.items():
        yield Hit(pieces, f'It is what remains of "{subjects[number]}".')


def find_tracing(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        for comment in file.comments:
            subject = comment.subject
            if comment.is_docstring or not subject or not _DEBUGGING_COMMENT.search(comment.text):
                continue
            is_in_a_function = file.outline.scopes.functions[comment.lines.start] is not None
            is_short = len(subject.lines) <= _LONGEST_STATEMENT
            if is_in_a_function and is_short and file.is_new(subject.lines):
                yield Hit(file.pieces_of(subject), "Its comment says that it is for debugging.")
        yield from _log_calls(file)


def _log_calls(file: AddedCode) -> Iterator[Hit]:
    others: dict[range | None, list[Piece]] = defaultdict(list)  # By function.
    for statement in file.new_statements("log"):
        text = file.outline.source(statement.lines)
        pieces = file.pieces_at(statement.lines)
        if len(_NAMED_VALUE.findall(text)) >= 2 or _INTROSPECTION.search(text):
            yield Hit(pieces, "A log call that dumps the values of variables.", rank=0.3)
        else:
            others[file.outline.scopes.functions[statement.lines.start]] += pieces
    for function, pieces in others.items():
        if function and len(pieces) >= _MANY_CALLS and function.start not in file.cut.adders:
            why = f"{len(pieces)} new log calls follow an old function step by step."
            yield Hit(pieces, why, rank=0.35)


RULES = [
    Rule(
        "debugging-commit",
        Strength.SUGGESTED,
        "What is left of a commit whose subject says that it adds diagnostics.",
        find_debugging_commits,
        reason=Reason.DEBUG,
        rank=0.75,
    ),
    Rule(
        "tracing",
        Strength.SUGGESTED,
        "A new log call that dumps variables, or a statement that is said to be for debugging.",
        find_tracing,
        [
            Example(
                {
                    "shop.py": """
                    .def pay(cart, user):
                    !    logger.info("pay: cart=%s user=%s", cart, user)
                    +    charge(cart)
                    .    return cart
                    """
                },
                [
                    Twin("It is a sentence", "pay: cart=%s user=%s", "Paying for %s as %s"),
                    Twin("It is a warning", "logger.info", "logger.warning"),
                ],
            ),
            Example(
                {
                    "shop.rs": """
                    .fn pay(cart: &Cart) {
                    !    // Keep a copy for debugging
                    !    save(cart, "/tmp/cart");
                    +    charge(cart);
                    .}
                    """
                },
                [Twin("It has another purpose", "for debugging", "for the accounts")],
            ),
        ],
        Reason.DEBUG,
        rank=0.45,
    ),
]
