"""New tests that cannot notice anything that the others miss."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from git_trim.languages.outline import Statement
from git_trim.result import Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, added_code, body_of, header_of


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
        "A new test that checks only that names exist.",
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
