"""A result as Markdown, for a pull request's comment or a job's summary."""

from __future__ import annotations

from collections.abc import Iterable

from git_trim.errors import TrimError
from git_trim.report import wording
from git_trim.report.markdown_text import code, fence, folded, literal, prose, table_row
from git_trim.report.patch import patch_lines
from git_trim.report.wording import Row, count, shorten
from git_trim.result import Reason, Result

DEFAULT_LIMIT = 1_000_000  # A GitLab note and a GitHub job summary each hold this much.
_OPEN_ROWS = 12
_FIXED_WORDS = 2_000  # Bytes set aside for headings, fences and remarks about what was left out.


def render_markdown(result: Result, limit: int = DEFAULT_LIMIT) -> str:
    """A report of at most `limit` bytes. Each part has a share, and says what it leaves out."""
    removed, untested = wording.removed_rows(result), wording.untested_rows(result)
    were_tried = untested and all(row.first.reason is not Reason.NOT_TRIED for row in untested)
    parts = [
        f"### git trim: {wording.headline(result)}",
        _notes(result, limit // 10),
        _figures(result),
        _table("Removed" if result.applied_to else "To remove", removed, limit // 4),
        _table("Kept, but untested", untested, limit // 8),
        "Add a test for each of these that matters, and drop the rest." if were_tried else "",
    ]
    footer = _footer(result, limit // 20)

    def room() -> int:
        return limit - _FIXED_WORDS - _size([*parts, footer])

    if result.removed:
        parts.append(_how_to_take(result, room() * 2 // 3))
        parts.append(_minimized_diff(result.patch, room()))
    return "\n\n".join(filter(None, [*parts, footer])) + "\n"


def render_failure(error: TrimError) -> str:
    """Without the tests' output: a CI service masks secrets in its logs, but not in comments."""
    reason = prose(shorten(f"{error.cause} {error.next_step}", 1000))
    return f"### git trim: No answer.\n\n> {reason}\n\nThe job's log has the details.\n"


def _notes(result: Result, room: int) -> str:
    notes = (f"> **Note:** {prose(shorten(note.text, 600))}" for note in result.notes)
    shown = _fitting(notes, room)
    if left_out := len(result.notes) - len(shown):
        shown.append(f"> And {count(left_out, 'more note')}.")
    return "\n\n".join(shown)


def _figures(result: Result) -> str:
    figures = {"Lines before": result.lines_before, "After": result.lines_after}
    figures |= {v.capitalize(): lines for v, lines in wording.lines_by_verdict(result).items()}
    table = (figures, ["--:"] * len(figures), [f"{lines:,}" for lines in figures.values()])
    return "\n".join(map(table_row, table))


def _table(title: str, rows: list[Row], room: int) -> str:
    if not rows:
        return ""
    header = ["| Where | Lines | Reason | Evidence |", "| --- | --- | --- | --- |"]
    shown = _fitting(map(_row, rows), room)
    parts = [f"#### {title}", "\n".join(header + shown[:_OPEN_ROWS])]
    if more := shown[_OPEN_ROWS:]:
        parts.append(folded(f"{len(more):,} more", "\n".join(header + more)))
    if left_out := rows[len(shown) :]:
        lines = count(sum(row.lines for row in left_out), "line")
        parts.append(f"No room here for {len(left_out):,} more ({lines}).")
    return "\n\n".join(parts)


def _row(row: Row) -> str:
    where = filter(None, (code(shorten(row.location, 200)), code(shorten(row.first.summary, 60))))
    evidence = prose(shorten(row.first.evidence, 300))
    return table_row(("<br>".join(where), row.size, row.first.reason, evidence))


def _how_to_take(result: Result, room: int) -> str:
    command = result.next_command or ""
    if literal(command) != command or _size([command]) > room // 4:
        command = ""  # Escaped or shortened, it would be another command.
    if result.applied_to:
        applied = f"Applied to {prose(shorten(result.applied_to, 200))}."
        return f"{applied} Next: {code(command)}" if command else applied
    parts = ["#### Take it"]
    if command:
        parts += ["On the branch, run:", fence([command], "sh")]
    # Whoever reads this may have neither git trim nor the proposal's commit. A patch needs
    # neither, but one that was shortened or escaped would apply wrongly or not at all.
    lines = patch_lines(result.removal_patch)
    if lines and _size([*lines, command]) <= room and list(map(_diff_line, lines)) == lines:
        parts += [
            f"{'Or save' if command else 'Save'} this patch as `trim.patch` and run "
            f"`git apply --index trim.patch` on {code(result.head[:8])}.",
            folded("The patch", fence(lines, "diff")),
        ]
    return "\n\n".join(parts) if parts[1:] else ""


def _minimized_diff(patch: bytes, room: int) -> str:
    lines = patch_lines(patch)
    if not lines:
        return "Nothing is left of the diff."
    shown = _fitting((_diff_line(shorten(line.removesuffix("\r"), 500)) for line in lines), room)
    body = fence(shown, "diff")
    if left_out := len(lines) - len(shown):
        body += f"\n\nNo room here for {count(left_out, 'more line')}."
    return folded("The minimized diff", body)


def _diff_line(line: str) -> str:
    # Git starts no line with these, but a forged result could, and some GitLab versions act on
    # a quick action (/merge) or a quote marker inside a long fence.
    return literal(f" {line}" if line.startswith(("/", ">")) else line)


def _footer(result: Result, room: int) -> str:
    tests = _fitting((code(shorten(test, 200)) for test in result.tests), room)
    if left_out := len(result.tests) - len(tests):
        tests.append(f"{left_out:,} more")
    span = code(f"{result.base[:8]}..{result.head[:8]}")
    return " · ".join(filter(None, (span, wording.effort(result), ", ".join(tests))))


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    taken = []
    for line in lines:
        if (room := room - _size([line])) < 0:
            break
        taken.append(line)
    return taken


def _size(lines: Iterable[str]) -> int:
    """In bytes, with what joins them."""
    return sum(len(line.encode(errors="replace")) + 2 for line in lines)
