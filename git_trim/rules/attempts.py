"""The pieces that may be failed attempts at a fix: the half of "abandoned" that needs no test.

The search adds the other half: the failing test runs the piece, failed in the same way after
its step, and passes without it. Even so, a check that refuses something or the closing of a file
may be right though it mended nothing. So only code that just computes a value is sure.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from git_trim.change.model import CutFile, Piece, numbers
from git_trim.languages.base import WORD
from git_trim.languages.nodes import line_range
from git_trim.languages.outline import Statement
from git_trim.result import Reason, Strength
from git_trim.rules.comments import comment_above, trailing_comment
from git_trim.rules.facts import Facts, lines_in
from git_trim.rules.messages import ISSUE, count_purposes, speaks_of, states_a_purpose
from git_trim.rules.patterns import find_matches
from git_trim.rules.rule import Hit, Rule

# A plain form may still guard something, as `name = escape(name)` does.
_GUARDS = re.compile(
    r"(?i)lock|mutex|acquire|release|close|dispose|free|auth|admin|permi|allow|deny|denied|forbid|"
    r"valid|verif|ensure|require|escape|quote|saniti|redact|mask|basename|secret|passw|token|"
    r"credential|api_?key|environ|getenv|process\.env|secur|tls|ssl|hash|crypt|timeout|"
    r"safe|\beval\b|\bexec\b|shell"
)
_SHORTEST_SECRET = 6


def find_attempts(facts: Facts) -> dict[Piece, Strength]:
    """Each with the most that can be said of it, should the search find the link."""
    last_steps = _last_step_of_each_commit(facts)
    found: dict[Piece, Strength] = {}
    for file in facts.files:
        pieces = [piece for piece in file.pieces if _may_be_an_attempt(facts, piece, last_steps)]
        found.update(dict.fromkeys(pieces, Strength.SUGGESTED))
        if pieces:
            for piece in _computing_pieces(facts, pieces):
                if not _shares_a_commit(facts, piece):
                    found[piece] = Strength.SURE
    return found | dict.fromkeys(_serving_doubtful_code(facts, found), Strength.SUGGESTED)


def _serving_doubtful_code(facts: Facts, found: dict[Piece, Strength]) -> Iterator[Piece]:
    """A value may be computed for a check of the same step, and an import takes its users along."""
    doubtful = [piece for piece in found if found[piece] is Strength.SUGGESTED]
    places = {(piece.file, piece.function, piece.step) for piece in doubtful if piece.function}
    users = numbers(doubtful)
    for piece in found.keys() - doubtful:
        along = facts.change.choice_needs.close(frozenset(), [piece.number]) or ()
        if (piece.file, piece.function, piece.step) in places or not users.isdisjoint(along):
            yield piece


def _last_step_of_each_commit(facts: Facts) -> dict[int, int]:
    last: dict[int, int] = {}
    for piece in facts.change.pieces:
        if piece.step is not None and piece not in facts.protected and piece not in facts.sure:
            for commit in facts.commits_of(piece):
                last[commit] = max(piece.step, last.get(commit, 0))
    return last


def _may_be_an_attempt(facts: Facts, piece: Piece, last_steps: dict[int, int]) -> bool:
    if piece in facts.protected or piece in facts.sure or piece.is_prose:
        return False
    if piece.step is None or piece.file.change.new is None:
        return False
    # A log or checkpoints may show several steps in one commit. Its purpose is the last one's.
    for number in facts.commits_of(piece):
        if states_a_purpose(facts.branch.span.commits[number].message):
            if piece.step >= last_steps.get(number, 0):
                return False
    return True


def _shares_a_commit(facts: Facts, piece: Piece) -> bool:
    """Whether its commit's message may be about this earlier step too."""
    purpose = facts.purpose_of(piece)
    file = piece.file
    if not (purpose and file.old and file.new):
        return False
    has_several_purposes = max(map(count_purposes, facts.messages_of(piece))) > 1
    new_words = set(WORD.findall(file.new.source(piece.added_code))) - file.old.words
    return has_several_purposes or speaks_of(purpose, new_words)


def _computing_pieces(facts: Facts, pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Of one file. All the pieces of a new block share its answer."""
    file = pieces[0].file
    if not (file.old and file.new):
        return
    guarding = _guarding_functions(facts, file)
    answers: dict[Statement, bool] = {}
    for piece in pieces:
        if not piece.added_code or _loses_a_guard(piece):
            continue
        outermost = (piece, *piece.enclosing)[-1]
        if _cites_a_source(piece) or _cites_a_source(outermost):
            continue
        statement = file.new.owners.get((outermost.added_code or piece.added_code)[0])
        if statement is None:
            continue
        if statement not in answers:
            answers[statement] = _only_computes(facts, file, statement, guarding)
        if answers[statement]:
            yield piece


def _cites_a_source(piece: Piece) -> bool:
    """A ticket or a link in its comment states a purpose, though the commit does not."""
    if not piece.added_code:
        return False
    comment = comment_above(piece) + trailing_comment(piece)
    return bool(ISSUE.search(comment)) or "://" in comment


def _only_computes(facts: Facts, file: CutFile, statement: Statement, guarding: set[str]) -> bool:
    assert file.new
    lines = list(filter(file.new.is_code, statement.lines))
    code = file.new.source(lines)
    if _GUARDS.search(code) or not guarding.isdisjoint(WORD.findall(code)):
        return False
    if lines_in(facts.lines_of(file, "refusal"), statement.lines):
        return False
    if file.is_inserted(statement.lines) and _only_defines(facts, file, statement):
        return True
    if file.new.scopes.functions[statement.lines.start] is None:
        return False  # A setting, which a test runs whatever it is about.
    return all(_is_plain(facts, file, owner) for owner in {file.new.owners[n] for n in lines})


def _only_defines(facts: Facts, file: CutFile, statement: Statement) -> bool:
    """A helper or an import, which goes if only attempts use it."""
    if facts.is_a("named-import", file, statement.node):
        return True
    private = ("file-definition", "folder-definition", "private-definition")
    return any(facts.is_a(pattern, file, statement.node) for pattern in private)


def _is_plain(facts: Facts, file: CutFile, statement: Statement) -> bool:
    if facts.is_a("plain-statement", file, statement.node):
        return True
    piece = file.adders.get(statement.lines.start)
    if piece in facts.sure:
        return True
    # A new return may be a refusal. An edited one only gives another value.
    is_edited = piece is not None and piece.inserted is None
    return is_edited and facts.is_a("return", file, statement.node)


def _loses_a_guard(piece: Piece) -> bool:
    """Undoing it might bring back a secret, or a query that was built by hand."""
    old, new = piece.file.old, piece.file.new
    assert old and new
    if _GUARDS.search(old.source(piece.deleted_code)):
        return True
    added = new.source(piece.added_code)
    for statement in {old.owners[line] for line in piece.deleted_code if line in old.owners}:
        for node in find_matches(statement.node, old.language.name, "text"):
            if node.range().start.line in piece.deleted and len(node.text()) >= _SHORTEST_SECRET:
                if node.text() not in added:
                    return True
    return False


def _guarding_functions(facts: Facts, file: CutFile) -> set[str]:
    """The file's functions that can refuse what they are given, and the unknown code it imports."""
    if file.new is None:
        return set()
    scopes = file.new.scopes.scopes
    names = {name for line in facts.lines_of(file, "refusal") for name in scopes[line][-1:]}
    for node in facts.matches(file, "named-import"):
        if not facts.is_a("harmless-import", file, node):
            for line in line_range(node):
                names.update(binding.name for binding in file.new.names.by_line.get(line, ()))
    return names - {""}


def _nothing_without_tests(facts: Facts) -> Iterator[Hit]:
    return iter(())


ABANDONED = Rule(
    "abandoned",
    Strength.SURE,
    "An edit with no stated purpose, after which a test that runs it failed as before.",
    _nothing_without_tests,
    reason=Reason.ABANDONED,
)
