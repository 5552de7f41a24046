import random

import pytest
from markdown_it import MarkdownIt

from git_trim.forge.suggestions import make_review
from reports.made_results import (
    CART,
    committed_result,
    finding,
    mixed_result,
    sloppy_result,
    without_lines,
)


def make_suggestions(result):
    review = make_review(result)
    return review.suggestions, review.summary


def accept_all(text, suggestions):
    lines = text.splitlines(keepends=True)
    for suggestion in reversed(suggestions):
        [block] = [token for token in MarkdownIt().parse(suggestion.body) if token.type == "fence"]
        assert block.info == "suggestion"
        assert block.content != "\n"
        lines[suggestion.first - 1 : suggestion.last] = [block.content]
    return "".join(lines)


def test_a_removal_carries_its_reason_and_deleted_files_are_named(repo):
    [suggestion], summary = make_suggestions(sloppy_result(repo))
    assert (suggestion.path, suggestion.first, suggestion.last) == ("calc.py", 2, 2)
    assert suggestion.body == "**debug**: It prints `a` for debugging.\n\n```suggestion\n```"
    assert "also delete `repro.py`" in summary


@pytest.mark.parametrize(
    ("base", "tip", "trimmed"),
    [
        ("a\nb\nc\n", "a\nc\nfix\n", "a\nb\nc\nfix\n"),
        ("a\nb\n", "b\nfix\n", "a\nb\nfix\n"),
        ("a\n\nb\n", "a\nslop\nb\nfix\n", "a\n\nb\nfix\n"),
        ("```\nb\n", "slop\nb\nfix\n", "```\nb\nfix\n"),
        ("a\r\nb\r\n", "a\r\nslop\r\nb\r\nfix\r\n", "a\r\nb\r\nfix\r\n"),
        ("a\nb", "fix\na\nslop\nb", "fix\na\nb"),
    ],
)
def test_accepting_them_all_gives_the_proposal(repo, base, tip, trimmed):
    suggestions, _ = make_suggestions(
        committed_result(repo, {"f": base}, {"f": tip}, {"f": trimmed})
    )
    assert accept_all(tip, suggestions) == trimmed


def test_so_it_does_for_random_edits(repo):
    chance = random.Random(7)
    base, tip, trimmed = {}, {}, {}
    for name in map(str, range(8)):
        edits = []
        for number in range(20):
            line = f"{name} line {number}\n"
            changed = chance.choice(["", f"new {line}", f"{line}added {line}"])
            edits.append((line, changed if number and chance.random() < 0.3 else line))
        base[name], tip[name] = ("".join(side) for side in zip(*edits, strict=True))
        trimmed[name] = "".join(map(chance.choice, edits))
    suggestions, _ = make_suggestions(committed_result(repo, base, tip, trimmed))
    assert len(suggestions) > 10
    for name in tip:
        assert accept_all(tip[name], [s for s in suggestions if s.path == name]) == trimmed[name]


@pytest.mark.parametrize(
    ("base", "tip", "trimmed"),
    [
        ("a\r\n", "slop\r\n", "a\r\n"),
        ("a", "a\nslop\n", "a"),
        ("a\n", None, "a\n"),
        ("a\n", "", "a\n"),
        (b"\0a", b"\0b", b"\0a"),
        ("a\nb\nc\n", "b\n", "a\nb\nc\n"),
        ("".join(f"{n}\n" for n in range(60)), "".join(f"{n}\nslop\n" for n in range(60)), None),
    ],
)
def test_if_one_cannot_be_exact_there_are_none(repo, base, tip, trimmed):
    result = committed_result(
        repo, {"e": "x\n", "f": base}, {"e": "x\ny\n", "f": tip}, {"e": "x\n", "f": trimmed or base}
    )
    review = make_review(result)
    assert review.obstacle
    assert not review.suggestions


@pytest.mark.parametrize("lines", [(5,), (5, 8), (1, 10)])
def test_one_click_takes_a_whole_suggested_finding(repo, lines):
    trimmed = without_lines(CART, *lines)
    patch = committed_result(repo, {}, {"cart.py": CART}, {"cart.py": trimmed}).removal_patch
    review = make_review(mixed_result(repo, findings=(finding("id5", patch=patch),)))
    [own] = [one for one in review.suggestions if one.body.startswith("**Suggested**")]
    assert "It restates the code." in own.body
    assert accept_all(CART, [own]) == trimmed
    assert "by itself" in review.summary


@pytest.mark.parametrize("trimmed", [{"cart.py": None}, {"cart.py": "", "other.py": ""}, {}])
def test_what_no_click_can_take_names_its_flag(repo, trimmed):
    tip = {"cart.py": CART, "other.py": "x\n"}
    patch = committed_result(repo, {}, tip, trimmed).removal_patch
    own = make_review(mixed_result(repo, findings=(finding("id5", patch=patch),))).suggestions[-1]
    assert (own.first, own.last) == (5, 5)
    assert "`--drop id5`" in own.body
    assert "```" not in own.body
