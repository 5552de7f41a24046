"""Changes of layout that leave the syntax tree and the comments as they were.

Beside a real change, new layout is often what the formatter asks for. So it is sure only where
a file has no other change, on a branch that says nothing of formatting.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from git_trim.branch import Branch
from git_trim.change.content import content_without
from git_trim.change.model import CutFile, Kind, Piece
from git_trim.languages import language_of
from git_trim.languages.nodes import decode, find, parse
from git_trim.result import Reason, Strength
from git_trim.roles import role_of
from git_trim.rules.facts import Facts
from git_trim.rules.protection import paths_with_attribute
from git_trim.rules.rule import Example, Hit, Rule, Twin

_LAYOUT = re.compile(r"""[\s'",;()\\]+""")
_SPEAKS_OF_FORMATTING = re.compile(
    r"(?i)format|fmt\b|styl|lint|prettier|\bblack\b|\bruff\b|biome|clippy|rubocop|pep ?8|flake8|"
    r"pre-commit|white ?space|indent|\balign|\bwrap|\bspac(es?|ing)\b|\btabs?\b|quotes|semicolon|"
    r"commas?\b|line.(ending|length)|\b(cr)?lf\b|\beol\b|newline|blank line|tidy|readab|cosmetic|"
    r"\bci\b|checker|convention|\b[a-z]{1,3}\d{3,4}\b"  # A checker, or the code of its rule.
)
_FORMATTER_SETTINGS = re.compile(r"(?i)format|fmt|prettier|lint|ruff|black|biome|editorconfig|eol=")
_FORMATTERS_FILE = re.compile(
    r"\.?(pre-commit-config|prettier|clang-format|rustfmt|ruff|biome)[^/]*$"
)
# A commit that lays out more files than this may be about that, in words that we do not know.
_MOST_STRAY_FILES = 2
_MOST_PARSES = 12  # For one file. Each takes as long as the file is.


def find_layout_changes(facts: Facts) -> Iterator[Hit]:
    hits = [*_converted_endings(facts)]
    for file in facts.files:
        if file.new and file.change.old and file.pieces[0] not in facts.protected:
            hits += _relaid(facts, file)
    found = {piece for hit in hits for piece in hit.pieces}
    if not hits or found.issuperset(facts.change.pieces) or _changes_a_formatter(facts.branch):
        return
    said = "\n".join(commit.message for commit in facts.branch.span.commits)
    is_spoken_of = _SPEAKS_OF_FORMATTING.search(said)
    is_a_sweep = len({piece.file for piece in found}) > _MOST_STRAY_FILES
    for hit in hits:
        messages = dict.fromkeys(one for piece in hit.pieces for one in facts.messages_of(piece))
        if any(map(_SPEAKS_OF_FORMATTING.search, messages)):
            continue
        piece = hit.pieces[0]
        may_be_meant = facts.may_be_a_purpose(piece) or (is_a_sweep and facts.purpose_of(piece))
        if not hit.doubt and (is_spoken_of or may_be_meant):
            hit = replace(hit, doubt="But a commit's message may describe it.")
        yield hit


def _changes_a_formatter(branch: Branch) -> bool:
    for change in branch.changes:
        if role_of(change.path) in (Reason.MANIFEST, Reason.CI):
            added = [change.new_lines[line] for hunk in change.hunks for line in hunk.new]
            if _FORMATTER_SETTINGS.search(change.path + decode(b"".join(added))):
                return True
    return False


def _converted_endings(facts: Facts) -> Iterator[Hit]:
    """Except where attributes have git convert them: the old ones would never look committed."""
    pieces = [piece for piece in facts.change.pieces if piece.kind is Kind.ENDINGS]
    pieces = [piece for piece in pieces if language_of(piece.path)]
    if not pieces:
        return
    by_git = paths_with_attribute(facts.branch, [piece.path for piece in pieces], ("text", "eol"))
    for piece in pieces:
        if piece.path in by_git:
            continue
        lines = piece.file.change.new_lines
        doubt = ""
        if lines[0].startswith(b"#!") and not lines[0].endswith(b"\r\n"):
            doubt = "But a script does not start with the old ones."
        yield Hit([piece], "Converts the line endings.", doubt, is_inert=True)


def _relaid(facts: Facts, file: CutFile) -> list[Hit]:
    pieces = [
        piece for piece in file.pieces if piece.kind is Kind.LINES and piece not in facts.sure
    ]
    groups = list(_groups_with_the_same_text(pieces))
    relaid = {piece for group in groups for piece in group}
    others = [piece for piece in pieces if piece not in relaid]
    is_all = not others and all(piece.kind is not Kind.RENAME for piece in file.pieces)
    if is_all and pieces and _Meaning(file).is_the_same_without(relaid):
        doubt = "But the project's formatter may call for it." if _has_a_formatter(facts) else ""
        return [Hit(pieces, "Changes only the layout of this file.", doubt, is_inert=True)]
    groups = [group for group in groups if not _only_aligns(group)]
    doubt = "But the file has other changes, which may call for it."
    verified = _Meaning(file).verified(groups)
    return [Hit(group, "Changes only the layout.", doubt) for group in verified]


def _has_a_formatter(facts: Facts) -> bool:
    return any(map(_FORMATTERS_FILE.match, facts.mentions.base_paths))


def _only_aligns(group: Sequence[Piece]) -> bool:
    """Beside a real change, that is what a formatter does to the lines around it."""
    file = group[0].file
    assert file.old and file.new
    before = [file.old.text[line].split() for piece in group for line in piece.deleted_code]
    after = [file.new.text[line].split() for piece in group for line in piece.added_code]
    return before == after


class _Meaning:
    """What a file says: its syntax tree, its comments, and their order among its words."""

    def __init__(self, file: CutFile) -> None:
        self._file = file
        self._at_the_tip: object = None
        self._parses_left = _MOST_PARSES

    def is_the_same_without(self, pieces: Set[Piece]) -> bool:
        self._parses_left -= 1
        if self._at_the_tip is None:
            self._at_the_tip = self._without(set())
        return self._without(pieces) == self._at_the_tip

    def verified(self, groups: list[list[Piece]]) -> list[list[Piece]]:
        """Tries them all at once, and then by halves."""
        if not groups or self._parses_left <= 0:
            return []
        if self.is_the_same_without({piece for group in groups for piece in group}):
            return groups
        if len(groups) == 1:
            return []
        half = len(groups) // 2
        return self.verified(groups[:half]) + self.verified(groups[half:])

    def _without(self, pieces: Set[Piece]) -> object:
        assert self._file.new
        language = self._file.new.language
        content = content_without(self._file, pieces)
        comments = [node.text() for node in find(parse(language.name, content), language.comments)]
        lines = [line.strip() for comment in comments for line in comment.splitlines()]
        return language.shape(content), lines, _LAYOUT.sub("", decode(content))


def _groups_with_the_same_text(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Pieces that add what they delete, alone or with their neighbours, as when a line is split.

    A running sum of the letters comes back to an earlier value at the end of such a group.
    """
    starts = {0: 0}
    balance = 0
    for end, piece in enumerate(pieces, 1):
        before, after = _texts([piece])
        balance += sum(after.encode()) - sum(before.encode())
        group = list(pieces[starts.get(balance, end) : end])
        if group and len(set(_texts(group))) == 1:
            yield group
            starts.clear()
        starts[balance] = end


def _texts(pieces: Sequence[Piece]) -> tuple[str, str]:
    """What they delete and what they add, less its layout."""
    old, new = pieces[0].file.old, pieces[0].file.new
    assert old and new
    before = old.source(sorted(line for piece in pieces for line in piece.deleted))
    after = new.source(sorted(line for piece in pieces for line in piece.added))
    return _LAYOUT.sub("", before), _LAYOUT.sub("", after)


COSMETIC = Rule(
    "cosmetic",
    Strength.SURE,
    "A file whose line endings were converted, or in which only the layout changed.",
    find_layout_changes,
    [
        Example(
            {
                "cart.py": "-RATE = 1\n+RATE = 2",
                "tax.py": """
                ~KINDS = ['food','tools']
                !KINDS = ["food", "tools"]
                """,
            },
            message="Double the rate",
            kept_if=[
                Twin(
                    "The branch speaks of formatting", "the rate", "the rate, and run the formatter"
                ),
                Twin("The file has another change", '"tools"]', '"tools"]\n+LIMIT = 1'),
                Twin("A string changes", '"food"', '"food "'),
                Twin("It is a comment's text", "KINDS", "# KINDS"),
                Twin("The branch has nothing else", "-RATE = 1\n+", "."),
            ],
        )
    ],
    Reason.COSMETIC,
    rank=0.25,
    yields_to_the_author=True,
)
