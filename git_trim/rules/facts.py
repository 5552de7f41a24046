"""What a rule may look at. Whatever is dear is worked out once, when it is first asked for."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from git_trim.branch import Branch
from git_trim.change.building import Change
from git_trim.change.model import CutFile, Piece
from git_trim.languages.base import WORD
from git_trim.rules.finding import Finding
from git_trim.rules.mentions import Mentions
from git_trim.rules.messages import count_purposes, states_a_purpose
from git_trim.rules.patterns import applies_to, find_matches
from git_trim.trajectory.commits import read_commit_steps
from git_trim.trajectory.model import Authorship, Trajectory

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from git_trim.rules.protection import Protection


class Facts:
    def __init__(
        self,
        branch: Branch,
        change: Change,
        protected: Mapping[Piece, Protection],
        mentions: Mentions,
        started: Collection[str],
    ) -> None:
        self.branch = branch
        self.change = change
        self.files = change.files
        self.protected = protected
        self.started = started  # The files that the test commands run as programs.
        self.mentions = mentions
        #: What the rules before this one have found.
        self.sure: dict[Piece, Finding] = {}
        self.suggested: dict[Piece, Finding] = {}
        #: Pieces of which no rule may be sure, each with the reason.
        self.doubts: dict[Piece, str] = {}
        self._matches: dict[tuple[CutFile, str], list[SgNode]] = {}
        self._starts: dict[tuple[CutFile, str], set[int]] = {}
        self._lines: dict[tuple[CutFile, str], list[int]] = {}

    def matches(self, file: CutFile, pattern_id: str) -> list[SgNode]:
        """The nodes of the file's tip, old and new, that match one of its language's patterns."""
        key = (file, pattern_id)
        if key not in self._matches:
            self._matches[key] = []
            if file.new and applies_to(file.change.path, file.new.language.name, pattern_id):
                self._matches[key] = find_matches(file.new.root, file.new.language.name, pattern_id)
        return self._matches[key]

    def is_a(self, pattern_id: str, file: CutFile, node: SgNode) -> bool:
        """Whether a match of the pattern starts where the node does."""
        key = (file, pattern_id)
        if key not in self._starts:
            self._starts[key] = {found.range().start.index for found in self.matches(*key)}
        return node.range().start.index in self._starts[key]

    def lines_of(self, file: CutFile, pattern_id: str) -> list[int]:
        """The lines on which matches of the pattern start, in order."""
        key = (file, pattern_id)
        if key not in self._lines:
            self._lines[key] = [node.range().start.line for node in self.matches(*key)]
        return self._lines[key]

    def pieces_at(self, file: CutFile, lines: Iterable[int]) -> list[Piece]:
        """The pieces that add these lines of the tip, counted from 0."""
        if not file.adders:
            return list(file.pieces)  # The file is not cut.
        found = [file.adders[line] for line in lines if line in file.adders]
        return list(dict.fromkeys(found))

    def new_statement(
        self, file: CutFile, node: SgNode, beside: Sequence[SgNode] = ()
    ) -> list[Piece]:
        """The pieces of a statement that is all new, and is the node and no more.

        Its lines may also hold a comment, and the nodes in `beside`.
        """
        assert file.new
        line = node.range().start.line
        statement = file.new.owners.get(line)
        if line not in file.adders or statement is None:
            return []
        if file.adders[line].inserted is not statement:
            return []
        rest = file.new.source(range(line, statement.lines.stop))
        for part in (node, *beside):
            rest = rest.replace(part.text().strip(), "", 1)
        rest = rest.strip().lstrip("; ")
        if rest and not rest.startswith(file.new.language.comment_marks):
            return []
        return self.pieces_at(file, statement.lines)

    def with_comments(self, pieces: Sequence[Piece]) -> list[Piece]:
        """The pieces, and the new comments that describe nothing else."""
        chosen = dict.fromkeys(pieces)
        for piece in pieces:
            for comment in self._comments_on.get(piece, ()):
                if all(code in chosen for code in self.change.described[comment]):
                    chosen[comment] = None
        return list(chosen)

    def has_moved(self, piece: Piece) -> bool:
        """Whether the change deletes the same words elsewhere, so that the base had this code."""
        lines = piece.file.change.new_lines
        words = _words(lines[line] for line in piece.added_code)
        return f" {words} " in self._deleted_words

    def is_by_an_agent(self, piece: Piece) -> bool:
        steps = self.branch.trajectory.steps
        return bool(piece.steps) and all(steps[number].by_agent for number in piece.steps)

    def commits_of(self, piece: Piece) -> list[int]:
        """The commits that wrote it, as indexes of the span's. None if it is not committed."""
        if self._by_commit is self.branch.trajectory:
            numbers = set(piece.steps)
        else:
            authorship = self._by_commit.authorship.get(piece.path, Authorship())
            numbers = {authorship.added[n] for n in piece.added if n in authorship.added}
            numbers |= {authorship.deleted[n] for n in piece.deleted if n in authorship.deleted}
            if not (piece.added or piece.deleted) and authorship.last_step is not None:
                numbers.add(authorship.last_step)
        return sorted(number for number in numbers if number < len(self.branch.span.commits))

    def messages_of(self, piece: Piece) -> list[str]:
        return [self.branch.span.commits[number].message for number in self.commits_of(piece)]

    def purpose_of(self, piece: Piece) -> str:
        """What the author said of the commits that wrote it, where that states a purpose."""
        return "\n".join(filter(states_a_purpose, self.messages_of(piece)))

    def may_be_a_purpose(self, piece: Piece) -> bool:
        """Whether its commit lists more purposes than it has other places that could serve them."""
        for number in self.commits_of(piece):
            purposes = count_purposes(self.branch.span.commits[number].message)
            if purposes > 1:
                places = self._places_by_commit.get(number, set())
                own = 1 if _place(piece) in places else 0
                if len(places) - own < purposes:
                    return True
        return False

    @cached_property
    def _places_by_commit(self) -> dict[int, set[tuple[str, str | None]]]:
        """The functions of the base's files, or else the files, that each commit changes."""
        places: dict[int, set[tuple[str, str | None]]] = {}
        for piece in self.change.pieces:
            if piece.file.change.old and not piece.is_prose and piece not in self.protected:
                for number in self.commits_of(piece):
                    places.setdefault(number, set()).add(_place(piece))
        return places

    @cached_property
    def _by_commit(self) -> Trajectory:
        """Logs and checkpoints have finer steps than commits, but no messages of their own."""
        branch = self.branch
        commits = [commit.id for commit in branch.span.commits]
        if [step.commit for step in branch.trajectory.steps] == commits:
            return branch.trajectory
        return read_commit_steps(branch.store, branch.span, branch.changes)

    @cached_property
    def _comments_on(self) -> dict[Piece, list[Piece]]:
        """Each comment is filed under its first piece of code."""
        comments: dict[Piece, list[Piece]] = {}
        for comment, code in self.change.described.items():
            if code and not comment.deleted:
                comments.setdefault(code[0], []).append(comment)
        return comments

    @cached_property
    def _deleted_words(self) -> str:
        lines = []
        for change in self.branch.changes:
            for hunk in change.hunks:
                lines += change.old_lines[hunk.old.start : hunk.old.stop]
        return f" {_words(lines)} "


def lines_in(lines: Sequence[int], span: range) -> Sequence[int]:
    """Those of the sorted lines that lie in the span."""
    return lines[bisect_left(lines, span.start) : bisect_left(lines, span.stop)]


def _place(piece: Piece) -> tuple[str, str | None]:
    return piece.path, piece.within


def _words(lines: Iterable[bytes]) -> str:
    return " ".join(WORD.findall(b"".join(lines).decode(errors="replace")))
