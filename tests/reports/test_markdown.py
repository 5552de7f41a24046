import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from git_trim.report.markdown import render_markdown
from git_trim.result import Note
from reports.made_results import (
    bare_result,
    committed_result,
    finding,
    large_result,
    piece,
    sloppy_result,
)

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRAGMENTS = [
    *("@team", "#12", "!3", "GH-4", "www.example.com", "http://example.com", "[a](b)", "![a](b)"),
    *("`", "```", "`" * 300, "~~~", "|", "\\", "\\|", "*a*", "_", "$", "&#64;a", "<img src=a>"),
    *("</details>", "<!--", "\n", "\r", "\n/merge\n", "\n>>>\n", "\udce9", "\x1b", " ", "word"),
]


def fences(text):
    return [token.content for token in PARSER.parse(text) if token.type == "fence"]


def everywhere(text):
    patch = f" {text}\n+{text}\n".encode(errors="surrogateescape")
    return bare_result(
        pieces=[
            piece(path=f"a{text}", evidence=f"So {text}", summary=f"a{text}"),
            piece(id=f"a{text}", within=f"a{text}", verdict="needed"),
        ],
        findings=(finding(f"a{text}", rule=f"a{text}", why=f"So {text}"),),
        command=f"a{text}",
        notes=(Note("blind", f"So {text}"),),
        tests=(f"a{text}",),
        original_patch=patch,
        removal_patch=patch,
    )


def test_the_report_gives_reasons_and_the_diff_of_what_goes(repo):
    result = sloppy_result(repo, next_command="git trim main --apply")
    text = render_markdown(result)
    assert text.startswith("### git trim: Can remove 2 of 4 changed lines (50%).")
    assert "| 1 | It prints `a` for debugging. |" in text
    assert "`repro.py:1`" in text
    assert fences(text) == [result.removal_patch.decode(), "git trim main --apply\n"]


def test_the_patch_as_displayed_makes_the_proposal(repo):
    tip = {"a.md": "```\n\tkept\n````\nslop", "blob": b"\0\1", "empty": ""}
    trimmed = {"a.md": "```\n\tkept\n````\n", "blob": None, "empty": None}
    result = committed_result(repo, {"a.md": "```\n"}, tip, trimmed)
    repo.git("apply", "--index", stdin=fences(render_markdown(result))[0])
    assert repo.git("write-tree") == repo.git("rev-parse", f"{result.commit}^{{tree}}")


@pytest.mark.parametrize("line", [b"crlf\r\n", b"caf\xe9\n"])
def test_a_patch_that_a_page_would_alter_is_not_offered(repo, line):
    result = committed_result(repo, {"f": line}, {"f": line * 3}, {"f": line * 2})
    text = render_markdown(result)
    assert "git apply" not in text
    assert len(fences(text)) == 1


def test_a_command_that_would_need_escapes_is_not_offered():
    assert "To take it" not in render_markdown(bare_result(next_command="git trim --test 'a\nb'"))


def test_a_clean_result_has_nothing_to_take():
    text = render_markdown(bare_result(pieces=[piece(verdict="untested", reason="tests-pass")]))
    assert "No slop found" in text
    assert "Lacks a test" in text
    assert "To take it" not in text


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join))
@example(" ".join(FRAGMENTS))
@example("a\\|@team")
def test_other_peoples_text_stays_text(text):
    report = render_markdown(everywhere(text))
    report.encode()
    assert not re.search(r"^(/|>>>)|[\r\x1b]|`{30}", report, re.MULTILINE)
    tokens = PARSER.parse(report)
    assert sum(token.type == "td_open" for token in tokens) == 9
    assert tokens[-2].content.startswith("`aaaaaaaa..bbbbbbbb`")  # No fence was left open.
    for token in tokens:
        if token.type == "html_block":
            assert re.fullmatch(r"(<details><summary>[\w ]+</summary>|</details>)\n", token.content)
        for child in token.children or ():
            assert child.type in ("text", "code_inline", "strong_open", "strong_close") or (
                child.content == "<br>"
            )
            if child.type == "text":
                assert not re.search(r"[@#!$<`]|GH-4|www\.|://", child.content)


@pytest.mark.parametrize("limit", [20_000, 65_000])
def test_two_thousand_pieces_fit_the_limit_and_say_what_is_missing(limit):
    text = render_markdown(large_result(), limit)
    assert limit * 0.8 < len(text.encode()) <= limit
    listed = text.count("| dead |")
    assert f"No room here for {600 - listed} more" in text
    assert "git apply" not in text
    assert re.sub(r"(?s)<details>.*?</details>", "", text).count("\n") < 90


def test_without_a_limit_every_removal_is_listed():
    assert render_markdown(large_result()).count("| dead |") == 600


def test_no_field_can_outgrow_the_limit():
    long = "\x1b🙂 " * 50_000
    result = bare_result(
        pieces=[piece(long + str(n), evidence=long, summary=long) for n in range(9)],
        notes=(Note("blind", long),) * 50,
        tests=(long,) * 50,
        next_command="x" * 70_000,
        findings=tuple(finding(long, rule=long, why=long) for _ in range(9)),
        command="x" * 70_000,
        removal_patch=f"+{long}\n".encode() * 50,
    )
    assert len(render_markdown(result, 65_000).encode()) <= 65_000
