import io
import re

import pytest

from git_trim.report import render
from git_trim.result import Note
from reports.made_results import bare_result, finding, large_result, mixed_result, piece


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(result, stream=None):
    stream = stream or io.StringIO()
    render(result, "text", stream)
    return re.sub("\x1b\\[\\d+m", "", stream.getvalue())


def test_it_shows_the_lines_that_go_and_not_those_that_stay(repo):
    text = shown(mixed_result(repo))
    assert re.search(r'- +print\("DEBUG"', text)
    assert "sum(self.prices)" not in text
    assert "the rest" not in text


def test_a_large_result_fits_a_screen_in_a_pipe_and_says_how_to_see_the_rest():
    text = shown(large_result())
    assert 35 < text.count("\n") <= 48
    assert "To see the rest, add --format markdown" in text
    assert "Take all: git trim --drop suggested" in text
    assert f"and {600 - text.count('  dead  ')} more" in text


@pytest.mark.parametrize(("columns", "lines"), [(80, 24), (100, 40), (200, 70)])
def test_it_fits_the_terminal(monkeypatch, columns, lines):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("LINES", str(lines))
    rows = shown(large_result(), Terminal()).splitlines()
    assert len(rows) < lines
    assert max(map(len, rows)) <= columns


def test_a_command_in_a_note_is_never_broken(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    note = Note("published", "These commits were pushed, so run `git push --force-with-lease`.")
    assert "`git push --force-with-lease`" in shown(bare_result(notes=(note,)), Terminal())


def test_a_commit_that_no_repository_has_is_not_named():
    assert "cccccccc" in shown(bare_result())
    assert "cccccccc" not in shown(bare_result(notes=(Note("not-kept", "Read-only."),)))


def test_other_peoples_text_cannot_act_on_the_terminal():
    text = "a\x1b[2J\nb\udce9"
    result = bare_result(
        pieces=[
            piece("f", [1], evidence=text),
            piece(text, id=text, within=text, verdict="needed"),
        ],
        findings=(finding(text, rule=text, why=text),),
        notes=(Note(text, text),),
        original_patch=b"diff --git a/f b/f\n@@ -0,0 +1 @@\n+\x1b[2J\xe9\n",
    )
    report = shown(result)
    assert "\x1b" not in report
    assert "\nb" not in report
    assert report.encode()
