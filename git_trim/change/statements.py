"""Cutting a parsed file's hunks at the borders of its statements."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from itertools import groupby, pairwise

from git_trim.change.alignment import pair_lines, statement_hunks
from git_trim.change.model import CutFile, Kind, Piece, Rewrite
from git_trim.change.spacers import find_spacers
from git_trim.git.store import Hunk
from git_trim.languages.outline import Outline
from git_trim.trajectory.model import Authorship

OLD, NEW = "old", "new"
# In a longer table or literal, edits in different places are separate pieces.
_LONGEST_INDIVISIBLE_STATEMENT = 15
_FURTHEST_RESPACED = 200  # Lines searched for a comment's new self.
#: A comment that is left-over work rather than a word about the code below it.
LEFTOVER_COMMENT = re.compile(
    r"\s*(#|//|/\*)\s*((DEBUG|TEMP|TMP|WIP)\b|"
    r"(TODO|FIXME|XXX)(\(\w+\))?\W*(\w+( (this|here|me|later))*)?\W*$|"
    r"(print\w*!?|console\.\w+|dbg!|breakpoint)\()"
)
_CODE_IN_A_COMMENT = re.compile(
    r"\s*(#|//) +(return \S+(, \S+)*( [-+*/] \S+)*|(return )?[\w.:]+\(.*\)|.*\S\);|"
    r"(let|const|var) .*=.*;?|"
    r"[\w.\[\]]+ [-+]?= [\w.]+\(.*\)|(if|for|while|else)\b.*[(=].*[:{]|})\s*"
)


def is_commented_code(comment: str) -> bool:
    lines = comment.splitlines()
    return bool(lines) and all(map(_CODE_IN_A_COMMENT.fullmatch, lines))


class StatementCutter:
    """Joins changed lines that belong together; each set that remains is a piece."""

    def __init__(self, file: CutFile, old: Outline, new: Outline, authorship: Authorship) -> None:
        self.file, self.old, self.new = file, old, new
        self.steps, self._replacements = authorship.added, authorship.replacements
        self.hunks = statement_hunks(file.change, old, new)
        self.added = {line for hunk in self.hunks for line in hunk.new}
        self.deleted = {line for hunk in self.hunks for line in hunk.old}
        self._deleted_texts = {old.text[n].strip() for n in self.deleted if old.is_code(n)}
        self.partners = file.partners
        self.spacing: set[int] = set()
        self._bystanders: set[int] = set()
        self._respaced: dict[int, int] = {}  # Comments and blank lines, with their old selves.
        self._leaders: dict[Hashable, Hashable] = {}

    def cut(self) -> None:
        for hunk in self.hunks:
            self._join_statements(hunk)
            self._join_edited_lines(hunk)
        for hunk in self.hunks:
            self._join_reindented_lines(hunk)
            self._join_prose(hunk)
        self._make_pieces()
        for hunk in self.hunks:
            self._describe(hunk)

    def _leader(self, item: Hashable) -> Hashable:
        leaders = self._leaders
        while (leader := leaders.setdefault(item, item)) != item:
            leaders[item] = leaders[leader]
            item = leader
        return item

    def _join(self, one: Hashable, other: Hashable) -> None:
        self._leaders[self._leader(one)] = self._leader(other)

    def _join_all(self, old: Iterable[int] = (), new: Iterable[int] = ()) -> None:
        items = [*((OLD, line) for line in old), *((NEW, line) for line in new)]
        for item in items:
            self._join(item, items[0])

    def _join_statements(self, hunk: Hunk) -> None:
        sides = (OLD, self.old, hunk.old, self.deleted), (NEW, self.new, hunk.new, self.added)
        for side, outline, lines, changed in sides:
            for line in lines:
                owner = outline.owners.get(line)
                if not outline.is_code(line) and (not owner or owner.is_compound):
                    continue
                key: Hashable = owner or (side, hunk)
                is_long = owner and len(owner.lines) > _LONGEST_INDIVISIBLE_STATEMENT
                if owner and is_long and not owner.is_compound and owner.lines[0] not in changed:
                    key = (owner, hunk)
                self._join((side, line), key)

    def _join_edited_lines(self, hunk: Hunk) -> None:
        old, new = (
            list(filter(self.old.is_code, hunk.old)),
            list(filter(self.new.is_code, hunk.new)),
        )
        beside = {at for at, line in enumerate(new) if line not in self._replacements}
        found = pair_lines(
            [self.old.text[n] for n in old],
            [self.new.text[n] for n in new],
            beside if len(beside) < len(new) else (),
        )
        pairs = [(old[i], new[j]) for i, j in found]
        for before, after in pairs:
            self.partners[after] = before
            self._join((OLD, before), (NEW, after))
        edges = [(hunk.old.start - 1, hunk.new.start - 1), *pairs, (hunk.old.stop, hunk.new.stop)]
        paired = {self._leader((NEW, after)) for _, after in pairs}
        for (old_from, new_from), (old_to, new_to) in pairwise(edges):
            gap = range(old_from + 1, old_to)
            self.file.anchors.update(dict.fromkeys(gap, new_from + 1))
            if old_to in hunk.old:
                self.file.anchors[old_to] = new_to
            if gap and not any(map(self.old.is_code, gap)):
                self._find_respaced(gap, range(new_from + 1, new_to))
            gone = self._unpaired(OLD, self.old, gap, paired)
            come = self._unpaired(NEW, self.new, range(new_from + 1, new_to), paired)
            if gone and (replacing := self._replacing(come)) != come:
                self._bystanders.update(set(come) - set(replacing))
                self.file.anchors.update(dict.fromkeys(gap, replacing[0]))
                come = replacing
            one_for_one = len({self._leader((NEW, line)) for line in come}) == 1
            self._join_all(gone, come if gone and one_for_one else ())
            if gone and one_for_one and self._are_block_headers(gone[0], come[0]):
                self.partners[come[0]] = gone[0]

    def _find_respaced(self, gap: range, rewritten: range) -> None:
        """Comments and blank lines whose white space changed must be neither lost nor doubled."""
        old, new = self.old, self.new
        texts = [None if (NEW, n) in self._leaders else new.text[n].strip() for n in rewritten]
        at = 0
        for _, run in groupby(gap, lambda line: line if old.is_blank(line) else None):
            lines = list(run)
            self.file.anchors.update(dict.fromkeys(lines, rewritten.start + at))
            wanted = [old.text[line].strip() for line in lines]
            places = range(at, min(len(texts), at + _FURTHEST_RESPACED))
            found = next((n for n in places if texts[n : n + len(lines)] == wanted), None)
            if found is not None and not any((OLD, line) in self._leaders for line in lines):
                at = found + len(lines)
                self._respaced.update(zip(rewritten[found:at], lines, strict=True))
                self.file.anchors.update(zip(lines, rewritten[found:at], strict=True))

    def _replacing(self, lines: list[int]) -> list[int]:
        """Less the statements that other steps only put beside the replacement."""
        heirs = {self._leader((NEW, line)) for line in lines if line in self._replacements}
        kept = [line for line in lines if self._leader((NEW, line)) in heirs]
        # Old lines must not come back inside a block that they were never in.
        is_outermost = kept and self.new.indent(kept[0]) <= min(map(self.new.indent, lines))
        return kept if is_outermost else lines

    def _are_block_headers(self, before: int, after: int) -> bool:
        owners = self.old.owners.get(before), self.new.owners.get(after)
        return all(owner and owner.is_compound for owner in owners)

    def _unpaired(
        self, side: str, outline: Outline, lines: range, paired: set[Hashable]
    ) -> list[int]:
        leaders = {self._leader(leader) for leader in paired} if lines else set()
        return [n for n in lines if outline.is_code(n) and self._leader((side, n)) not in leaders]

    def _join_reindented_lines(self, hunk: Hunk) -> None:
        """A line that moved into or out of a block goes with that block's header."""
        for line in hunk.new:
            if (before := self.partners.get(line)) is None:
                continue
            shift = self.new.indent(line) - self.old.indent(before)
            side, outline, at = (NEW, self.new, line) if shift > 0 else (OLD, self.old, before)
            if not shift or at not in outline.owners:
                continue
            changed = self.added if shift > 0 else self.deleted
            headers = (s.lines.start for s in outline.owners[at].lineage() if s.lines.start < at)
            if (header := next((n for n in headers if n in changed), None)) is not None:
                self._join((NEW, line), (side, header))

    def _join_prose(self, hunk: Hunk) -> None:
        old, new = self.old, self.new
        if not any(not new.is_blank(line) for line in hunk.new):
            self._join_all(hunk.old, hunk.new)
            return
        respaced = [line for line in hunk.new if line in self._respaced]
        runs = [list(run) for prose, run in groupby(hunk.new, self._is_new_prose) if prose]
        for run in runs:
            self._join_added_prose(run, hunk)
        unjoined = (line for line in hunk.new if (NEW, line) not in self._leaders)
        self.spacing.update(line for line in unjoined if line not in self._respaced)
        # Deleted comments and blank lines go with the deleted code below them, or else with what
        # was written in their place.
        replacement = runs[0][0] if runs else next(n for n in hunk.new if n not in self.spacing)
        last_code = next(filter(old.is_code, reversed(hunk.old)), None)
        host = (NEW, replacement) if last_code is None else (OLD, last_code)
        for line in reversed(hunk.old):
            if old.is_code(line):
                host = (OLD, line)
            elif (OLD, line) not in self._leaders or last_code is None:
                self._join((OLD, line), host)
        for line in respaced:
            self._join((NEW, line), (OLD, self._respaced[line]))

    def _is_new_prose(self, line: int) -> bool:
        return self.new.is_prose(line) and line not in self._respaced

    def _join_added_prose(self, run: list[int], hunk: Hunk) -> None:
        new = self.new
        for (_, is_docstring, is_leftover), part in groupby(run, self._kind_of_prose):
            lines = list(part)
            self._join_all(new=lines)
            below = next((n for n in range(lines[-1], hunk.new.stop) if not new.is_prose(n)), None)
            if is_docstring:
                parent = new.owners[lines[0]].parent
                header = parent.lines.start if parent else -1
                if header in self.added and header not in self.partners:
                    self._join((NEW, lines[0]), (NEW, header))
            elif is_leftover or (lines == run and is_commented_code(new.source(run))):
                continue
            elif below is not None and new.is_code(below):
                if self.steps.get(lines[0]) == self.steps.get(below):
                    self._join((NEW, lines[0]), (NEW, below))

    def _kind_of_prose(self, line: int) -> tuple[int | None, bool, bool]:
        text = self.new.text[line]
        if line in self.new.docstrings:
            return None, True, False
        # A block comment is indivisible, whoever wrote its lines.
        if (
            not text.lstrip().startswith(("#", "//"))
            and not text.count("/*") == text.count("*/") > 0
        ):
            return None, False, False
        is_old_code = text.strip().lstrip("#/ ") in self._deleted_texts
        return self.steps.get(line), False, is_old_code or bool(LEFTOVER_COMMENT.match(text))

    def _make_pieces(self) -> None:
        file, pieces = self.file, dict[Hashable, Piece]()
        for hunk in self.hunks:
            lines = [(NEW, n) for n in hunk.new if n not in self.spacing]
            for side, line in lines + [(OLD, n) for n in hunk.old]:
                if (leader := self._leader((side, line))) not in pieces:
                    pieces[leader] = Piece(file, Kind.LINES)
                piece = pieces[leader]
                (piece.added if side == NEW else piece.deleted).append(line)
                (file.adders if side == NEW else file.deleters)[line] = piece
        file.pieces += pieces.values()

    def _describe(self, hunk: Hunk) -> None:
        file = self.file
        adders = list(dict.fromkeys(filter(None, map(file.adders.get, hunk.new))))
        deleters = list(dict.fromkeys(file.deleters[line] for line in hunk.old))
        file.edits.append(list(dict.fromkeys(adders + deleters)))
        deletions = tuple(p for p in deleters if p.deleted_code and not p.added_code)
        depth = min((self.old.indent(n) for p in deletions for n in p.deleted_code), default=0)
        # What is written after the block has ended replaces nothing in it.
        within = [p for p in self._outermost(adders) if self.new.indent(p.added_code[0]) >= depth]
        insertions = tuple(p for p in within if p.added_code[0] not in self._bystanders)
        if deletions and insertions:
            file.rewrites.append(Rewrite(deletions, insertions))
        file.spacers += find_spacers(file, self.new, hunk.new, adders)

    def _outermost(self, pieces: list[Piece]) -> tuple[Piece, ...]:
        """Leave out prose, and pieces nested in another piece's new statement."""
        found, covered_to = [], -1
        for piece in pieces:
            if (code := piece.added_code) and code[0] >= covered_to:
                found.append(piece)
                if code[0] not in self.partners and (owner := self.new.owners.get(code[0])):
                    covered_to = owner.lines.stop if owner.lines.start == code[0] else covered_to
        return tuple(found)
