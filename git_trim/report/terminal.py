"""The report for a terminal or a pipe. It fits one screen, and says how to see the rest."""

from __future__ import annotations

import math
import os
import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TextIO

from git_trim import diffs
from git_trim.report import sections
from git_trim.report.excerpts import BranchLines, ExcerptLine
from git_trim.report.sections import Entry, by_kind, command_for_all, command_with
from git_trim.report.wording import count, effort, first_few, headline, shorten, visible
from git_trim.result import Note, PieceResult, Result, Verdict

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
_STYLE_BY_SIGN = {"+": GREEN, "-": RED, "@": CYAN}
_COLOUR = re.compile("\x1b\\[\\d+m")
_CODE_SPAN = re.compile("`[^`]+`")
_PIPE_SCREEN = os.terminal_size((100, 48))
_LONGEST_EXPLANATION = 400
_INDENT = " " * 6
_SHORTEST_REMARK = 24
_MOST_UNTESTED = 10
_NOTES_OF_A_KIND = 3
_LINES_WORTH_COUNTING = 10


class Painter:
    """Colours text if the stream shows colour, and knows the size of its screen."""

    def __init__(self, stream: TextIO) -> None:
        self.is_terminal = stream.isatty()
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colours = (self.is_terminal or bool(os.environ.get("FORCE_COLOR"))) and not is_plain
        screen = shutil.get_terminal_size() if self.is_terminal else _PIPE_SCREEN
        self.width = min(max(screen.columns, 40), 120)
        self.height = screen.lines - 2  # The command and the next prompt take a line each.

    def __call__(self, text: str, style: str) -> str:
        if self._colours and style and text:
            return f"\x1b[{style}m{text}\x1b[0m"
        return text


class _Detail(NamedTuple):
    entries: int  # At most, in each section.
    diff_lines: int  # At most, under each removal.
    is_terse: bool = False  # Whether a removal's reason is cut to fit beside its place.


def print_report(result: Result, stream: TextIO) -> None:
    paint = Painter(stream)
    report = _Report(result, paint)
    for detail in _details(paint.height):
        lines = report.lines(detail)
        if sum(_rows_taken(line, paint.width) for line in lines) <= paint.height:
            break
    stream.write("".join(f"{line}\n" for line in lines))


def _details(height: int) -> Iterator[_Detail]:
    """From the fullest to the barest. Long diffs give way first, then entries."""
    for diff_lines in (height, 12, 8, 5, 3):
        yield _Detail(height, diff_lines)
    for entries in range(height // 2, 0, -1):
        yield _Detail(entries, 3)
        yield _Detail(entries, 1)
        yield _Detail(entries, 1, is_terse=True)


def _rows_taken(line: str, width: int) -> int:
    return max(math.ceil(_length(line) / width), 1)


def _length(line: str) -> int:
    return len(_COLOUR.sub("", line))


def _explanation(entry: Entry) -> str:
    return shorten(visible(entry.explanation), _LONGEST_EXPLANATION)


class _Report:
    def __init__(self, result: Result, paint: Painter) -> None:
        self._result = result
        self._paint = paint
        self._sections = sections.sections_of(result)
        self._branch = BranchLines(result.original_patch if result.removed else b"")
        self._excerpts: dict[tuple[PieceResult, ...], list[ExcerptLine]] = {}
        self._is_shortened = False

    def lines(self, detail: _Detail) -> list[str]:
        self._is_shortened = detail.is_terse
        blocks = [
            self._notes(self._sections.leading_notes),
            self._heading(),
            self._removed(detail),
            self._refused(detail),
            self._suggested(detail),
            self._untested(detail),
            self._notes(self._sections.other_notes),
            self._ending(),
        ]
        lines: list[str] = []
        for block in filter(None, blocks):
            lines += [*block, ""]
        return lines[:-1]

    def _heading(self) -> list[str]:
        result = self._result
        sizes = f"{result.lines_before:,} -> {count(result.lines_after, 'line')}"
        facts = f"{result.base[:8]}..{result.head[:8]}: {sizes}; {effort(result)}"
        return [*self._wrapped(headline(result), "", BOLD), self._paint(facts, DIM)]

    def _removed(self, detail: _Detail) -> list[str]:
        entries = self._sections.removed
        lines = []
        for entry in entries[: detail.entries]:
            if detail.is_terse:
                lines.append(self._on_one_line(self._title(entry, BOLD), entry.explanation))
            else:
                lines += self._entry(entry, BOLD)
            lines += self._diff(entry, detail.diff_lines)
        return self._section(sections.removed_title(self._result), lines, entries[detail.entries :])

    def _refused(self, detail: _Detail) -> list[str]:
        entries = self._sections.refused
        lines = []
        for entry in entries[: detail.entries]:
            lines += self._entry(entry, YELLOW)
        return self._section(sections.REFUSED_TITLE, lines, entries[detail.entries :])

    def _suggested(self, detail: _Detail) -> list[str]:
        entries = self._sections.suggested
        if not entries:
            return []
        lines = []
        for of_one_kind in by_kind(entries[: detail.entries]).values():
            for entry in of_one_kind:
                lines += self._suggestion(entry)
        lines = self._section(sections.SUGGESTED_TITLE, lines, entries[detail.entries :])
        first = command_with(self._result, "--drop", entries[0].drop)
        if len(entries) == 1:
            return [*lines, self._command("  Take it", first)]
        everything = command_for_all(self._result, entries)
        return [*lines, self._command("  Take one", first), self._command("  Take all", everything)]

    def _untested(self, detail: _Detail) -> list[str]:
        entries = self._sections.untested
        # Being untested is no sign of slop, so the other sections get the room first.
        most = min(math.ceil(detail.entries / 2), _MOST_UNTESTED)
        lines = []
        for entry in entries[:most]:
            if entry.kind == Verdict.UNTESTED:
                lines.append(self._on_one_line(f"  {self._place(entry)}", entry.pieces[0].summary))
            else:
                lines.append(self._on_one_line(self._title(entry, YELLOW), entry.why))
        return self._section(sections.UNTESTED_TITLE, lines, entries[most:])

    def _section(self, title: str, lines: list[str], left_out: Sequence[Entry]) -> list[str]:
        if not lines:
            return []
        if left_out:
            self._is_shortened = True
            size = count(sum(entry.lines for entry in left_out), "line")
            rest = f"  and {len(left_out):,} more ({size})"
            kinds = [f"{len(of)} {visible(kind)}" for kind, of in by_kind(left_out).items()]
            if any(entry.kind != Verdict.UNTESTED for entry in left_out):
                rest += f": {first_few(kinds)}"
            lines = [*lines, self._paint(rest, DIM)]
        return [self._paint(title, BOLD), *lines]

    def _entry(self, entry: Entry, style: str) -> list[str]:
        """One line if all fits on it. Otherwise the explanation goes below."""
        title, explanation = self._title(entry, style), _explanation(entry)
        if _length(f"{title}  {explanation}") <= self._paint.width:
            return [f"{title}  {self._paint(explanation, DIM)}".rstrip()]
        return [title, *self._wrapped(explanation, _INDENT, DIM)]

    def _on_one_line(self, title: str, remark: str) -> str:
        room = self._paint.width - _length(title) - 2
        if room < _SHORTEST_REMARK or not remark:
            return title
        return f"{title}  {self._paint(shorten(visible(remark), room), DIM)}"

    def _suggestion(self, entry: Entry) -> list[str]:
        flag = visible(entry.drop_flag)
        first, *rest = self._wrapped(f"{flag}  {_explanation(entry)}", _INDENT, "")
        return [self._title(entry, CYAN), first.replace(flag, self._paint(flag, CYAN), 1), *rest]

    def _title(self, entry: Entry, style: str) -> str:
        return f"  {self._paint(visible(entry.kind), style)}  {self._place(entry)}"

    def _place(self, entry: Entry) -> str:
        place = entry.location
        if entry.within:
            place += f" in {entry.within}"
        if entry.lines >= _LINES_WORTH_COUNTING:
            place += self._paint(f" ({entry.size})", DIM)
        return place

    def _diff(self, entry: Entry, most: int) -> list[str]:
        whole = self._filled_lines(entry.all_pieces)
        shown = whole
        if len(whole) > most:  # What was named tells more than what goes along with it.
            shown = (self._filled_lines(entry.pieces) or whole)[:most]
        code = textwrap.dedent("\n".join(line.text.expandtabs(4) for line in shown))
        lines = []
        for line, text in zip(shown, code.split("\n"), strict=False):
            row = shorten(f"    {line.sign} {visible(text.rstrip())}", self._paint.width - 16)
            lines.append(self._paint(row, _STYLE_BY_SIGN[line.sign]))
        if len(whole) > len(shown):
            self._is_shortened = True
            lines[-1] += self._paint(f"  … {len(whole) - len(shown):,} more", DIM)
        return lines

    def _filled_lines(self, pieces: tuple[PieceResult, ...]) -> list[ExcerptLine]:
        """Remembered, because the report is laid out again until it fits."""
        if pieces not in self._excerpts:
            self._excerpts[pieces] = [x for x in self._branch.excerpt(pieces) if x.text.strip()]
        return self._excerpts[pieces]

    def _notes(self, notes: Sequence[Note]) -> list[str]:
        seen: Counter[str] = Counter()
        lines = []
        for note in notes:
            seen[note.kind] += 1
            if seen[note.kind] <= _NOTES_OF_A_KIND:
                lines += self._wrapped(f"! {visible(note.text)}", "", YELLOW)
        for kind, number in seen.items():
            if number > _NOTES_OF_A_KIND:
                self._is_shortened = True
                more = f"! And {number - _NOTES_OF_A_KIND:,} more of the kind {visible(kind)}."
                lines.append(self._paint(more, YELLOW))
        return lines

    def _ending(self) -> list[str]:
        result = self._result
        lines = []
        if self._is_shortened and result.applied_to:  # The same call would see another branch.
            removal = f"git diff {result.head[:8]} {result.commit[:8]}"
            lines.append(self._command("To see all that went", removal))
            if self._sections.suggested or self._sections.untested:
                again = command_with(result, "--format", "markdown")
                lines.append(self._command("To see the rest", again))
        elif self._is_shortened:
            lines.append(f"To see the rest, add {self._paint('--format markdown', BOLD)}.")
        if result.applied_to:
            lines.append(f"Written to {visible(result.applied_to)} ({result.commit[:8]}).")
        elif any(note.kind == "not-kept" for note in result.notes):
            lines.append("Nothing was changed.")  # No repository has the commit.
        elif result.removed:
            lines.append(f"Nothing was changed. The result is commit {result.commit[:8]}.")
        if result.next_command:
            label = "To undo" if "trim undo" in result.next_command else "Next"
            lines.append(self._command(label, result.next_command))
        return lines

    def _command(self, label: str, command: str) -> str:
        return f"{label}: {self._paint(visible(command), BOLD)}"

    def _wrapped(self, text: str, indent: str, style: str) -> list[str]:
        """In a pipe a sentence stays on one line, where a search can find it."""
        if not self._paint.is_terminal:
            return [self._paint(indent + text, style)] if text else []
        # A command that is broken over lines cannot be copied. No visible text has a NUL.
        joined = _CODE_SPAN.sub(lambda span: span[0].replace(" ", "\0"), text)
        lines = textwrap.wrap(
            joined,
            self._paint.width,
            initial_indent=indent,
            subsequent_indent=indent or "  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [self._paint(line.replace("\0", " "), style) for line in lines]


def diff_lines(patch: bytes, paint: Painter) -> Iterator[str]:
    """A patch in colour, without the lines that only git can read."""
    for file in diffs.read_diff(patch):
        for line in diffs.diff_lines(file.header.partition("\nGIT binary patch")[0]):
            if not line.startswith("index "):
                yield paint(visible(line), DIM)
        for hunk in file.hunks:
            for line in (hunk.header, *(one.sign + one.text for one in hunk.lines)):
                yield paint(visible(line.removesuffix("\r")), _STYLE_BY_SIGN.get(line[0], ""))
