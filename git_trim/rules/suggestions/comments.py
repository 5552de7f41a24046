"""Comments that tell a reader nothing, or far too much."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from git_trim.change.model import Piece
from git_trim.result import Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, Comment, added_code

_LONG = 4  # Lines.
_PART_OF_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Grammar, and the verbs that the shape of a statement says already.
_EMPTY_WORDS = (
    "the and for with that this from into all any are its our new each then now first add assert "
    "build call check create define extract get initialize iterate loop make return run set "
    "setup store update verify"
)
_HISTORY = re.compile(
    r"^(?i:(added|changed|fixed|moved|removed|renamed|replaced|updated)\b(:| (to|from|the|this)\b))"
    r"|\b(NEW|FIX(ED)?|CHANGED|UPDATED|REMOVED)( \w+)?:"
    r"|(?i:\bwe (now|no longer|used to|previously)\b|\b(was|were) previously\b|\bno longer needed\b"
    r"|\b(the|our) (old|previous|original) (way|approach|implementation|code|logic)\b"
    r"|\bas (requested|discussed|suggested)\b|\b(per|addresses) (the )?(review|feedback)\b"
    r"|\bin this (PR|pull request|commit)\b|\((unchanged|same as before|existing (code|logic))\))"
)
_TO_DO = re.compile(r"^(TODO|FIXME)\b(?!\(|.*#\d)")  # With no owner and no issue.
# These are for a tool, or the law, or lead to the reason.
_MUST_STAY = re.compile(r"(?i)copyright|licen[sc]e|\bsafety:|https?://|@\w|>>>|```|noqa|lint\b")


def find_narration(facts: Facts) -> Iterator[Hit]:
    """A function's comments make one hit, as nobody wants to decide on each."""
    for file in added_code(facts):
        by_function: dict[range, list[Piece]] = defaultdict(list)
        for comment in _comments(file):
            function = _function_around(comment, file)
            if function and len(comment.lines) == 1 and _narrates(comment, file):
                by_function[function] += file.pieces_at(comment.lines)
        for pieces in by_function.values():
            yield Hit(pieces, "The code says the same as the comment above it.")


def _narrates(comment: Comment, file: AddedCode) -> bool:
    if comment.subject is None:
        return False
    said = _stems(comment.text) - _stems(_EMPTY_WORDS)
    return bool(said) and said <= _stems(file.outline.source(comment.subject.lines[:3]))


def _stems(text: str) -> set[str]:
    words = _PART_OF_A_NAME.findall(text)
    return {word.lower().removesuffix("s") for word in words if len(word) > 2}


def find_history(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        for comment in _comments(file):
            words = _HISTORY.search(comment.text)
            if words and len(comment.lines) <= _LONG and not comment.is_docstring:
                why = f'"{words[0]}" tells of the edit, which belongs in the commit message.'
                yield Hit(file.pieces_at(comment.lines), why)


def find_to_dos(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        for comment in _comments(file):
            if _TO_DO.search(comment.text) and not comment.is_docstring:
                yield Hit(file.pieces_at(comment.lines), "It leaves work that no issue tracks.")


def find_long_comments(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        for comment in _comments(file):
            length = sum(1 for line in comment.lines if not file.outline.is_blank(line))
            if length < _LONG:
                continue
            pieces = file.pieces_at(comment.lines)
            if _function_around(comment, file) and not file.is_test(comment.lines.start):
                yield Hit(pieces, f"A comment of {length} lines, in the middle of a function.")
            elif _outgrows_its_code(comment, length, file):
                yield Hit(pieces, f"{length} lines of prose on less code than that.", rank=0.1)


def _outgrows_its_code(comment: Comment, length: int, file: AddedCode) -> bool:
    """Documentation of a public name may be as long as it likes."""
    subject = comment.subject
    if subject is None or length <= sum(map(file.outline.is_code, subject.lines)):
        return False
    definition = file.definition_at(subject)
    return file.is_test(comment.lines.start) or bool(definition and definition.is_private)


def _comments(file: AddedCode) -> list[Comment]:
    return [comment for comment in file.comments if not _MUST_STAY.search(comment.text)]


def _function_around(comment: Comment, file: AddedCode) -> range | None:
    if comment.is_docstring:
        return None
    return file.outline.scopes.functions[comment.lines.start]


RULES = [
    Rule(
        "edit-history",
        Strength.SUGGESTED,
        "A new comment that tells of the edit, and not of the code.",
        find_history,
        [
            Example(
                {
                    "shop.py": """
                    !# Changed to 30 as requested
                    +connect(timeout=30)
                    """
                },
                [Twin("It gives a reason", "Changed to 30 as requested", "The bank is slow")],
            )
        ],
        rank=0.5,
    ),
    Rule(
        "to-do",
        Strength.SUGGESTED,
        "A new TODO or FIXME that names no owner and no issue.",
        find_to_dos,
        [
            Example(
                {
                    "shop.py": """
                    !# TODO: handle refunds
                    +charge(cart)
                    """
                },
                [Twin("An issue tracks it", "refunds", "refunds, in #12")],
            )
        ],
        rank=0.3,
    ),
    Rule(
        "narration",
        Strength.SUGGESTED,
        "A new comment whose words are all in the statement below it.",
        find_narration,
        [
            Example(
                {
                    "shop.js": """
                    .function pay(cart) {
                    !  // Send the receipt
                    +  sendReceipt(cart);
                    .}
                    """
                },
                [Twin("It says more", "the receipt", "the receipt before the cart is emptied")],
            )
        ],
        rank=0.25,
    ),
    Rule(
        "long-comment",
        Strength.SUGGESTED,
        "A long new comment in a function, or one that is longer than its test or private helper.",
        find_long_comments,
        [
            Example(
                {
                    "shop.py": """
                    .def pay(cart):
                    !    # There are several ways to take payment here.
                    !    # One could charge for each item, or once for all.
                    !    # Having weighed both, the second seems better,
                    !    # so that is what the next line does.
                    +    charge(cart)
                    .    return cart
                    """
                },
                [Twin("It cites a source", "Having weighed both", "By https://example.com/7")],
            )
        ],
        rank=0.2,
    ),
]
