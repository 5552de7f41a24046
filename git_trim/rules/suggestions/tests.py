"""New tests that cannot notice anything that the others miss."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from git_trim.languages.base import WORD, Role, words
from git_trim.languages.outline import Statement
from git_trim.result import Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, added_code, body_of, header_of

_CONSTANT = re.compile(r"\b[A-Z]\w*\.[A-Z]\w*\b(?![(.])")
_TOOLS = words("assert expect Mock MagicMock sinon jest vi")
_WAYS_OUT = words("self this await require import document window")


def find_repeated_tests(facts: Facts) -> Iterator[Hit]:
    """A test whose steps are the first steps of another, beside it."""
    for file in added_code(facts):
        new = file.new_tests
        if not new:
            continue
        by_place: dict[object, list[tuple[list[str], Statement]]] = defaultdict(list)
        for test in file.statements("test-case"):
            by_place[test.parent, _set_up(test, file)].append((_steps(test, file), test))
        for tests in by_place.values():
            # Sorted so, a test comes right before one that starts with its steps.
            tests.sort(key=lambda pair: (pair[0], pair[1] not in new, -pair[1].lines.start))
            for (steps, test), (more_steps, other) in pairwise(tests):
                if test in new and steps and more_steps[: len(steps)] == steps:
                    why = f"The test at line {other.lines.start + 1} does all that this one does."
                    yield Hit(file.pieces_of(test), why)


def _set_up(test: Statement, file: AddedCode) -> str:
    """Its decorators and parameters, which may give the same steps other values."""
    header = file.outline.source(header_of(test))
    return header.replace(_title(test, file), "")


def _title(test: Statement, file: AddedCode) -> str:
    """Its function's name, or the text that its call starts with."""
    for line in header_of(test):
        if line in file.outline.scopes.defined:
            return file.outline.scopes.defined[line]
    arguments = test.node.find(regex="^[\"'`]")
    return arguments.text() if arguments else ""


def _steps(test: Statement, file: AddedCode) -> list[str]:
    lines = list(filter(file.outline.is_code, body_of(test)))
    while lines and not file.words(lines[-1:]):  # Closing brackets.
        lines.pop()
    return [file.outline.text[line].rstrip() for line in lines]


def find_hollow_tests(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        for test in file.new_statements("test-case"):
            code = {line for line in body_of(test) if file.words([line])}
            checks = file.lines_matching("existence-check")
            if code & checks and code <= checks | file.lines_matching("list-of-names"):
                yield Hit(file.pieces_of(test), "It checks only that names exist.")
            elif _checks_only_constants(test, file):
                yield Hit(file.pieces_of(test), "It reads constants, and runs none of the program.")


def _checks_only_constants(test: Statement, file: AddedCode) -> bool:
    """Whether it takes nothing else from outside itself, but for the tools of testing."""
    outline = file.outline
    if outline.language.shares_names or outline.language.shares_names_in_a_folder:
        return False  # It may use what its file does not import.
    body = body_of(test)
    text, constants = _CONSTANT.subn("", outline.source(filter(outline.is_code, body)))
    names = set(WORD.findall(text)) - _TOOLS
    if not constants or names & _WAYS_OUT:
        return False
    for name in names:
        for binding in outline.names.by_name.get(name, ()):
            if binding.line not in body or binding.role is Role.IMPORT:
                function = outline.scopes.functions[binding.line]
                is_defined = binding.role is Role.DEFINITION
                if is_defined or function is None or body.start in function:
                    return False
    return True


RULES = [
    Rule(
        "repeated-test",
        Strength.SUGGESTED,
        "A new test whose steps are the first steps of a test beside it.",
        find_repeated_tests,
        [
            Example(
                {
                    "test_shop.py": """
                    .def test_total():
                    .    assert total([1]) == 1
                    .    assert total([]) == 0
                    !def test_total_works():
                    !    assert total([1]) == 1
                    """
                },
                [
                    Twin(
                        "It tries other values",
                        "!    assert total([",
                        "!    assert total([0, ",
                    ),
                    Twin("It is set up differently", "works()", "works(euros)"),
                ],
            )
        ],
        rank=0.5,
    ),
    Rule(
        "hollow-test",
        Strength.SUGGESTED,
        "A new test that checks only that names exist, or reads only constants.",
        find_hollow_tests,
        [
            Example(
                {
                    "test_shop.py": """
                    .import shop
                    !def test_has_total():
                    !    assert hasattr(shop, "total")
                    """
                },
                [Twin("It runs the code", 'hasattr(shop, "total")', "shop.total([]) == 0")],
            )
        ],
        rank=0.4,
    ),
]
