"""Cutting a change into pieces.

A file in a known language is cut at its statements, and other text at its paragraphs and hunks.
Then pieces are split further wherever someone has picked only some of their lines.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from weakref import WeakKeyDictionary

from git_trim.branch import Branch
from git_trim.change.building import Change
from git_trim.change.model import CutFile, Kind, LineRange, Piece
from git_trim.change.picked import picked_runs
from git_trim.change.splitting import split_at_picks, split_imports
from git_trim.change.statements import StatementCutter
from git_trim.change.wrappers import find_wrappers
from git_trim.git.changes import FileChange
from git_trim.languages import language_of
from git_trim.languages.formats import format_of
from git_trim.languages.outline import Outline
from git_trim.trajectory.model import Authorship

# As in a minified file. The parser finds a node's column by reading its line from the start.
_LONGEST_LINE = 20_000

# A change is cut again once it is known which lines are picked, but it is parsed only once.
_outlines: WeakKeyDictionary[FileChange, tuple[Outline, Outline]] = WeakKeyDictionary()


def cut_change(
    branch: Branch, ranges: Sequence[LineRange] = (), whole: Collection[str] = ()
) -> Change:
    """Pieces end where `ranges` do, if that is sound. Each path in `whole` is one piece."""
    files = cut_changes(branch.changes, branch.trajectory.authorship, whole, ranges)
    return Change(branch.store, branch.span.head, files)


def cut_changes(
    changes: Sequence[FileChange],
    authorship: Mapping[str, Authorship],
    whole: Collection[str] = (),
    ranges: Sequence[LineRange] = (),
) -> list[CutFile]:
    ranges_by_path: dict[str, list[LineRange]] = {}
    for lines in ranges:
        ranges_by_path.setdefault(lines.path, []).append(lines)
    files = []
    for change in changes:
        file = CutFile(change)
        if change.path in whole or not _can_be_cut(change):
            _keep_whole(file)
        else:
            authors = authorship.get(change.path) or Authorship()
            _cut(file, authors, ranges_by_path.get(change.path, []))
        files.append(file)

    # Ids are given before the split, so that a piece keeps its id whatever else is picked.
    ids = _Ids()
    for file in files:
        ids.give(file)
    runs = {file: picked_runs(file, ranges_by_path.get(file.change.path, [])) for file in files}
    split_at_picks(runs)
    for file in files:
        ids.give(file)
        _note_steps(file, authorship.get(file.change.path) or Authorship())
        file.pieces.sort(key=lambda piece: piece.position)
    for number, piece in enumerate(piece for file in files for piece in file.pieces):
        piece.number = number
    return files


def _can_be_cut(change: FileChange) -> bool:
    if not change.is_text or not change.new:
        return False
    return bool(change.old or change.hunks)


def _keep_whole(file: CutFile) -> None:
    added = [line for hunk in file.change.hunks for line in hunk.new]
    deleted = [line for hunk in file.change.hunks for line in hunk.old]
    file.pieces.append(Piece(file, Kind.FILE, added, deleted))


def _cut(file: CutFile, authorship: Authorship, ranges: list[LineRange]) -> None:
    change = file.change
    if change.old_path != change.path:
        file.add(Piece(file, Kind.RENAME))
    if change.old and change.new and change.old.mode != change.new.mode:
        file.add(Piece(file, Kind.MODE))
    if change.endings:
        file.add(Piece(file, Kind.ENDINGS))
    outlines = _outlines_of(change)
    if outlines:
        file.old, file.new = outlines
        wrappers = find_wrappers(file.new, change.hunks, ranges)
        StatementCutter(file, file.old, file.new, authorship, wrappers).cut()
        split_imports(file)
    else:
        _cut_text(file, authorship)


def _outlines_of(change: FileChange) -> tuple[Outline, Outline] | None:
    language = language_of(change.path)
    if not language or not change.hunks:
        return None
    if max(map(len, change.old_lines + change.new_lines)) > _LONGEST_LINE:
        return None
    if change not in _outlines:
        old = Outline(language, change.old_lines, [hunk.old for hunk in change.hunks])
        new = Outline(language, change.new_lines, [hunk.new for hunk in change.hunks])
        _outlines[change] = old, new
    return _outlines[change]


def _cut_text(file: CutFile, authorship: Authorship) -> None:
    for hunk in file.change.hunks:
        written = [line for line in hunk.new if file.text[line].strip()]
        if written:
            file.spacing.update(set(hunk.new).difference(written))
        if hunk.old or not written:
            pieces = [Piece(file, Kind.LINES, written or list(hunk.new), list(hunk.old))]
        else:
            paragraphs = _paragraphs(file, written, authorship)
            pieces = [Piece(file, Kind.LINES, lines) for lines in paragraphs]
        for piece in pieces:
            file.add(piece)
        file.anchors.update(dict.fromkeys(hunk.old, hunk.new.start))
        file.edits.append(pieces)


def _paragraphs(file: CutFile, lines: list[int], authorship: Authorship) -> list[list[int]]:
    """Cut at blank lines and where another step takes over, but not inside a key's value."""
    text_format = format_of(file.change.path)
    steps = authorship.added
    paragraphs: list[list[int]] = []
    covered_to = -1
    for line in lines:
        if line >= covered_to:
            if line > covered_to or steps.get(line) != steps.get(line - 1):
                paragraphs.append([])
            covered_to = text_format.extent(file.text, line).stop
        paragraphs[-1].append(line)
    return paragraphs


def _note_steps(file: CutFile, authorship: Authorship) -> None:
    for piece in file.pieces:
        steps = {authorship.added.get(line) for line in piece.added}
        steps.update(authorship.deleted.get(line) for line in piece.deleted)
        if not steps:
            steps = {authorship.last_step}
        piece.steps = frozenset(step for step in steps if step is not None)


class _Ids:
    """An id is made of a piece's path, function and text, so edits elsewhere leave it alone."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._tries: Counter[bytes] = Counter()

    def give(self, file: CutFile) -> None:
        change = file.change
        path = change.path.encode(errors="surrogateescape")
        if not file.id:
            file.id = self._make([path])
        for piece in file.pieces:
            if piece.id:
                continue
            piece.within = _title(piece)
            facts = [path, f"{piece.kind.name} {piece.within} {bool(piece.unwraps)}".encode()]
            if piece.kind is Kind.LINES:
                facts += [b"+" + change.new_lines[line].strip() for line in piece.added]
                facts += [b"-" + change.old_lines[line].strip() for line in piece.deleted]
            piece.id = self._make(facts)

    def _make(self, facts: list[bytes]) -> str:
        key = hashlib.sha256(b"\n".join(facts)).digest()
        while True:
            self._tries[key] += 1
            digest = hashlib.sha256(b"%s%d" % (key, self._tries[key])).hexdigest()
            # No rule's name starts with a digit, and with a letter next it is never a number.
            made = f"{int(digest[:8], 16) % 10}{'acdfghkm'[int(digest[8], 16) % 8]}{digest[9:14]}"
            if made not in self._taken:
                self._taken.add(made)
                return made


def _title(piece: Piece) -> str | None:
    old, new = piece.file.old, piece.file.new
    if new and piece.added:
        return new.scopes.titles[piece.heading] or None
    if old and piece.deleted:
        return old.scopes.titles[(piece.deleted_code or piece.deleted)[0]] or None
    return None
