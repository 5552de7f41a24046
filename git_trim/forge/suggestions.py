"""A result as review comments that GitHub can apply with a click.

What goes was tested as a whole, and perhaps passes in no other way. So either each of its edits
becomes a comment, or none does. A suggested finding stands alone: it becomes one comment, which
makes its whole edit or, where GitHub cannot, names the flag that does.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from git_trim.diffs import FileDiff, read_diff
from git_trim.report.excerpts import BranchLines, Edit, line_edits
from git_trim.report.markdown_text import code, fence, literal, prose
from git_trim.report.sections import Entry, sections_of
from git_trim.report.wording import first_few, shorten, visible
from git_trim.result import Result

MAX_REMOVALS = 50
MAX_SUGGESTED = 20
_MAX_CHARACTERS = 10_000
_MAX_REASONS = 5


@dataclass(frozen=True)
class Suggestion:
    path: str
    first: int  # Lines of the tip, from 1.
    last: int
    body: str


@dataclass(frozen=True)
class Review:
    suggestions: Sequence[Suggestion] = ()
    summary: str = ""
    obstacle: str = ""  # Why the removals are not among the suggestions.


class _Unsuggestable(Exception):
    """Says which edit no comment can make."""


def make_review(result: Result) -> Review:
    found = sections_of(result)
    branch = BranchLines(result.original_patch)
    files = read_diff(result.removal_patch)
    removals: list[Suggestion] = []
    sentences = []
    obstacle = ""
    try:
        removals = _removals(files, found.removed, branch)
    except _Unsuggestable as reason:
        obstacle = str(reason)
    if removals:
        sentences.append("git trim tested its removals together: add them all to one batch.")
        deleted = [code(shorten(file.path, 200)) for file in files if file.deleted]
        if deleted:
            names = first_few(deleted, 20)
            sentences.append(f"A suggestion cannot delete a file, so also delete {names}.")
    comments = (_suggested(entry, branch) for entry in found.suggested[:MAX_SUGGESTED])
    suggested = [comment for comment in comments if comment]
    if suggested:
        sentences.append("Each comment that starts with **Suggested** can be taken by itself.")
    return Review(removals + suggested, " ".join(sentences), obstacle)


def _removals(
    files: Sequence[FileDiff], entries: Sequence[Entry], branch: BranchLines
) -> list[Suggestion]:
    suggestions: list[Suggestion] = []
    for file in files:
        if file.deleted:
            continue
        edits = _edits(file)
        if len(suggestions) + len(edits) > MAX_REMOVALS:
            raise _Unsuggestable(f"there would be more than {MAX_REMOVALS}")
        own = [_comment(file, edit, _reasons(entries, file.path, edit), branch) for edit in edits]
        if any(one.last >= other.first for one, other in pairwise(own)):
            raise _Unsuggestable(f"two removals in {visible(file.path)} need the same line")
        suggestions += own
    return suggestions


def _reasons(entries: Sequence[Entry], path: str, edit: Edit) -> str:
    lines = set(range(edit.first, edit.last + 1))
    sentences = []
    for entry in entries:
        own = (piece for piece in entry.all_pieces if piece.path == path)
        if any(lines.intersection(piece.added) for piece in own):
            sentences.append(f"**{prose(shorten(entry.kind, 60))}**: {_explanation(entry)}")
    distinct = list(dict.fromkeys(sentences))
    return "\n\n".join(distinct[:_MAX_REASONS]) or "Puts back what the branch had changed."


def _suggested(entry: Entry, branch: BranchLines) -> Suggestion | None:
    """None if the request's diff has no line to attach it to."""
    text = f"**Suggested** ({prose(shorten(entry.kind, 60))}): {_explanation(entry)}"
    files = read_diff(entry.patch)
    if len(files) == 1:
        try:
            return _comment(files[0], _as_one_edit(files[0], branch), text, branch)
        except _Unsuggestable:
            pass
    flag = code(shorten(entry.drop_flag, 500))
    text += f"\n\nNo click can make this edit. Add {flag} to the command in git trim's comment."
    for piece in entry.pieces:
        for line in piece.added:
            if _is_shown(piece.path, line, line, branch):
                return Suggestion(piece.path, line, line, text)
    return None


def _explanation(entry: Entry) -> str:
    return prose(shorten(entry.explanation, 400))


def _edits(file: FileDiff) -> list[Edit]:
    edits = line_edits(file)
    if not edits:
        raise _Unsuggestable(f"{visible(file.path)} changes in more than its lines")
    return edits


def _as_one_edit(file: FileDiff, branch: BranchLines) -> Edit:
    """All of a file's edits, with the lines between them, so that one click makes them all."""
    edits = _edits(file)
    tip = branch.tip(file.path)
    texts = list(edits[0].texts)
    for previous, edit in pairwise(edits):
        for number in range(previous.last + 1, edit.first):
            if number not in tip:
                raise _Unsuggestable("its edits are far apart")
            texts.append(tip[number].text)
        texts += edit.texts
    return Edit(edits[0].first, edits[-1].last, texts)


def _comment(file: FileDiff, edit: Edit, text: str, branch: BranchLines) -> Suggestion:
    if not _is_expressible(edit):
        lines = (line for hunk in file.hunks for line in hunk.lines)
        edit = _with_a_neighbour(edit, {one.old: one.text for one in lines if one.sign == " "})
    body = f"{text}\n\n{fence(edit.texts, 'suggestion')}"
    place = f"{visible(file.path)}:{edit.first}"
    is_exact = all(literal(line) == line for line in edit.texts)
    if not is_exact or not _is_expressible(edit) or len(body) > _MAX_CHARACTERS:
        raise _Unsuggestable(f"a comment cannot hold the exact bytes of {place}")
    if not _is_shown(file.path, edit.first, edit.last, branch):
        raise _Unsuggestable(f"the request's diff does not show {place}")
    return Suggestion(file.path, edit.first, edit.last, body)


def _is_expressible(edit: Edit) -> bool:
    """A suggestion must replace some line, and one blank line would be read as no line at all."""
    return edit.first <= edit.last and edit.texts != [""]


def _with_a_neighbour(edit: Edit, unchanged: Mapping[int, str]) -> Edit:
    if edit.first - 1 in unchanged:
        return Edit(edit.first - 1, edit.last, [unchanged[edit.first - 1], *edit.texts])
    if edit.last + 1 in unchanged:
        return Edit(edit.first, edit.last + 1, [*edit.texts, unchanged[edit.last + 1]])
    return edit


def _is_shown(path: str, first: int, last: int, branch: BranchLines) -> bool:
    """GitHub takes a comment only on lines of one hunk of the request's diff."""
    if visible(path) != path:
        return False
    for file in branch.files(path):
        for hunk in file.hunks:
            if {first, last} <= {line.new for line in hunk.lines if line.sign in " +"}:
                return True
    return False
