"""A result as Markdown, for a pull request's comment or a job's summary.

A forge limits the size of a comment. So each part gets a share, and says what it leaves out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from git_trim.diffs import diff_lines
from git_trim.errors import TrimError
from git_trim.report import sections
from git_trim.report.excerpts import BranchLines
from git_trim.report.markdown_text import code, fence, folded, literal, prose, table_row
from git_trim.report.sections import Entry, by_kind, command_for_all, command_with
from git_trim.report.wording import count, effort, headline, shorten
from git_trim.result import Note, Result

DEFAULT_LIMIT = 1_000_000  # A GitLab note and a GitHub job summary each hold this much.
_OPEN_ROWS = 10
_OPEN_DIFF_LINES = 30
_LINES_OF_A_SUGGESTION = 12
_FIXED_WORDS = 2_000  # Bytes set aside for headings, fences and remarks about what was left out.


def render_markdown(result: Result, limit: int = DEFAULT_LIMIT) -> str:
    """A report of at most `limit` bytes."""
    found = sections.sections_of(result)
    share = (limit - _FIXED_WORDS) // 20
    opening = [
        f"### git trim: {headline(result)}",
        _notes(found.leading_notes, share),
        _section(sections.removed_title(result), found.removed, 4 * share),
    ]
    middle = [
        _section(sections.REFUSED_TITLE, found.refused, 2 * share),
        _suggestions(result, found.suggested, 6 * share),
    ]
    ending = [
        _section(sections.UNTESTED_TITLE, found.untested, 2 * share),
        _notes(found.other_notes, share),
        _footer(result, share),
    ]
    # The diffs get whatever the lists have left.
    room = limit - _FIXED_WORDS - _size(opening + middle + ending)
    opening.append(_removal(result, room))
    room -= _size(opening[-1:])
    middle.append(_suggested_lines(result, found.suggested, room))
    return "\n\n".join(filter(None, opening + middle + ending)) + "\n"


def render_failure(error: TrimError) -> str:
    """Without the tests' output: a CI service masks secrets in its logs, but not in comments."""
    reason = prose(shorten(f"{error.cause} {error.next_step}", 1000))
    return f"### git trim: No answer.\n\n> {reason}\n\nThe job's log has the details.\n"


def _notes(notes: Sequence[Note], room: int) -> str:
    shown = _fitting((f"> **Note:** {prose(shorten(note.text, 600))}" for note in notes), room)
    if len(shown) < len(notes):
        shown.append(f"> And {count(len(notes) - len(shown), 'more note')}.")
    return "\n\n".join(shown)


def _section(title: str, entries: Sequence[Entry], room: int) -> str:
    if not entries:
        return ""
    rows = _fitting((table_row(_cells(entry)) for entry in entries), room)
    columns = ("Kind", "Where", "Lines", "Why")
    return _table(title, columns, rows[:_OPEN_ROWS], rows[_OPEN_ROWS:], entries[len(rows) :])


def _suggestions(result: Result, entries: Sequence[Entry], room: int) -> str:
    if not entries:
        return ""
    commands = [
        _command("To take one, add its flag:", command_with(result, "--drop", entries[0].drop)),
        _command("To take them all:", command_for_all(result, entries)),
    ]
    commands = _fitting(commands[: len(entries)], room // 3)
    # The ranking decides which are shown, and which of those are open. Then the kinds sort them.
    fitting = len(_fitting(map(_suggestion_row, entries), room - _size(commands)))
    shown = entries[:fitting]
    table = _table(
        sections.SUGGESTED_TITLE,
        ("Kind", "Where", "Lines", "Why", "Take it with"),
        _rows_by_kind(shown[:_OPEN_ROWS]),
        _rows_by_kind(shown[_OPEN_ROWS:]),
        entries[fitting:],
    )
    return "\n\n".join(filter(None, [table, *commands]))


def _rows_by_kind(entries: Sequence[Entry]) -> list[str]:
    return [_suggestion_row(entry) for kind in by_kind(entries).values() for entry in kind]


def _suggestion_row(entry: Entry) -> str:
    return table_row([*_cells(entry), code(shorten(entry.drop_flag, 500))])


def _cells(entry: Entry) -> list[str]:
    where = code(shorten(entry.location, 200))
    if entry.within:
        where += f" in {code(shorten(entry.within, 100))}"
    if entry.pieces and entry.pieces[0].summary.strip():
        where += f"<br>{code(shorten(entry.pieces[0].summary, 60))}"
    kind = prose(shorten(entry.kind, 60))
    return [kind, where, f"{entry.lines:,}", prose(shorten(entry.explanation, 400))]


def _table(
    title: str,
    columns: Sequence[str],
    open_rows: list[str],
    folded_rows: list[str],
    left_out: Sequence[Entry],
) -> str:
    header = [table_row(columns), table_row("---" for _ in columns)]
    parts = [f"#### {title}", "\n".join(header + open_rows)]
    if folded_rows:
        parts.append(folded(f"{len(folded_rows):,} more", "\n".join(header + folded_rows)))
    if left_out:
        lines = count(sum(entry.lines for entry in left_out), "line")
        parts.append(f"No room here for {len(left_out):,} more ({lines}).")
    return "\n\n".join(parts)


def _removal(result: Result, room: int) -> str:
    """The diff of what goes, and the ways to take it."""
    if not result.removed:
        return ""
    if result.applied_to:
        ways = [f"Applied to {prose(shorten(result.applied_to, 200))}."]
        ways.append(_command("Next:", result.next_command))
    else:
        ways = [_command("To take it, run this on the branch:", result.next_command)]
        if ways[0] and "--commits cleanup" in (result.next_command or ""):
            ways.append(
                "That adds one commit, so it needs no forced push. With `--commits keep`, the "
                "lines leave the commits that held them; `--commits squash` leaves one commit."
            )
    ways = _fitting(ways, room // 3)

    lines = diff_lines(result.removal_patch)
    shown = _fitting(map(_diff_line, lines), room - _size(ways))
    diff = fence(shown, "diff") if shown else ""
    if len(shown) < len(lines):
        diff += f"\n\nNo room here for {count(len(lines) - len(shown), 'more line')} of the diff."
    if len(shown) > _OPEN_DIFF_LINES:
        diff = folded("The diff of what goes", diff)
    # The reader may have neither git trim nor the proposal's commit. A patch needs neither, but
    # one that was shortened or escaped would apply wrongly or not at all.
    if lines and shown == lines and not result.applied_to:
        ways.append(
            "Without git trim, save the diff as `trim.patch` and run "
            f"`git apply --index trim.patch` on {code(result.head[:8])}."
        )
    return "\n\n".join(filter(None, [diff, *ways]))


def _suggested_lines(result: Result, entries: Sequence[Entry], room: int) -> str:
    if not entries:
        return ""
    branch = BranchLines(result.original_patch)

    def parts() -> Iterator[str]:
        for entry in entries:
            excerpt = branch.excerpt(entry.all_pieces)
            lines = [f"@@ {entry.location}: {entry.drop_flag} @@"]
            lines += [line.sign + line.text for line in excerpt[:_LINES_OF_A_SUGGESTION]]
            if len(excerpt) > _LINES_OF_A_SUGGESTION:
                lines.append(f" … {len(excerpt) - _LINES_OF_A_SUGGESTION:,} more")
            yield "\n".join(map(_diff_line, lines))

    shown = _fitting(parts(), room)
    if not shown:
        return ""
    title = "What the suggestions would remove"
    if len(shown) < len(entries):
        title = f"What the first {len(shown)} would remove"
    return folded(title, fence(shown, "diff"))


def _command(lead: str, command: str | None) -> str:
    """Nothing, if the command would need escapes: it would then be another command."""
    if not command or literal(command) != command:
        return ""
    return f"{lead}\n\n{fence([_guarded(command)], 'sh')}"


def _diff_line(line: str) -> str:
    return literal(_guarded(shorten(line.removesuffix("\r"), 2000)))


def _guarded(line: str) -> str:
    # Git starts no line with these, but a forged result could, and some GitLab versions act on
    # a quick action (/merge) or a quote marker inside a long fence.
    return f" {line}" if line.startswith(("/", ">")) else line


def _footer(result: Result, room: int) -> str:
    tests = _fitting((code(shorten(test, 200)) for test in result.tests), room)
    if len(tests) < len(result.tests):
        tests.append(f"{len(result.tests) - len(tests):,} more")
    span = code(f"{result.base[:8]}..{result.head[:8]}")
    return " · ".join(filter(None, (span, effort(result), ", ".join(tests))))


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    """The first lines, as far as they fit in `room` bytes."""
    taken = []
    for line in lines:
        room -= _size([line])
        if room < 0:
            break
        taken.append(line)
    return taken


def _size(lines: Iterable[str]) -> int:
    """In bytes, with what joins them."""
    return sum(len(line.encode(errors="replace")) + 2 for line in lines)
