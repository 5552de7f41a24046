"""A result's removals as review suggestions.

The tests passed with all the removals made, and perhaps with no other set of them. So either
every edit inside a file becomes a suggestion, or none does.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from git_trim.report.markdown_text import code, fence, literal, prose
from git_trim.report.patch import Line, PatchFile, PatchHunk, read_patch
from git_trim.report.wording import first_few, shorten, visible
from git_trim.result import PieceResult, Result

MAX_SUGGESTIONS = 50
_MAX_CHARACTERS = 10_000


@dataclass(frozen=True)
class Suggestion:
    path: str
    first: int  # Lines of the tip, from 1.
    last: int
    body: str


class Unsuggestable(Exception):
    """Says which removal no suggestion can make."""


def make_suggestions(result: Result) -> tuple[list[Suggestion], str]:
    """The suggestions, and the text of the review that holds them."""
    shown = {file.path: file for file in read_patch(result.original_patch)}
    suggestions: list[Suggestion] = []
    to_delete = []
    for file in read_patch(result.removal_patch):
        if file.has_header("deleted file"):
            to_delete.append(code(shorten(file.path, 200)))
            continue
        if file.path not in shown or not _is_plain_edit(file):
            raise Unsuggestable(f"{visible(file.path)} changes in more than its lines")
        pieces = [piece for piece in result.removed if piece.path == file.path]
        found = [s for hunk in file.hunks for s in _suggestions(file.path, hunk, pieces)]
        if len(suggestions := suggestions + found) > MAX_SUGGESTIONS:
            raise Unsuggestable(f"there would be more than {MAX_SUGGESTIONS}")
        if any(one.last >= other.first for one, other in pairwise(found)) or not all(
            _is_shown(suggestion, shown[file.path]) for suggestion in found
        ):
            raise Unsuggestable(f"a removal in {visible(file.path)} has no line to attach to")
    summary = "git trim tested these removals together: add them all to one batch."
    if to_delete:
        summary += f" A suggestion cannot delete a file, so also delete {first_few(to_delete, 20)}."
    return suggestions, summary


def _is_plain_edit(file: PatchFile) -> bool:
    special = file.has_header("new file", "old mode", "rename", "GIT binary")
    modes = [header.split()[2:] for header in file.headers if header.startswith("index ")]
    is_file = modes in ([["100644"]], [["100755"]])
    return is_file and not special and visible(file.path) == file.path


def _suggestions(path: str, hunk: PatchHunk, pieces: list[PieceResult]) -> Iterator[Suggestion]:
    context = {line.old: line.text for line in hunk.lines if line.sign == " "}
    for changed, group in groupby(hunk.lines, lambda line: line.sign != " "):
        lines = list(group)
        # After a line of context, "no newline at end of file" is only a remark.
        if changed and any(line.sign != "\\" for line in lines):
            yield _suggestion(path, lines, context, pieces)


def _suggestion(
    path: str, lines: list[Line], context: dict[int, str], pieces: list[PieceResult]
) -> Suggestion:
    first = lines[0].old
    last = first + sum(line.sign == "-" for line in lines) - 1
    texts = [line.text for line in lines if line.sign == "+"]
    body = _reasons(pieces, first, last)
    # A suggestion must replace some line, and one blank line would be read as no line at all.
    if last < first or texts == [""]:
        if first - 1 in context:
            first, texts = first - 1, [context[first - 1], *texts]
        elif last + 1 in context:
            last, texts = last + 1, [*texts, context[last + 1]]
    body += fence(texts, "suggestion")
    exact = all(literal(text) == text for text in texts) and all(x.sign != "\\" for x in lines)
    if not exact or last < first or texts == [""] or len(body) > _MAX_CHARACTERS:
        raise Unsuggestable(f"a comment cannot hold the exact bytes of {visible(path)}:{first}")
    return Suggestion(path, first, last, body)


def _reasons(pieces: list[PieceResult], first: int, last: int) -> str:
    own = [piece for piece in pieces if any(first <= line <= last for line in piece.added)]
    if not own:
        return "Puts back what the branch deleted here.\n\n"
    sentences = dict.fromkeys(f"**{p.reason}**: {prose(shorten(p.evidence, 300))}\n\n" for p in own)
    return "".join(list(sentences)[:5])


def _is_shown(suggestion: Suggestion, file: PatchFile) -> bool:
    """GitHub takes a comment only on lines of one hunk of the request's diff."""
    ends = {suggestion.first, suggestion.last}
    return any(ends <= {x.new for x in hunk.lines if x.sign in " +"} for hunk in file.hunks)
