"""Each rule finds the marked lines of its examples, and nothing in their twins."""

import runpy
from pathlib import Path

import pytest

from git_trim.rules.catalog import built_in_rules
from rule_examples import edited, found_by, wanted_lines

RULES = built_in_rules()
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.id}-{number}")
    for rule in RULES
    for number, example in enumerate(rule.examples, 1)
]
TWINS = [
    pytest.param(rule, edited(example, twin), id=f"{rule.id}: {twin.why}")
    for rule in RULES
    for example in rule.examples
    for twin in example.kept_if
]


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_the_marked_lines_are_found(repo, rule, example):
    assert wanted_lines(example.files)
    assert found_by(rule, repo, example) == wanted_lines(example.files)


@pytest.mark.parametrize(("rule", "twin"), TWINS)
def test_the_twin_is_left_alone(repo, rule, twin):
    assert found_by(rule, repo, twin) == []


# These need several commits or a failing test, and have tests of their own.
NEED_A_HISTORY = ("abandoned", "bypassed", "debugging-commit")


@pytest.mark.parametrize(
    "rule", [r for r in RULES if r.id not in NEED_A_HISTORY], ids=lambda rule: rule.id
)
def test_a_rule_has_an_example_to_remove_and_one_to_keep(rule):
    assert rule.examples[0].kept_if


def test_the_manual_lists_the_rules_as_they_are():
    generator = runpy.run_path(Path(__file__).parents[2] / "docs/generate_rules.py")
    page = generator["PAGE"].read_text(encoding="utf-8")
    assert page == generator["page"](), "Run python docs/generate_rules.py"
