"""Needs that keep calls in step with the parameters of what they call."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_trim.change.model import CutFile, Piece
from git_trim.change.needs import Need, leaves_with
from git_trim.change.symbols import may_call
from git_trim.languages.base import WORD
from git_trim.languages.outline import Outline

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Parameter(NamedTuple):
    callee: str  # The name by which its function is called.
    name: str
    place: int  # Among the arguments of a call.
    line: int
    is_optional: bool


def argument_needs(files: Sequence[CutFile]) -> Iterator[Need]:
    """A parameter takes its arguments with it, but never a whole call."""
    for file in files:
        for parameter in new_parameters(file):
            piece = file.adders[parameter.line]
            for caller, line in arguments_for(parameter, file, files):
                argument = caller.adders[line]
                need = leaves_with([piece.number], [argument.number])
                if argument.part_of or not argument.is_an_insertion or not argument.inserted:
                    yield need
                else:
                    yield need._replace(objection=f"{argument.place} passes `{parameter.name}`.")


def signature_needs(files: Sequence[CutFile]) -> Iterator[Need]:
    """A call that was adapted to a function's new parameters goes back only with them."""
    changed: dict[str, list[Piece]] = {}
    for file in files:
        for parameter in new_parameters(file):
            if not parameter.is_optional:
                changed.setdefault(parameter.callee, []).append(file.adders[parameter.line])
        if file.old and file.new:
            for parameter in _only_in(file.old, file.deleters, file.new):
                changed.setdefault(parameter.callee, []).append(file.deleters[parameter.line])
    for file in files:
        if not file.new or not changed:
            continue
        for name in changed.keys() & file.new.words:
            for use in file.new.names.uses.get(name, ()):
                call = file.adders.get(use.line)
                if call and not call.is_an_insertion:
                    yield leaves_with([call.number], [piece.number for piece in changed[name]])


def new_parameters(file: CutFile) -> list[Parameter]:
    """Those that can go while their function stays."""
    if not file.old or not file.new:
        return []
    in_reach = {
        line: piece for line, piece in file.adders.items() if not _opens_its_function(piece)
    }
    return _only_in(file.new, in_reach, file.old, new_functions=True)


def _opens_its_function(piece: Piece) -> bool:
    return not piece.deleted and not piece.part_of and piece.inserted is not None


def _only_in(
    outline: Outline, changed: dict[int, Piece], other: Outline, new_functions: bool = False
) -> list[Parameter]:
    """The parameters on the changed lines of one version that the other version lacks."""
    functions = dict.fromkeys(outline.scopes.functions[line] for line in changed)
    found = []
    for function in filter(None, functions):
        parameters = [
            each for each in parameters_at(outline, function.start) if each.line in changed
        ]
        if not parameters:
            continue
        starts = other.scopes.starts.get(outline.scopes.titles[function.start], [])
        known = {parameter.name for start in starts for parameter in parameters_at(other, start)}
        if starts or new_functions:
            found += [parameter for parameter in parameters if parameter.name not in known]
    return found


def parameters_at(outline: Outline, line: int) -> list[Parameter]:
    """Those of the named function that starts on `line`."""
    language, scopes = outline.language, outline.scopes
    if line not in scopes.function_nodes or line not in scopes.defined:
        return []
    *outer, callee = scopes.titles[line].split(".")
    if callee in language.constructors and outer:
        callee = outer[-1]
    found: list[Parameter] = []
    for node in language.parameters(scopes.function_nodes[line]):
        names = language.bound_names(node)
        if names and names[0].text() not in language.receivers:
            start = names[0].range().start.line
            is_optional = any(mark in node.text() for mark in ("=", "?", "*", "..."))
            found.append(Parameter(callee, names[0].text(), len(found), start, is_optional))
    return found


def arguments_for(
    parameter: Parameter, home: CutFile, files: Sequence[CutFile]
) -> Iterator[tuple[CutFile, int]]:
    """The added lines on which calls pass a value for the parameter."""
    for file in files:
        if not file.new or not may_call(file, home, parameter.callee):
            continue
        for call in file.new.calls.get(parameter.callee, ()):
            argument = _argument(call, parameter, file.new)
            if argument and argument.range().start.line in file.adders:
                yield file, argument.range().start.line


def _argument(call: SgNode, parameter: Parameter, outline: Outline) -> SgNode | None:
    language = outline.language
    by_place = []
    for argument in call.named_children():
        keyword = language.keyword_of(argument)
        if keyword:
            if WORD.findall(keyword.text()) == [parameter.name]:
                return argument
        elif argument.kind() not in language.comments:
            by_place.append(argument)
    return by_place[parameter.place] if parameter.place < len(by_place) else None
