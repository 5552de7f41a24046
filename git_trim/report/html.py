"""A result as one page that loads nothing and runs no script.

The decisions come first, each with its own lines. The steps and the whole change follow, folded.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from git_trim.diffs import Hunk, Line
from git_trim.report import sections
from git_trim.report.excerpts import BranchLines, ExcerptLine
from git_trim.report.sections import Entry, by_kind, by_path, command_for_all, command_with
from git_trim.report.wording import count, effort, headline, location, shorten, visible
from git_trim.result import Note, PieceResult, Reason, Result, StepResult, Verdict

MAX_DIFF_LINES = 50_000  # Past this a browser labours; further files list only their pieces.
_LINES_OF_AN_ENTRY = 200
_OPEN_LINES = 9
#: What became of a piece, which is also its colour's class in the style sheet.
_MEANINGS = {
    "removed": "comes out of the change",
    "suggested": "stays unless you take it",
    "untested": "no test is known to need it",
    "needed": "the tests need it, or run it",
    "unknown": "no test result covers it",
    "protected": "left alone",
}
_OUTCOMES = {True: ("passed", "tests pass"), False: ("failed", "tests fail"), None: ("", "")}

Neighbours = tuple[PieceResult, ...]


def render_html(result: Result) -> str:
    found = sections.sections_of(result)
    branch = BranchLines(result.original_patch)
    title = _text(headline(result))
    untested = _cards(found.untested, branch, is_open=False)
    style = files(__package__).joinpath("html.css").read_text(encoding="utf-8")
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>git trim: {title}</title>
<style>
{style}</style>
<header>
<p class="facts"><b>git trim</b>{_facts(result)}</p>
<h1>{title}</h1>
{_notes(found.leading_notes)}
{_figures(result)}
</header>
<main>
{_removed(result, found.removed, branch)}
{_section(sections.REFUSED_TITLE, "untested", _cards(found.refused, branch))}
{_suggested(result, found.suggested, branch)}
{_section(sections.UNTESTED_TITLE, "untested staying", untested)}
{_notes(found.other_notes)}
{_section("Steps", "", _timeline(result))}
{_section("The whole change", "", "".join(_files(result, branch)))}
</main>
</html>
"""
    # As ASCII, the page survives whatever encoding the shell gives standard output.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _facts(result: Result) -> str:
    facts = [_code(f"{result.base[:8]}..{result.head[:8]}"), effort(result)]
    facts += [_code(shorten(test, 200)) for test in result.tests]
    return "".join(f"<span>{fact}</span>" for fact in facts)


def _notes(notes: Sequence[Note]) -> str:
    return "".join(f'<p class="note">{_sentence(note.text)}</p>\n' for note in notes)


def _figures(result: Result) -> str:
    lines = _lines_by_fate(result.pieces)
    legend = ""
    for fate, meaning in _MEANINGS.items():
        if lines[fate]:
            legend += (
                f'<li class="{fate}"><b>{lines[fate]:,}</b> {fate}<small>{meaning}</small></li>'
            )
    return f'{_bar(lines, lines.total())}<ul class="legend">{legend}</ul>'


def _section(title: str, fate: str, body: str, command: str = "") -> str:
    if not body:
        return ""
    heading = f'<div class="title"><h2>{title}</h2>{command}</div>'
    return f'<section class="{fate}">{heading}{body}</section>'


def _removed(result: Result, entries: Sequence[Entry], branch: BranchLines) -> str:
    if result.applied_to:
        command = _command(f"Applied to {_text(result.applied_to)}.", result.next_command)
    elif result.next_command:
        command = _command("To take it:", result.next_command)
    else:
        command = ""
    return _section(sections.removed_title(result), "removed", _cards(entries, branch), command)


def _suggested(result: Result, entries: Sequence[Entry], branch: BranchLines) -> str:
    body = ""
    for of_one_kind in by_kind(entries).values():
        for entry in of_one_kind:
            body += _card(entry, branch, True, command_with(result, "--drop", entry.drop))
    command = _command("To take them all:", command_for_all(result, entries))
    return _section(sections.SUGGESTED_TITLE, "suggested", body, command)


def _cards(entries: Sequence[Entry], branch: BranchLines, is_open: bool = True) -> str:
    return "".join(_card(entry, branch, is_open) for entry in entries)


def _card(entry: Entry, branch: BranchLines, is_open: bool, command: str = "") -> str:
    place = _code(entry.location)
    if entry.within:
        place += f" in {_code(entry.within)}"
    return (
        f'<details class="card"{" open" if is_open else ""}><summary>'
        f'<b class="badge">{_text(entry.kind)}</b><span>{place}</span>'
        f'<small>{entry.size}</small></summary><div class="entry">'
        f"<div>{_excerpt(entry, branch)}</div><aside><p>{_sentence(entry.explanation)}</p>"
        f"{_command('', command) if command else ''}</aside></div></details>\n"
    )


def _excerpt(entry: Entry, branch: BranchLines) -> str:
    excerpt = branch.excerpt(entry.all_pieces, context=1)
    if not excerpt:  # A new name, mode or binary content has no lines.
        return "".join(f'<p class="whole">{_text(piece.summary)}</p>' for piece in entry.pieces)
    lines = []
    previous = excerpt[0]._replace(path=entry.all_pieces[0].path)
    for line in excerpt[:_LINES_OF_AN_ENTRY]:
        divider = ""
        if line.path != previous.path:
            divider = f'<p class="hunk">{_text(line.path)}</p>'
        elif line.number > previous.number + 1:
            divider = "<hr>"
        lines.append(divider + _excerpt_line(line))
        previous = line
    if len(excerpt) <= _OPEN_LINES + 1:
        return "".join(lines)
    if len(excerpt) > _LINES_OF_AN_ENTRY:
        lines.append('<p class="hunk">The rest is under "The whole change".</p>')
    more = count(len(excerpt) - _OPEN_LINES, "more line")
    return (
        f'{"".join(lines[:_OPEN_LINES])}<details class="more"><summary>{more}</summary>'
        f"{''.join(lines[_OPEN_LINES:])}</details>"
    )


def _excerpt_line(line: ExcerptLine) -> str:
    kind = {"-": "goes", "+": "returns", " ": "stays"}[line.sign]
    number = "" if line.sign == "+" else line.number
    return f'<p class="line {kind}"><i>{number}</i><b>{line.sign}</b>{_source(line.text)}</p>'


def _timeline(result: Result) -> str:
    pieces: defaultdict[int | None, list[PieceResult]] = defaultdict(list)
    for piece in result.pieces:
        pieces[piece.step].append(piece)
    lines = {step: _lines_by_fate(own) for step, own in pieces.items()}
    most = max((written.total() for written in lines.values()), default=0)
    steps: dict[int | None, StepResult] = dict(enumerate(result.steps, 1))
    if None in lines:
        steps[None] = StepResult("Written by no recorded step", None, None)
    items = ""
    for number, step in steps.items():
        outcome, outcome_words = _OUTCOMES[step.passed]
        left = count(lines[number].total(), "line") if number in lines else "nothing"
        facts = (_text((step.commit or "")[:8]), outcome_words, f"{left} in the diff")
        items += (
            f'<li id="step-{number or 0}" class="{outcome}"><span class="dot">{number or "?"}'
            f"</span><div><p>{_text(shorten(step.title, 200))}</p>"
            f"<small>{' · '.join(filter(None, facts))}</small></div>"
            f"{_bar(lines.get(number, {}), most)}</li>\n"
        )
    return f'<ol class="timeline card" tabindex="0">{items}</ol>'


def _files(result: Result, branch: BranchLines) -> Iterator[str]:
    room = MAX_DIFF_LINES
    for path, pieces in by_path(result.pieces).items():
        hunks = [hunk for file in branch.files(path) for hunk in file.hunks]
        size = sum(len(hunk.lines) for hunk in hunks)
        body = ""
        if size <= room:
            room -= size
        else:
            hunks = []
            body = f'<p class="hunk">{count(size, "line")} of diff: too many for this page.</p>'
        body += "".join(_file_diff(hunks, sections.join_neighbours(pieces)))
        lines = _lines_by_fate(pieces)
        yield (
            f'<details class="card"><summary><span>{_code(path)}</span>'
            f"<small>{count(lines.total(), 'line')}</small>{_bar(lines, lines.total())}</summary>"
            f"\n{body}</details>\n"
        )


def _file_diff(hunks: Sequence[Hunk], groups: Sequence[Neighbours]) -> Iterator[str]:
    """One file's lines, in blocks by the pieces that own them, with the evidence beside each."""
    owners: dict[tuple[str, int], int] = {}
    for index, group in enumerate(groups):
        for piece in group:
            owners.update({("+", line): index for line in piece.added})
            owners.update({("-", line): index for line in piece.deleted})

    def owner(line: Line) -> int | None:
        return owners.get((line.sign, line.new if line.sign == "+" else line.old))

    unseen = dict(enumerate(groups))
    for hunk in hunks:
        yield f'<p class="hunk">{_text(shorten(hunk.header, 200))}</p>\n'
        for owned_by, lines in groupby(hunk.lines, owner):
            shown = "".join(map(_diff_line, lines))
            if owned_by is None:
                yield f'<div class="block"><div>{shown}</div><aside></aside></div>\n'
            else:
                yield _block(groups[owned_by], shown, explain=owned_by in unseen)
                unseen.pop(owned_by, None)
    for group in unseen.values():
        shown = f'<p class="whole">{_text(location(group))}: {_text(group[0].summary)}</p>'
        yield _block(group, shown, explain=True)


def _block(group: Neighbours, shown: str, explain: bool) -> str:
    piece = group[0]
    # Words as well as colour, for readers who cannot tell the colours apart.
    label = _fate(piece)
    if piece.removed or piece.suggested:
        label += f": {_text(piece.rule or piece.reason)}"
    aside = f'<b class="badge">{label}</b>'
    if explain:
        aside += f" {_sentence(sections.joined_evidence(group))} {_step_links(group)}"
    return f'<div class="block {_fate(piece)}"><div>{shown}</div><aside>{aside}</aside></div>\n'


def _diff_line(line: Line) -> str:
    old = line.old if line.sign in " -" else ""
    new = line.new if line.sign in " +" else ""
    kind = "line deleted" if line.sign == "-" else "line"
    return f'<p class="{kind}"><i>{old}</i><i>{new}</i><b>{line.sign}</b>{_source(line.text)}</p>'


def _step_links(pieces: Iterable[PieceResult]) -> str:
    steps = sorted({piece.step for piece in pieces if piece.step})
    links = [f'<a href="#step-{step:d}">step&nbsp;{step:d}</a>' for step in steps[:4]]
    if len(steps) > len(links):
        links.append("…")
    return " ".join(links)


def _fate(piece: PieceResult) -> str:
    if piece.removed:
        return "removed"
    if piece.suggested:
        return "suggested"
    if piece.verdict in (Verdict.NEEDED, Verdict.PROTECTED):
        return piece.verdict
    if piece.reason in (Reason.BLIND, Reason.NOT_TRIED):
        return "unknown"
    return "untested"


def _lines_by_fate(pieces: Iterable[PieceResult]) -> Counter[str]:
    lines: Counter[str] = Counter()
    for piece in pieces:
        lines[_fate(piece)] += piece.lines
    return lines


def _bar(lines: Mapping[str, int], full: int) -> str:
    parts = ""
    for fate in _MEANINGS:
        if lines.get(fate):
            width = f"{lines[fate] / full:.2%}"
            parts += f'<i class="{fate}" style="width:{width}" title="{lines[fate]:,} {fate}"></i>'
    return f'<div class="bar">{parts}</div>'


def _command(lead: str, command: str | None) -> str:
    return f'<p class="command">{lead} {_code(command) if command else ""}</p>'


def _source(line: str) -> str:
    text = shorten(line.removesuffix("\r"), 2000)
    return f"<span>{_text(text)}</span>"


def _sentence(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", _text(text))


def _code(text: str) -> str:
    return f"<code>{_text(text)}</code>"


def _text(text: str) -> str:
    return escape(visible(text))
