"""Breakpoints, and output that was only for the author's eyes.

A print is as likely to be the feature as to be left over, and no test tells the two apart. So
it takes the author's own mark to be sure, or an agent's bare dump where nothing else prints.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from git_trim.change.model import CutFile, Piece
from git_trim.result import Reason, Strength
from git_trim.rules.comments import (
    comment_above,
    is_explained_to_a_tool,
    is_marked_as_temporary,
    says_it_will_go,
    trailing_comment,
)
from git_trim.rules.facts import Facts
from git_trim.rules.messages import count_purposes, is_debugging, states_a_purpose
from git_trim.rules.output import FileOutput, Output
from git_trim.rules.rule import Example, Hit, Rule, Twin

# A mark opens the text, and is not the subject of a sentence, as in "DEBUG mode is on".
# Nor is it an option such as `--debug`, or markup for another program to read.
_AS_A_SUBJECT = (
    r" ?=(?!=)|   | (?i:is|was|must|should|has|mode|flag|level|build|on|off|enabled|disabled|"
    r"log(s|ging)?|output|option|settings?)\b"
)
_MARK = re.compile(
    r"(?!\W*(--|::)[a-z]|\s*<!--)"
    rf"[^\w(]*((TE?MP )?(DEBUG|DBG)\b(?!{_AS_A_SUBJECT})|XXX\b(?!-)|HERE\b:?( |$)(?![A-Z]{2})|"
    r"(?i:(debug|dbg) ?[:\]]|remove ?me\b|(got|reached|made it|i am|in) here\b|"
    r"here[ #]*\d*[ !.]*$))"
)
_FAINT_MARK = re.compile(rf"(?i)(debug|dbg)\b(?!{_AS_A_SUBJECT})")
_SPEAKS_OF_OUTPUT = re.compile(
    r"(?i)\b(print|output|show|display|report|warn|log(s|g\w+)?\b|tell|announc|emit|trac(e|ing)|"
    r"diagnos|verbos|progress|dump|echo|breakpoint|debugger|pdb)"
)
_ANNOUNCES_OUTPUT = re.compile(r"(?i)debug|breakpoint|diagnos|\btrac(e|ing)\b|verbos|std(err|out)")
_LABEL = re.compile(r"[:=>] *$|^\W*(?i:enter|leav|call|in |at |inside|reached|got |before|after)")
_INSPECTS = re.compile(
    r"\b(repr|type|locals|vars|inspect|trace|print_stack)\(|typeof |!r}|__LINE__"
)
_COMPLAINT = re.compile(
    r"(?i)error|warn|usage|deprecat|fail|invalid|cannot|can't|could not|unable|please|not found|"
    r"unknown|unsupported|missing|ignor|skipp|fatal|must "
)


def find_debug_output(facts: Facts) -> Iterator[Hit]:
    for file in _files_with_new_code(facts):
        source = FileOutput(facts, file)
        hits = []
        for output in source.new:
            why = _sign_of_debugging(facts, source, output)
            if not why:
                continue
            hit = Hit(output.pieces, why, is_inert=True, prints=output.prints)
            if source.is_behind_a_switch(output):
                hits.append(replace(hit, doubt="But users may switch it on.", rank=0.2))
            else:
                hits.append(replace(hit, doubt=_doubt(facts, source, output)))
        yield from _with_emptied_blocks(facts, file, hits)


def find_stray_prints(facts: Facts) -> Iterator[Hit]:
    for file in _files_with_new_code(facts):
        source = FileOutput(facts, file)
        hits = []
        for output in source.new:
            if output.pieces[0] not in facts.sure and _looks_stray(facts, source, output):
                why = "A print that looks like debugging, but has no mark."
                hits.append(Hit(output.pieces, why, prints=output.prints))
        yield from _with_emptied_blocks(facts, file, hits)


def _files_with_new_code(facts: Facts) -> list[CutFile]:
    return [file for file in facts.files if file.new and file.adders]


def _sign_of_debugging(facts: Facts, source: FileOutput, output: Output) -> str:
    piece = output.pieces[0]
    if output.kind == "breakpoint":
        return "A debugging aid."
    if _has_a_mark(output.texts[:1]):
        return "Output that is marked as debugging."
    comments = (trailing_comment(piece), comment_above(piece))
    is_a_mark = says_it_will_go if output.kind == "log" else is_marked_as_temporary
    if any(map(is_a_mark, comments)):
        return "Output that a comment marks as temporary."
    if output.kind != "print" or not source.is_silent or _has_a_complaint(output):
        return ""
    if source.is_in_code_for_output(output):
        return ""
    messages = facts.messages_of(piece)
    if messages and all(map(is_debugging, messages)):
        return "Output from a commit that was made for debugging."
    if facts.is_by_an_agent(piece) and _is_a_bare_dump(facts, source, output):
        return "An agent's dump of values, from code that otherwise prints nothing."
    return ""


def _has_a_mark(texts: Sequence[str]) -> bool:
    return any(map(_MARK.match, texts))


def _has_a_complaint(output: Output) -> bool:
    return any(map(_COMPLAINT.search, output.texts))


def _is_a_bare_dump(facts: Facts, source: FileOutput, output: Output) -> bool:
    for message in facts.messages_of(output.pieces[0]):
        if count_purposes(message) > 1 or _SPEAKS_OF_OUTPUT.search(message):
            return False
    if output.pieces[0].outer:
        return False  # A new condition may be what asks for it.
    function = source.function_of(output)
    if function is None or not source.is_old_and_returns(function):
        return False
    return source.only_dumps_values(output) and not source.is_in_a_handler(output)


def _doubt(facts: Facts, source: FileOutput, output: Output) -> str:
    if output.kind == "complaint":
        return "But it may be meant as a warning."
    if output.acts:
        return "But its arguments may have an effect."
    if is_explained_to_a_tool(output.pieces[0]):
        return "But a comment tells a linter to allow it."
    if source.is_in_a_logger(output) or source.is_all_that_its_function_does(output):
        return "But its function may be there to print."
    if _may_be_a_label(source, output):
        return "But the word may be the name of a setting or a command."
    if output.kind != "breakpoint" and (_has_a_mark(source.old_texts) or source.names_levels):
        return "But the file has such output by design."
    for message in filter(states_a_purpose, facts.messages_of(output.pieces[0])):
        subject = message.partition("\n")[0]
        if _SPEAKS_OF_OUTPUT.search(subject) or _ANNOUNCES_OUTPUT.search(message):
            return "But its commit's message speaks of such output."
    return ""


def _may_be_a_label(source: FileOutput, output: Output) -> bool:
    """As in a page of help, or in `print("Debug:", settings.debug)`."""
    if not _has_a_mark(output.texts[:1]):
        return False
    arguments = output.code.partition("(")[2]
    if re.search(r"(?i)\bdebug\b", arguments):
        return True
    return source.is_in_code_for_output(output) and bool(re.match(r"\s*[dD]ebug:", output.texts[0]))


def _looks_stray(facts: Facts, source: FileOutput, output: Output) -> bool:
    if output.kind not in ("print", "complaint") or output.acts or _has_a_complaint(output):
        return False
    if output.pieces[0] in facts.protected or source.is_behind_a_switch(output):
        return False
    if output.texts and _FAINT_MARK.match(output.texts[0]):
        return True
    if _INSPECTS.search(output.node.text()) and not _has_a_sentence(output):
        return True
    if source.is_in_code_for_output(output) or not source.is_in_quiet_code(output):
        return False
    if source.only_dumps_values(output):
        return output.kind == "print" or not source.is_in_a_handler(output)
    return output.kind == "print" and any(map(_LABEL.search, output.texts))


def _has_a_sentence(output: Output) -> bool:
    return len(" ".join(output.texts).split()) > 3


def _with_emptied_blocks(facts: Facts, file: CutFile, hits: list[Hit]) -> Iterator[Hit]:
    """A new block that holds nothing but such output becomes one hit with it."""
    hit_of = {piece: hit for hit in hits for piece in hit.pieces}
    headers = dict.fromkeys(header for hit in hits for header in hit.pieces[0].enclosing)
    for header in sorted(headers, key=lambda piece: -piece.position):  # Inner blocks first.
        block = header.inserted
        if block is None or not facts.is_a("harmless-block", file, block.node):
            continue
        inner = [p for p in file.pieces_within(block) if p is not header and not p.is_prose]
        if inner and all(piece in hit_of for piece in inner):
            merged = _merged(header, [hit_of[piece] for piece in inner], inner)
            hit_of.update(dict.fromkeys(merged.pieces, merged))
    for hit in {id(hit): hit for hit in hit_of.values()}.values():
        yield replace(hit, pieces=facts.with_comments(hit.pieces))


def _merged(header: Piece, hits: list[Hit], inner: list[Piece]) -> Hit:
    doubt = next((hit.doubt for hit in hits if hit.doubt), "")
    prints = tuple(dict.fromkeys(text for hit in hits for text in hit.prints))
    return replace(hits[0], pieces=[header, *inner], doubt=doubt, prints=prints)


DEBUG = Rule(
    "debug",
    Strength.SURE,
    "A breakpoint, or output that its author marked as temporary.",
    find_debug_output,
    [
        Example(
            {
                "cart.py": """
                .def total(items):
                !    print("DEBUG total:", items)
                -    return sum(items[1:])
                +    return sum(items)
                """
            },
            message="Count the first item",
            kept_if=[
                Twin("It has no mark", "DEBUG total", "Your total"),
                Twin("The word is part of a sentence", "DEBUG total:", "DEBUG mode is on"),
                Twin("An argument has an effect", '", items)', '", items.pop())'),
                Twin("The function has a switch", "total(items):", "total(items, verbose):"),
                Twin("The function is for output", "def total", "def log_total"),
                Twin("It writes to a file", '", items)', '", file=items)'),
                Twin("It is a warning", "print(", "logger.warning("),
                Twin("The message describes it", "first item", "first item, and show the sum"),
                Twin("It is in a test", "cart.py", "tests/cart.py"),
            ],
        )
    ],
    Reason.DEBUG,
    rank=0.7,
    yields_to_the_author=True,
)

STRAY_PRINT = Rule(
    "stray-print",
    Strength.SUGGESTED,
    "A print that inspects a value, or dumps one where nothing else prints.",
    find_stray_prints,
    [
        Example(
            {
                "cart.py": """
                .def total(items):
                !    print("items:", items)
                .    return sum(items)
                """
            },
            kept_if=[
                Twin("The file is a program", "cart.py", "cli.py"),
                Twin("It reports a problem", '"items:"', '"cannot add:"'),
                Twin(
                    "The function printed before",
                    ".    return",
                    '.    print("Adding")\n.    return',
                ),
            ],
        )
    ],
    Reason.DEBUG,
    rank=0.6,
)
