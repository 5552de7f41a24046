"""Comments that are left-over work: marks, notes to self, and code that was switched off.

Tools read comments, and people write them for good reasons, so only a comment that is nothing
but a mark is sure.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_trim.change.model import CutFile, Piece
from git_trim.languages.nodes import line_range
from git_trim.languages.outline import Outline
from git_trim.result import Reason, Strength
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin

_TEMPORARY = r"debug(ging)?( (only|print|output|code))?|temp(orary)?( debug\w*)?|tmp|wip"
_REMOVAL = (
    r"(remove|delete)( (me|this|these|it))?( (line|lines|print|block))?"
    r"( (later|before (merg|commit)\w*|(after|when) (debug\w*|done)))?|do(n't| not) (commit|merge)"
)
# Alone, "Do not commit" may be about a transaction, and "Debug" may be a heading.
_ONLY_A_MARK = re.compile(
    rf"((?i:({_TEMPORARY}|todo|fixme|xxx)\W+({_REMOVAL})|(remove|delete) ?me|temp\w* debug\w*)|"
    r"DEBUG|TEMP|TEMPORARY|TMP|WIP|DO NOT (COMMIT|MERGE))\W*"
)
# "Temporary: why?" is a mark, and "Temporary password: shown once" is not.
_OPENS_WITH_A_MARK = re.compile(
    rf"(?i)({_TEMPORARY})( (prints?|output|log\w*|code|check|hack|info))?( ?(:|- |,|\()|$)"
)
# Such as `noqa`, `eslint-disable-line`, `//export name` and `go:linkname`.
_FOR_A_TOOL = re.compile(
    r"(?i)noqa|lint|pragma|unused|\w-(disable|ignore|expect)|(disable|ignore)[=\[]|: ?ignore|"
    r"^\W*\w+:\w|^\s*//\w"
)
# What is to stay until something happens is meant to be merged.
_HAS_A_TERM = re.compile(r"(?i)\b(until|till|once|for now|pending|workaround)\b|#\d|://")
_WILL_GO = re.compile(r"(?i)\b(temp|temporary|tmp|remove|delete|do not)\b")
_NOTE_TO_SELF = re.compile(
    r"(?i)\b(tried|let me|hmm+|not sure|revisit|note to self|investigat\w+|double.check|ruled out|"
    r"not the (problem|cause|culprit|bug)|once (the|this) tests? pass\w*)\b|"
    r"^(todo|fixme|xxx)\b.*\?$"
)
_SIGN_OF_CODE = re.compile(r"[\w\])]\(.*\)|[\w\]] [-+*/|:]?= \S|^return\b.*[^\w\s.]|;$")
_LONGEST_NOTE = 2


def _words_of(comment: str) -> str:
    """Without comment marks and decoration."""
    return comment.strip().strip("#/*-=!> \t")


def is_marked_as_temporary(comment: str) -> bool:
    words = _words_of(comment)
    if _HAS_A_TERM.search(words):
        return False
    return bool(_ONLY_A_MARK.fullmatch(words) or _OPENS_WITH_A_MARK.match(words))


def says_it_will_go(comment: str) -> bool:
    """More than "Debug:", which above a log call may only name its level."""
    return is_marked_as_temporary(comment) and bool(_WILL_GO.search(comment))


def trailing_comment(piece: Piece) -> str:
    """The comment at the end of the piece's last line of code, if there is one."""
    outline = piece.file.new
    assert outline
    text = outline.text[piece.added_code[-1]]
    for mark in outline.language.comment_marks:
        code, _, comment = text.rpartition(mark)
        if code.strip() and not any(quote in comment for quote in '"`'):
            return comment
    return ""


def comment_above(piece: Piece) -> str:
    """The new comment that stands right above the piece, if there is one."""
    file = piece.file
    assert file.new
    end = start = piece.added_code[0]
    while start - 1 in file.new.comments and start - 1 in file.adders:
        start -= 1
    return file.new.source(range(start, end))


def is_explained_to_a_tool(piece: Piece) -> bool:
    """Whoever silences a linter about a line means to keep it."""
    comments = (*comment_above(piece).splitlines(), trailing_comment(piece))
    return any(_FOR_A_TOOL.search(one) and not is_marked_as_temporary(one) for one in comments)


def _new_comments(facts: Facts) -> Iterator[tuple[Piece, Outline, range]]:
    """The comments that are new from end to end, and that no sure rule has taken."""
    for file in facts.files:
        outline = file.new
        for piece in file.pieces:
            if not outline or piece.deleted or piece in facts.sure or not piece.is_prose:
                continue
            lines = [line for line in piece.added if line in outline.comments]
            if lines and lines[0] - 1 not in outline.comments:
                if lines[-1] + 1 not in outline.comments:
                    yield piece, outline, range(lines[0], lines[-1] + 1)


def find_marked(facts: Facts) -> Iterator[Hit]:
    for comment, outline, lines in _new_comments(facts):
        text = outline.source(lines)
        if not is_marked_as_temporary(text):
            continue
        code = _new_code_below(comment.file, lines.stop)
        if code:
            # Taking the mark alone would hide that the code is temporary.
            doubt = "But code that does something goes with it."
            yield Hit([comment, *code], "Code that is marked as temporary.", doubt)
        elif not _ONLY_A_MARK.fullmatch(_words_of(text)) or _is_above_a_change(comment, lines):
            yield Hit([comment], "A comment that is marked as temporary.", "But it may explain.")
        else:
            yield Hit([comment], "A comment that is marked as temporary.", is_inert=True)


def _new_code_below(file: CutFile, line: int) -> list[Piece]:
    """The new statements from the line to the end of its paragraph."""
    assert file.new
    pieces = []
    while line in file.adders and file.adders[line].inserted:
        statement = file.new.statement_starting(line)
        if statement is None:
            break
        pieces += file.pieces_within(statement)
        line = statement.lines.stop
    return pieces


def _is_above_a_change(comment: Piece, lines: range) -> bool:
    file = comment.file
    return lines.stop in file.adders or not {lines.start, lines.stop}.isdisjoint(
        file.anchors.values()
    )


def find_notes(facts: Facts) -> Iterator[Hit]:
    for comment, outline, lines in _new_comments(facts):
        if len(lines) <= _LONGEST_NOTE and _NOTE_TO_SELF.search(_words_of(outline.source(lines))):
            yield Hit([comment], "A note that its author wrote while searching.")


def find_disabled_code(facts: Facts) -> Iterator[Hit]:
    for comment, outline, lines in _new_comments(facts):
        if _is_code(outline, lines):
            yield Hit([comment], "Code in a comment.")
    for file in facts.files:
        for node in facts.matches(file, "disabled-code") if file.adders else ():
            if facts.new_statement(file, node):
                yield Hit(facts.pieces_at(file, line_range(node)), "Code that is switched off.")


def _is_code(outline: Outline, lines: range) -> bool:
    marks = outline.language.comment_marks
    texts = []
    for line in lines:
        text = outline.text[line].strip()
        mark = next((mark for mark in marks if text.startswith(f"{mark} ")), None)
        if mark is None:
            return False
        texts.append(text.removeprefix(f"{mark} ").removesuffix("*/").rstrip())
    if not _SIGN_OF_CODE.search(texts[0]) or re.match(r"\w+:|\w+ \w+ \w+ \w", texts[0]):
        return False
    return outline.language.syntax_errors("\n".join([*texts, ""]).encode()) == 0


TEMPORARY = Rule(
    "temporary",
    Strength.SURE,
    "A comment that only says that it is temporary. Code under such a mark is suggested.",
    find_marked,
    [
        Example(
            {
                "cart.py": """
                .def total(items):
                !    # DEBUG: remove before merging
                .    return sum(items)
                """
            },
            kept_if=[
                Twin(
                    "It says more", "DEBUG: remove before merging", "TEMP: until the v2 API is out"
                ),
                Twin("It marks new code", ".    return", "+    items = items[:3]\n.    return"),
                Twin("It marks an edit", ".    return", "-    return 0\n+    return"),
                Twin(
                    "It is part of a longer comment", ".def total(items):", ".def f():\n.    # So:"
                ),
            ],
        )
    ],
    rank=0.7,
    yields_to_the_author=True,
    may_take=(Reason.DOCS,),
)

NOTE_TO_SELF = Rule(
    "note-to-self",
    Strength.SUGGESTED,
    "A short comment about the search for a bug.",
    find_notes,
    [
        Example(
            {
                "cart.py": """
                .def total(items):
                !    # Hmm, not the cause either
                .    return sum(items)
                """
            },
            kept_if=[Twin("It is about the code", "Hmm, not the cause either", "In cents.")],
        )
    ],
    rank=0.6,
)

DISABLED_CODE = Rule(
    "disabled-code",
    Strength.SUGGESTED,
    "Code in a comment, or under `#if 0`.",
    find_disabled_code,
    [
        Example(
            {
                "cart.py": """
                .def total(items):
                !    # old = sum(items) * 0.9
                .    return sum(items)
                """
            },
            kept_if=[
                Twin(
                    "It is an example in a longer comment", "!    # old", "+    # Not:\n+    # old"
                ),
                Twin("It is prose", "old = sum(items) * 0.9", "sum(items) is in cents"),
            ],
        )
    ],
    rank=0.5,
)
