"""Large groups of pieces that the tests probably do not need. Each costs one run to check."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_trim.command_lines import named_paths
from git_trim.deciding.grouping import Groups
from git_trim.pieces.model import CutFile, Piece
from git_trim.result import Reason
from git_trim.subject import Subject
from git_trim.suspects.mentions import Mentions
from git_trim.suspects.roles import role_of
from git_trim.syntax.languages import Role
from git_trim.syntax.names import WORD

_FEWEST_PIECES = 12  # Fewer could not repay a run that fails.
_Graph = dict[str, set[str]]


def hunches(
    subject: Subject, pieces: Sequence[Piece], commands: Sequence[str], subdirectory: str
) -> Groups:
    if len(pieces) < _FEWEST_PIECES:
        return []
    in_vain = [p for p in pieces if p.steps and p.steps <= subject.failed_steps]
    homes = {piece: home for piece in pieces if (home := _home(piece))}
    callees, callers = _calls({piece.file for piece in homes})
    entrances = _closure(homes.values(), callers)
    reached = _closure(_named_by_tests(subject, entrances, commands, subdirectory), callees)
    # If the tests name none of them, they reach them in some other way.
    unreached = [piece for piece, home in homes.items() if reached and home not in reached]
    groups = (group for group in (unreached, in_vain) if 2 * len(group) >= _FEWEST_PIECES)
    return [[piece.number for piece in group] for group in groups]


def _home(piece: Piece) -> str | None:
    """The name of its outermost function, or of the variable that it sets outside any."""
    if not piece.file.new:
        return None
    names, line = piece.file.new.names, piece.position
    if scope := names.scopes[line]:
        is_called_by_name = scope[0] and not scope[0].startswith("__")
        return scope[0] if is_called_by_name else None
    bound = (b.name for b in names.bindings if b.line == line and b.role is Role.VARIABLE)
    return next(bound, None)


def _named_by_tests(
    subject: Subject, names: set[str], commands: Sequence[str], subdirectory: str
) -> set[str]:
    scripts = {path for command in commands for path in named_paths(command, subdirectory)}
    lines = Mentions(subject.store, subject.span.base, subject.span.head).lines_with(names)
    by_path: dict[str, list[str]] = {}
    for path, line in lines:
        by_path.setdefault(path, []).append(line)
    texts = [*commands]
    for path, found in by_path.items():
        texts += found if path in scripts or role_of(path) is Reason.TEST else ()
    return names.intersection(WORD.findall("\n".join(texts)))


def _calls(files: Iterable[CutFile]) -> tuple[_Graph, _Graph]:
    """The names that each outermost function uses, and the reverse."""
    callees: _Graph = {}
    callers: _Graph = {}
    for names in (file.new.names for file in files if file.new):
        for name, uses in names.uses.items():
            for user in {user for use in uses for user in names.scopes[use.line][:1] if user}:
                callees.setdefault(user, set()).add(name)
                callers.setdefault(name, set()).add(user)
    return callees, callers


def _closure(names: Iterable[str], graph: _Graph) -> set[str]:
    found = set(names)
    pending = list(found)
    while pending:
        new = graph.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
