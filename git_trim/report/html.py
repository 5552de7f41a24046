"""A result as one page that loads nothing and runs no script."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from git_trim.report import wording
from git_trim.report.patch import Line, PatchHunk, read_patch
from git_trim.report.wording import Row, count, shorten, visible
from git_trim.result import PieceResult, Result, Verdict

MAX_DIFF_LINES = 50_000  # Past this a browser labours; further files list only their pieces.
_SHORT_DIFF_LINES = 400  # Up to this, files with nothing to review start open too.
_MEANINGS = {
    Verdict.NEEDED: "the tests need it",
    Verdict.SLOP: "unneeded, for a known reason",
    Verdict.UNTESTED: "no test is known to need it",
    Verdict.PROTECTED: "never removed",
}
_OUTCOMES = {True: ("passed", "tests pass"), False: ("failed", "tests fail"), None: ("", "")}


def render_html(result: Result) -> str:
    rows = wording.rows(result.pieces)
    headline = _text(wording.headline(result))
    style = files(__package__).joinpath("html.css").read_text(encoding="utf-8")
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>git trim: {headline}</title>
<style>
{style}</style>
<header>
<p class="facts"><b>git trim</b>{_facts(result)}</p>
<h1>{headline}</h1>
{"".join(f'<p class="note">{_sentence(note.text)}</p>' for note in result.notes)}
{_figures(result)}
{_next_command(result)}
</header>
<main>
<div class="overview">{_timeline(result)}{_findings(rows)}</div>
<section><h2>The original diff</h2>
{"".join(_files(result, rows))}
</section>
</main>
</html>
"""
    # As ASCII, the page survives whatever encoding the shell gives standard output.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _facts(result: Result) -> str:
    facts = [
        f"<code>{_text(result.base[:8])}..{_text(result.head[:8])}</code>",
        wording.effort(result),
        *(f"<code>{_text(shorten(test, 200))}</code>" for test in result.tests),
    ]
    return "".join(f"<span>{fact}</span>" for fact in facts)


def _figures(result: Result) -> str:
    lines = wording.lines_by_verdict(result)
    legend = "".join(
        f'<li class="{verdict}"><b>{number:,}</b> {verdict}<small>{_MEANINGS[verdict]}</small></li>'
        for verdict, number in lines.items()
    )
    return f'{_bar(lines, sum(lines.values()))}<ul class="legend">{legend}</ul>'


def _bar(lines: Mapping[Verdict, int], full: int) -> str:
    parts = "".join(
        f'<i class="{verdict}" style="width:{lines[verdict] / full:.2%}" '
        f'title="{lines[verdict]:,} {verdict}"></i>'
        for verdict in Verdict
        if lines.get(verdict)
    )
    return f'<div class="bar">{parts}</div>'


def _next_command(result: Result) -> str:
    lead = f"Applied to {_text(result.applied_to)}." if result.applied_to else "To take it:"
    command = f"<code>{_text(result.next_command)}</code>" if result.next_command else ""
    return f'<p class="next">{lead} {command}</p>' if result.applied_to or command else ""


def _timeline(result: Result) -> str:
    lines: defaultdict[int | None, Counter[Verdict]] = defaultdict(Counter)
    for piece in result.pieces:
        lines[piece.step][piece.verdict] += piece.lines
    most = max((written.total() for written in lines.values()), default=0)

    def item(number: int | None, title: str, commit: str | None, passed: bool | None) -> str:
        outcome, outcome_words = _OUTCOMES[passed]
        left = count(lines[number].total(), "line") if number in lines else "nothing"
        facts = (_text((commit or "")[:8]), outcome_words, f"{left} in the diff")
        return (
            f'<li id="step-{number or 0}" class="{outcome}"><span class="dot">{number or "?"}'
            f"</span><div><p>{_text(shorten(title, 200))}</p>"
            f"<small>{' · '.join(filter(None, facts))}</small></div>"
            f"{_bar(lines.get(number, {}), most)}</li>\n"
        )

    items = [item(n, s.title, s.commit, s.passed) for n, s in enumerate(result.steps, 1)]
    if None in lines:
        items.append(item(None, "Written by no recorded step", None, None))
    return (
        f'<section><h2>Steps</h2><ol class="timeline" tabindex="0">{"".join(items)}</ol></section>'
    )


def _findings(rows: list[Row]) -> str:
    findings = [(number, row) for number, row in enumerate(rows) if _is_finding(row)]
    findings.sort(key=lambda finding: not finding[1].first.removed)
    items = "".join(
        f'<li class="{row.first.verdict}"><a href="#row-{number}">{_badge(row.first)}'
        f"<code>{_text(row.location)}</code><span>{_text(shorten(row.first.summary, 120))}</span>"
        f"<small>{row.size}</small></a></li>\n"
        for number, row in findings
    )
    items = items or '<li class="empty">Nothing is slop, and nothing is untested.</li>'
    return f'<section><h2>To review</h2><ul class="findings">{items}</ul></section>'


def _files(result: Result, rows: list[Row]) -> Iterator[str]:
    hunks: defaultdict[str, list[PatchHunk]] = defaultdict(list)
    for file in read_patch(result.original_patch):
        hunks[file.path] += file.hunks
    rows_by_path: defaultdict[str, dict[int, Row]] = defaultdict(dict)
    for number, row in enumerate(rows):
        rows_by_path[row.first.path][number] = row
    room = MAX_DIFF_LINES
    for path, own_rows in rows_by_path.items():
        size = sum(len(hunk.lines) for hunk in hunks[path])
        if size <= room:
            room -= size
            body = "".join(_diff(hunks[path], own_rows))
        else:
            body = f'<p class="hunk">{count(size, "line")} of diff: too many for this page.</p>'
            body += "".join(_diff([], own_rows))
        lines: Counter[Verdict] = Counter()
        for row in own_rows.values():
            lines[row.first.verdict] += row.lines
        is_open = result.lines_before <= _SHORT_DIFF_LINES or any(
            map(_is_finding, own_rows.values())
        )
        yield (
            f'<details class="file"{" open" * is_open}><summary><code>{_text(path)}</code>'
            f"<small>{count(lines.total(), 'line')}</small>{_bar(lines, lines.total())}</summary>"
            f"\n{body}</details>\n"
        )


def _diff(hunks: Sequence[PatchHunk], rows: Mapping[int, Row]) -> Iterator[str]:
    """One file's lines, in blocks by the row that owns them, with the evidence beside each."""
    owners = {
        (sign, line): number
        for number, row in rows.items()
        for piece in row.pieces
        for sign, lines in (("+", piece.added), ("-", piece.deleted))
        for line in lines
    }

    def owner(line: Line) -> int | None:
        return owners.get((line.sign, line.new if line.sign == "+" else line.old))

    unseen = dict(rows)
    for hunk in hunks:
        yield f'<p class="hunk">{_text(shorten(hunk.header, 200))}</p>\n'
        explained = set()
        for number, lines in groupby(hunk.lines, owner):
            shown = "".join(map(_line, lines))
            if number is None:
                yield f'<div class="block"><div>{shown}</div><aside></aside></div>\n'
            else:
                anchor = number if unseen.pop(number, None) else None
                yield _block(rows[number], shown, anchor, explain=number not in explained)
                explained.add(number)
    for number, row in unseen.items():  # A new name, mode or binary content has no lines.
        shown = f'<p class="whole">{_text(row.location)}: {_text(row.first.summary)}</p>'
        yield _block(row, shown, number, explain=True)


def _block(row: Row, shown: str, anchor: int | None, explain: bool) -> str:
    piece = row.first
    evidence = f" {_sentence(piece.evidence)} {_step_links(row.pieces)}" if explain else ""
    identity = "" if anchor is None else f' id="row-{anchor}"'
    return (
        f'<div class="block {piece.verdict}"{identity}>'
        f"<div>{shown}</div><aside>{_badge(piece)}{evidence}</aside></div>\n"
    )


def _line(line: Line) -> str:
    old = line.old if line.sign in " -" else ""
    new = line.new if line.sign in " +" else ""
    text = _text(shorten(line.text.removesuffix("\r"), 2000))
    kind = ' class="deleted"' if line.sign == "-" else ""
    return f"<p{kind}><i>{old}</i><i>{new}</i><b>{_text(line.sign)}</b><span>{text}</span></p>"


def _badge(piece: PieceResult) -> str:
    """Words as well as colour, for readers who cannot tell the colours apart."""
    label: str = piece.verdict
    if piece.verdict is Verdict.SLOP:
        label = f"slop: {piece.reason}"
    if piece.removed != (piece.verdict is Verdict.SLOP):
        label += ", removed" if piece.removed else ", kept"
    return f'<b class="badge">{label}</b>'


def _step_links(pieces: Iterable[PieceResult]) -> str:
    steps = sorted({piece.step for piece in pieces if piece.step})
    links = " ".join(f'<a href="#step-{step:d}">step&nbsp;{step:d}</a>' for step in steps[:4])
    return f"{links} …" if steps[4:] else links


def _is_finding(row: Row) -> bool:
    return row.first.verdict in (Verdict.SLOP, Verdict.UNTESTED) or row.first.removed


def _sentence(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", _text(text))


def _text(text: str) -> str:
    return escape(visible(text))
