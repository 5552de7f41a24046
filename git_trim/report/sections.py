"""A result sorted for deciding: what goes, what could not, what is suggested, what lacks a test.

Every format shows these same entries in these same words, so no two reports can disagree.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from git_trim.report.wording import count, first_few, location, visible
from git_trim.result import FindingResult, Note, PieceResult, Reason, Result, Strength, Verdict

REFUSED_TITLE = "Not removed"
SUGGESTED_TITLE = "Suggested"
UNTESTED_TITLE = "Lacks a test"

# These notes limit what the whole report is worth, so they come before it.
_LEADING_NOTES = ("blind", "no-tests", "undecided", "sandbox")
_HARMLESS = (Reason.SCRATCH, Reason.DEBUG, Reason.DEAD, Reason.COSMETIC)
# Whether a test covers these pieces is not known. A note or a count speaks for them.
_NOT_JUDGED = (Reason.BLIND, Reason.NOT_TRIED)


@dataclass(frozen=True)
class Entry:
    """A finding, or neighbouring pieces about which there is the same thing to say."""

    kind: str  # A rule, or a piece's reason.
    why: str
    pieces: tuple[PieceResult, ...]  # Empty only for a choice that named no piece.
    along: tuple[PieceResult, ...] = ()
    drop: str = ""
    patch: bytes = b""

    @property
    def all_pieces(self) -> tuple[PieceResult, ...]:
        return self.pieces + self.along

    @property
    def lines(self) -> int:
        return sum(piece.lines for piece in self.all_pieces)

    @property
    def size(self) -> str:
        """Such as "3 lines". Empty for a change of mode, name or binary content."""
        return count(self.lines, "line") if self.lines else ""

    @property
    def location(self) -> str:
        if not self.pieces:
            return visible(self.drop)
        first, *others = _locations(self.pieces)
        if others:
            return f"{first} and {count(len(others), 'more file')}"
        return first

    @property
    def within(self) -> str:
        """The function or class, if the pieces of the first file have just one."""
        names = {piece.within for piece in self.pieces if piece.path == self.pieces[0].path}
        if len(names) != 1:
            return ""
        return visible(names.pop() or "")

    @property
    def drop_flag(self) -> str:
        return f"--drop {shlex.quote(self.drop)}"

    @property
    def explanation(self) -> str:
        if not self.along:
            return self.why
        places = _locations(self.along)
        if self.pieces and len(by_path(self.all_pieces)) == 1:
            name = visible(self.pieces[0].path)
            places = [places[0].replace(name, name.rpartition("/")[2], 1)]  # Its folder is known.
        return f"{self.why} Along with it: {first_few(places)}.".lstrip()


@dataclass(frozen=True)
class Sections:
    leading_notes: list[Note]
    other_notes: list[Note]
    removed: list[Entry]
    refused: list[Entry]  # Sure or chosen, but kept: by the tests, the structure or the budget.
    suggested: list[Entry]  # The likeliest first.
    untested: list[Entry]


def sections_of(result: Result) -> Sections:
    by_id = {piece.id: piece for piece in result.pieces}
    removed, refused, suggested = [], [], []
    for finding in result.findings:
        entry = _finding_entry(finding, by_id)
        if finding.removed:
            removed.append(entry)
        elif finding.strength is Strength.SUGGESTED:
            suggested.append(entry)
        else:
            refused.append(entry)

    gone = {piece.id for entry in removed for piece in entry.all_pieces}
    listed = {piece.id for entry in refused + suggested for piece in entry.pieces}
    untested = []
    for neighbours in join_neighbours(result.pieces):
        first = neighbours[0]
        if first.removed:
            removed += _piece_entries(neighbours, gone)
        elif first.verdict is Verdict.UNTESTED and first.reason not in _NOT_JUDGED:
            untested += _piece_entries(neighbours, listed)

    # A shortened list must not hide a change of behaviour, what nobody named, or a deleted file.
    removed.sort(key=lambda entry: not entry.along)
    removed.sort(key=lambda entry: all(piece.reason in _HARMLESS for piece in entry.pieces))
    untested.sort(key=lambda entry: entry.kind != Reason.DELETED_FILE)
    return Sections(
        leading_notes=[note for note in result.notes if note.kind in _LEADING_NOTES],
        other_notes=[note for note in result.notes if note.kind not in _LEADING_NOTES],
        removed=removed,
        refused=refused,
        suggested=suggested,
        untested=untested,
    )


def removed_title(result: Result) -> str:
    return "Removed" if result.applied_to else "To remove"


def by_kind(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """The kinds keep the order of their first entries, and so the ranking."""
    kinds: dict[str, list[Entry]] = {}
    for entry in entries:
        kinds.setdefault(entry.kind, []).append(entry)
    return kinds


def by_path(pieces: Iterable[PieceResult]) -> dict[str, list[PieceResult]]:
    paths: dict[str, list[PieceResult]] = {}
    for piece in pieces:
        paths.setdefault(piece.path, []).append(piece)
    return paths


def join_neighbours(pieces: Iterable[PieceResult]) -> list[tuple[PieceResult, ...]]:
    def story(piece: PieceResult) -> object:
        fate = (piece.verdict, piece.reason, piece.removed, piece.suggested)
        return piece.path, piece.within, piece.evidence, fate

    return [tuple(neighbours) for _, neighbours in groupby(pieces, story)]


def joined_evidence(pieces: Sequence[PieceResult]) -> str:
    """Pieces that stay were tried one by one, which says nothing of them all together."""
    first = pieces[0]
    if len(pieces) == 1 or first.removed:
        return first.evidence
    return re.sub(r"\b([Ww]ithout) it\b", r"\1 any one of these pieces", first.evidence)


def command_with(result: Result, *flags: str) -> str:
    """The command that made the result, with more flags."""
    try:
        words = shlex.split(result.command)
    except ValueError:  # A stored document can hold any text.
        words = ["git", "trim"]
    end = words.index("--") if "--" in words else len(words)
    return shlex.join([*words[:end], *flags, *words[end:]])


def command_for_all(result: Result, suggested: Sequence[Entry]) -> str:
    """Takes every suggestion. A command that asks for no review must name a model's picks."""
    flags = ["--drop", "suggested"]
    if "--review" not in result.command:
        for entry in suggested:
            if entry.kind.partition(":")[0] == "review":
                flags += ["--drop", entry.drop]
    return command_with(result, *flags)


def _finding_entry(finding: FindingResult, by_id: Mapping[str, PieceResult]) -> Entry:
    sentences = [finding.why]
    if not finding.removed:
        sentences.append(finding.evidence)
        if not finding.evidence and finding.strength is not Strength.SUGGESTED:
            sentences.append("Not tried.")
    return Entry(
        kind=finding.rule or Reason.CHOSEN,
        why=" ".join(filter(None, sentences)),
        pieces=tuple(by_id[name] for name in finding.pieces if name in by_id),
        along=tuple(by_id[name] for name in finding.along if name in by_id),
        drop=finding.drop,
        patch=finding.patch,
    )


def _piece_entries(neighbours: Sequence[PieceResult], left_out: set[str]) -> list[Entry]:
    """One entry, or none if other entries have all the pieces."""
    pieces = tuple(piece for piece in neighbours if piece.id not in left_out)
    if not pieces:
        return []
    first = pieces[0]
    kind = Verdict.UNTESTED if first.reason is Reason.TESTS_PASS else first.reason
    return [Entry(kind, joined_evidence(pieces), pieces)]


def _locations(pieces: Iterable[PieceResult]) -> list[str]:
    return [location(own) for own in by_path(pieces).values()]
