"""Large groups of pieces that the tests probably do not need. Each costs one run to check."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_trim.branch import Branch
from git_trim.change.model import CutFile, Piece
from git_trim.command_lines import named_paths
from git_trim.languages.languages import Role
from git_trim.languages.names import WORD
from git_trim.result import Reason
from git_trim.rules.mentions import Mentions
from git_trim.rules.roles import role_of
from git_trim.search.grouping import Groups

_FEWEST_PIECES = 12  # Fewer could not repay a run that fails.
_Graph = dict[str, set[str]]


def hunches(
    branch: Branch, pieces: Sequence[Piece], commands: Sequence[str], subdirectory: str
) -> Groups:
    if len(pieces) < _FEWEST_PIECES:
        return []
    in_vain = [p for p in pieces if p.steps and p.steps <= branch.failed_steps.keys()]
    homes = {piece: home for piece in pieces if (home := _home(piece))}
    callees, callers = _calls({piece.file for piece in homes})
    entrances = _closure(homes.values(), callers)
    reached = _closure(_named_by_tests(branch, entrances, commands, subdirectory), callees)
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
    branch: Branch, names: set[str], commands: Sequence[str], subdirectory: str
) -> set[str]:
    scripts = {path for command in commands for path in named_paths(command, subdirectory)}
    lines = Mentions(branch.store, branch.span.base, branch.span.head).lines_with(names)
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
