"""Cutting a parsed file's hunks at the borders of its statements.

Each changed line starts by itself. Lines that make no sense apart are then joined: those of one
statement or one comment, and an edited line with the line that it was. Each set that is left is a
piece. A block's header and its closing line make one piece, and each statement inside another.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby, pairwise

from git_trim.change.alignment import headed, pair_lines, statement_hunks
from git_trim.change.model import CutFile, Kind, Piece, Rewrite
from git_trim.change.wrappers import Wrapper
from git_trim.git.store import Hunk
from git_trim.languages.outline import Outline
from git_trim.trajectory.model import Authorship

OLD, NEW = "old", "new"
# In a longer table or literal, edits in different places are separate pieces.
_LONGEST_INDIVISIBLE_STATEMENT = 15


class _Sets:
    """Items in sets that can be joined. Each set is known by one of its items."""

    def __init__(self) -> None:
        self._leaders: dict[Hashable, Hashable] = {}

    def __contains__(self, item: Hashable) -> bool:
        return item in self._leaders

    def leader(self, item: Hashable) -> Hashable:
        leaders = self._leaders
        leaders.setdefault(item, item)
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    def join(self, one: Hashable, other: Hashable) -> None:
        self._leaders[self.leader(one)] = self.leader(other)

    def join_lines(self, old: Iterable[int] = (), new: Iterable[int] = ()) -> None:
        items = [(OLD, line) for line in old] + [(NEW, line) for line in new]
        for item in items:
            self.join(item, items[0])


class StatementCutter:
    def __init__(
        self,
        file: CutFile,
        old: Outline,
        new: Outline,
        authorship: Authorship,
        wrappers: Sequence[Wrapper],
    ) -> None:
        self._file, self._old, self._new = file, old, new
        self._authorship = authorship
        self._wrappers = wrappers
        self._hunks = statement_hunks(file.change, old, new)
        self._added = {line for hunk in self._hunks for line in hunk.new}
        self._deleted = {line for hunk in self._hunks for line in hunk.old}
        self._deleted_code = {old.text[line].strip() for line in self._deleted if old.is_code(line)}
        self._sets = _Sets()
        #: New statements that a step only put beside another step's replacement.
        self._bystanders: set[int] = set()
        self._unwrapped: dict[int, Wrapper] = {}  # By each of their own lines.

    def cut(self) -> None:
        for hunk in self._hunks:
            self._join_statements(OLD, self._old, hunk, self._deleted)
            self._join_statements(NEW, self._new, hunk, self._added)
            self._join_edited_lines(hunk)
        self._join_wrappers()
        for hunk in self._hunks:
            self._join_prose(hunk)
            self._join_reindented_lines(hunk)
        self._make_pieces()
        for hunk in self._hunks:
            self._describe(hunk)

    def _join_statements(self, side: str, outline: Outline, hunk: Hunk, changed: set[int]) -> None:
        for line in hunk.old if side == OLD else hunk.new:
            owner = outline.owners.get(line)
            if line in outline.comments:
                comment = outline.comment_lines[line]
                if comment[0] in changed or comment[-1] in changed:
                    self._sets.join((side, line), (side, comment))
            elif not owner:
                if outline.is_code(line):
                    self._sets.join((side, line), (side, hunk))
            elif owner.is_compound:
                if outline.is_code(line):
                    self._sets.join((side, line), owner)
            elif len(owner.lines) > _LONGEST_INDIVISIBLE_STATEMENT and changed.isdisjoint(
                (owner.lines[0], owner.lines[-1])
            ):
                self._sets.join((side, line), (owner, hunk))
            else:
                self._sets.join((side, line), owner)

    def _join_edited_lines(self, hunk: Hunk) -> None:
        if not hunk.old:
            return
        pairs = self._pair_code(hunk)
        for before, after in pairs:
            self._file.partners[after] = before
            self._file.anchors[before] = after
            self._sets.join((OLD, before), (NEW, after))
        paired = {self._sets.leader((NEW, after)) for _, after in pairs}
        edges = [(hunk.old.start - 1, hunk.new.start - 1), *pairs, (hunk.old.stop, hunk.new.stop)]
        for (old_from, new_from), (old_to, new_to) in pairwise(edges):
            gap = Hunk(range(old_from + 1, old_to), range(new_from + 1, new_to))
            if gap.old:
                self._join_replaced_code(gap, paired)
                self._pair_prose(gap)

    def _pair_code(self, hunk: Hunk) -> list[tuple[int, int]]:
        old = list(filter(self._old.is_code, hunk.old))
        new = list(filter(self._new.is_code, hunk.new))
        beside = {at for at, line in enumerate(new) if line not in self._authorship.replacements}
        if len(beside) == len(new):
            beside = set()  # The steps do not tell.
        pairs = pair_lines(headed(self._old, old), headed(self._new, new), beside)
        return [(old[before], new[after]) for before, after in pairs]

    def _join_replaced_code(self, gap: Hunk, paired: set[Hashable]) -> None:
        """Between two edited lines: if one statement took the old code's place, it is an edit."""
        sets = self._sets
        gone = [line for line in gap.old if self._old.is_code(line)]
        gone = [line for line in gone if sets.leader((OLD, line)) not in paired]
        come = [line for line in gap.new if self._new.is_code(line)]
        come = [line for line in come if sets.leader((NEW, line)) not in paired]
        self._file.anchors.update(dict.fromkeys(gap.old, gap.new.start))
        if not gone:
            return
        replacing = self._replacing(come)
        if replacing != come:
            self._bystanders.update(set(come).difference(replacing))
            self._file.anchors.update(dict.fromkeys(gap.old, replacing[0]))
        if len({sets.leader((NEW, line)) for line in replacing}) != 1:
            sets.join_lines(gone)
            return
        sets.join_lines(gone, replacing)
        before, after = self._old.owners.get(gone[0]), self._new.owners.get(replacing[0])
        if before and after and before.is_compound and after.is_compound:
            self._file.partners[replacing[0]] = gone[0]

    def _replacing(self, lines: list[int]) -> list[int]:
        """Less the statements that other steps only put beside the replacement."""
        leader, indent = self._sets.leader, self._new.indent
        heirs = {leader((NEW, line)) for line in lines if line in self._authorship.replacements}
        kept = [line for line in lines if leader((NEW, line)) in heirs]
        # Old lines must not come back inside a block that they were never in.
        if kept and indent(kept[0]) <= min(map(indent, lines)):
            return kept
        return lines

    def _pair_prose(self, gap: Hunk) -> None:
        """A comment that was reworded or respaced must be neither lost nor doubled."""
        old = list(filter(self._old.is_prose, gap.old))
        new = list(filter(self._new.is_prose, gap.new))
        if not old or not new:
            return
        found = pair_lines(headed(self._old, old), headed(self._new, new))
        pairs = {old[before]: new[after] for before, after in found}
        anchors, floor = self._file.anchors, gap.new.start
        for line in gap.old:
            if line in pairs and pairs[line] >= floor:
                self._file.partners[pairs[line]] = line
                self._sets.join((OLD, line), (NEW, pairs[line]))
                floor = anchors[line] = pairs[line]
            else:
                floor = anchors[line] = max(anchors[line], floor)

    def _join_wrappers(self) -> None:
        """Only a wrapper that is wholly new, and replaces nothing, is unwrapped."""
        leader = self._sets.leader
        edits = {leader((OLD, line)) for line in self._deleted if self._old.is_code(line)}
        for wrapper in self._wrappers:
            lines = wrapper.own_lines
            if all(line in self._added and leader((NEW, line)) not in edits for line in lines):
                self._sets.join_lines(new=lines)
                self._unwrapped.update(dict.fromkeys(lines, wrapper))

    def _join_prose(self, hunk: Hunk) -> None:
        new, sets = self._new, self._sets
        if all(map(new.is_blank, hunk.new)):
            sets.join_lines(hunk.old, hunk.new)
            return
        comments = [line for line in hunk.new if line in new.comments]
        for above, below in pairwise(comments):
            if below == above + 1 and self._are_one_comment(above, below):
                sets.join((NEW, above), (NEW, below))
        for line in hunk.new:
            if new.is_blank(line) and (NEW, line) not in sets and line not in new.comments:
                self._file.spacing.add(line)
        self._join_deleted_prose(hunk)

    def _are_one_comment(self, above: int, below: int) -> bool:
        new, steps = self._new, self._authorship.added
        if new.comment_lines[above] == new.comment_lines[below]:
            return True
        if steps.get(above) != steps.get(below):
            return False
        return self._is_old_code(above) == self._is_old_code(below)

    def _is_old_code(self, comment: int) -> bool:
        """Whether a comment is a deleted line, switched off."""
        marks = "".join(self._new.language.comment_marks)
        return self._new.text[comment].strip().lstrip(marks).lstrip() in self._deleted_code

    def _join_deleted_prose(self, hunk: Hunk) -> None:
        """Deleted comments and blank lines go with what was written in their place.

        Failing that, they go with the deleted code below them.
        """
        old, new, sets = self._old, self._new, self._sets
        partners = self._file.partners
        reworded = {partners[line] for line in hunk.new if line in partners and new.is_prose(line)}
        prose = [line for line in hunk.new if new.is_prose(line)]
        written = [line for line in hunk.new if line not in self._file.spacing]
        for is_code, group in groupby(hunk.old, old.is_code):
            run = list(group)
            if is_code:
                continue
            sets.join_lines(run)
            if not reworded.isdisjoint(run):
                continue
            place = self._file.anchors[run[0]]
            if any(map(old.is_prose, run)) and place in hunk.new and new.is_prose(place):
                sets.join_lines(run, [place])
            elif run[-1] + 1 in hunk.old:
                sets.join_lines([run[-1], run[-1] + 1])
            elif run[0] - 1 in hunk.old:
                sets.join_lines([run[0], run[0] - 1])
            else:
                sets.join_lines(run, (prose or written)[:1])

    def _join_reindented_lines(self, hunk: Hunk) -> None:
        """A line that moved into or out of a block goes with that block's header."""
        for line in hunk.new:
            before = self._file.partners.get(line)
            if before is None:
                continue
            shift = self._new.indent(line) - self._old.indent(before)
            if shift > 0:
                header = _changed_header(self._new, line, self._added)
                if header is not None and header not in self._unwrapped:
                    self._sets.join((NEW, line), (NEW, header))
            elif shift < 0:
                header = _changed_header(self._old, before, self._deleted)
                if header is not None:
                    self._sets.join((NEW, line), (OLD, header))

    def _make_pieces(self) -> None:
        file = self._file
        pieces: dict[Hashable, Piece] = {}

        def piece_of(side: str, line: int) -> Piece:
            leader = self._sets.leader((side, line))
            if leader not in pieces:
                pieces[leader] = Piece(file, Kind.LINES)
            return pieces[leader]

        for hunk in self._hunks:
            for line in hunk.new:
                if line not in file.spacing:
                    piece_of(NEW, line).added.append(line)
            for line in hunk.old:
                piece_of(OLD, line).deleted.append(line)
        for piece in pieces.values():
            file.add(piece)
        for line, wrapper in self._unwrapped.items():
            if line == wrapper.own_lines[0]:
                body = wrapper.body.items()
                file.adders[line].unwraps = {at: by for at, by in body if at in file.adders}

    def _describe(self, hunk: Hunk) -> None:
        file = self._file
        adders = list(dict.fromkeys(file.adders[line] for line in hunk.new if line in file.adders))
        deleters = list(dict.fromkeys(file.deleters[line] for line in hunk.old))
        file.edits.append(list(dict.fromkeys(adders + deleters)))
        deletions = [piece for piece in deleters if piece.deleted_code and not piece.added_code]
        if not deletions:
            return
        depth = min(self._old.indent(line) for piece in deletions for line in piece.deleted_code)
        insertions = []
        for piece in self._outermost(adders):
            first = piece.added_code[0]
            # What is written after the block has ended replaces nothing in it.
            if self._new.indent(first) >= depth and first not in self._bystanders:
                insertions.append(piece)
        if insertions:
            file.rewrites.append(Rewrite(tuple(deletions), tuple(insertions)))

    def _outermost(self, pieces: list[Piece]) -> list[Piece]:
        """Leave out prose, and pieces nested in another piece's new statement."""
        found = []
        covered_to = -1
        for piece in pieces:
            code = piece.added_code
            if not code or code[0] < covered_to:
                continue
            found.append(piece)
            statement = self._new.statement_starting(code[0])
            if statement and code[0] not in self._file.partners and not piece.unwraps:
                covered_to = statement.lines.stop
        return found


def _changed_header(outline: Outline, line: int, changed: set[int]) -> int | None:
    """The innermost changed line that opens a statement or a block around `line`."""
    if line in outline.owners:
        for statement in outline.owners[line].lineage():
            if statement.lines.start < line and statement.lines.start in changed:
                return statement.lines.start
            if statement.block and statement.parent and statement.block.header in changed:
                return statement.block.header
    return None
