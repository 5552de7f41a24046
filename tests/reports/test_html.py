from html.parser import HTMLParser

from git_trim.report import html
from git_trim.report.html import render_html
from git_trim.result import Note, StepResult
from reports.made_results import (
    bare_result,
    committed_result,
    finding,
    large_result,
    piece,
    sloppy_result,
)


class Page(HTMLParser):
    """The tags with their attributes, and the text of each block of the diff by its class."""

    def __init__(self, result):
        super().__init__()
        self.tags, self.blocks, self.text = [], [], ""
        self.feed(render_html(result))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if dict(attributes).get("class", "").startswith("block"):
            self.blocks.append([dict(attributes)["class"], ""])

    def handle_data(self, data):
        self.text += data
        if self.blocks:
            self.blocks[-1][1] += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]

    def block_with(self, text):
        [block] = [block for block in self.blocks if text in block[1]]
        return block


def test_each_line_has_its_verdict_and_evidence(repo):
    page = Page(sloppy_result(repo))
    kind, text = page.block_with("DEBUG add")
    assert kind == "block removed"
    assert "removed: debug It prints a for debugging." in text
    assert (
        page.block_with("return a - b")[0] == page.block_with("return a + b")[0] == "block needed"
    )
    assert page.block_with("import calc")[0] == "block removed"


def test_the_timeline_has_every_step_and_what_it_left():
    steps = (StepResult("Try", None, False), StepResult("Fix", "b" * 40, True))
    page = Page(bare_result(steps=steps, pieces=[piece(step=2), piece(added=[3], step=None)]))
    assert "Trytests fail · nothing in the diff" in page.text
    assert "Fixbbbbbbbb · tests pass · 1 line in the diff" in page.text
    assert "Written by no recorded step" in page.text


def test_a_piece_without_lines_is_shown(repo):
    binary = piece("shot.png", [], reason="scratch", summary="new binary file")
    result = committed_result(repo, {"a": ""}, {"shot.png": b"\0"}, {}, pieces=[binary])
    assert Page(result).block_with("new binary file")[0] == "block removed"


def test_other_peoples_text_stays_text():
    text = "\"'><script src=//example.com>`<img onerror=x>`</title>\udce9\x1b"
    result = bare_result(
        pieces=[
            piece("f", [1], evidence=text, summary=text),
            piece(text, summary=text, id=text, within=text, rule=text),
        ],
        findings=(finding(text, rule=text, why=text),),
        command=text,
        steps=(StepResult(text, text, None),),
        notes=(Note(text, text),),
        tests=(text,),
        applied_to=text,
        next_command=text,
        original_patch=f"diff --git a/f b/f\n@@ -0,0 +1 @@ {text}\n+{text}\n".encode(
            errors="surrogateescape"
        ),
    )
    page = Page(result)
    assert not {"script", "img", "link"} & {tag for tag, _ in page.tags}
    assert page.text.count("<script src=//example.com>") >= 10
    assert "</title>\\xe9\\x1b" in page.text
    assert render_html(result).isascii()


def test_with_two_thousand_pieces_every_link_leads_somewhere_on_the_page():
    page = Page(large_result())
    identities = page.values("id")
    assert len(page.blocks) == 2000
    assert len(set(identities)) == len(identities)
    assert set(page.values("href")) <= {f"#{identity}" for identity in identities}


def test_past_the_page_limit_files_still_list_their_pieces(monkeypatch):
    monkeypatch.setattr(html, "MAX_DIFF_LINES", 15)
    page = Page(large_result(files=2))
    assert page.text.count("10 lines of diff: too many") == 1
    assert len(page.blocks) == 20
