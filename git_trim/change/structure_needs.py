"""Needs that keep a removal from leaving half of something behind."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile

from git_trim.change.model import CutFile, Piece, grouped, numbers
from git_trim.change.needs import Need, leaves_with, together
from git_trim.languages.languages import JUMP
from git_trim.languages.names import Scope

_SHORTEST_MOVED_LINE = 12
_CONTRACTS = (
    ("__eq__", "__ne__", "__hash__"),
    ("__eq__", "__lt__", "__le__", "__gt__", "__ge__"),
    ("__getstate__", "__setstate__"),
    ("__enter__", "__exit__"),
    ("equals", "hashCode", "compareTo"),
)


def structure_needs(files: Sequence[CutFile], loose: Collection[Piece]) -> Iterator[Need]:
    """`loose` pieces, the suspects and protected ones, belong to nothing around them."""
    for file in files:
        yield from _nesting(file)
        yield from _rewrites(file, loose)
        yield from _deletions(file, loose)
        yield from _control_flow(file, loose)
        yield from _contracts(file, loose)
    yield from _moves(files, loose)
    yield from _path_clashes(files)


def level_needs(files: Sequence[CutFile], level: str, fixed: Collection[Piece]) -> Iterator[Need]:
    """Make each step, file or edit go as a whole or not at all."""
    groups: Iterable[Iterable[Piece]] = ()
    if level == "step":
        groups = grouped((piece.step, piece) for file in files for piece in file.pieces)
    elif level == "file":
        groups = (file.pieces for file in files)
    elif level == "edit":
        groups = (edit for file in files for edit in file.edits)
    for group in groups:
        yield from together([piece.number for piece in group if piece not in fixed])


def _nesting(file: CutFile) -> Iterator[Need]:
    """A new block takes its contents with it, and does not stay once it is empty."""
    blocks = {}
    for piece in file.pieces:
        code = piece.added_code or piece.added
        owner = file.new.owners.get(code[0]) if file.new and code else None
        yield from (leaves_with([outer.number], [piece.number]) for outer in piece.enclosing[:1])
        if owner and owner.parent and owner.block[1] and piece.inserted:
            blocks[owner.block[0], owner.block[1][0]] = owner.block[1]
    for (header_line, _), starts in blocks.items():
        header, body = file.adders.get(header_line), list(map(file.adders.get, starts))
        contents = [piece for piece in body if piece and not piece.deleted_code]
        if header and len(contents) == len(body) and header_line < starts[0]:
            if file.opens_a_new_block(header_line):
                yield leaves_with(numbers(contents), [header.number])


def _rewrites(file: CutFile, loose: Collection[Piece]) -> Iterator[Need]:
    """Old lines come back only in place of all the new ones, and do once the last has gone."""
    for deletions, insertions in file.rewrites:
        written = [piece for piece in insertions if piece not in loose]
        if not written:
            continue
        for deletion in deletions:
            yield from (leaves_with([deletion.number], [piece.number]) for piece in written)
        yield leaves_with(numbers(written), numbers(deletions))
        for one_sitting in grouped((piece.step, piece) for piece in written):
            yield from together(numbers(one_sitting))


def _deletions(file: CutFile, loose: Collection[Piece]) -> Iterator[Need]:
    """Lines cut from a function stay out while it has new code: that made them redundant."""
    if not (file.old and file.new):
        return
    written: dict[Scope, list[Piece]] = {}
    for piece in file.pieces:
        if piece not in loose and (code := piece.added_code):
            scope = file.new.names.scopes[code[0]]
            for depth in range(len(scope)):
                written.setdefault(scope[: depth + 1], []).append(piece)
    for piece in file.pieces:
        if piece.deleted_code and not piece.added_code and piece not in loose:
            for other in written.get(file.old.names.scopes[piece.deleted_code[0]], ()):
                yield leaves_with([piece.number], [other.number])


def _control_flow(file: CutFile, loose: Collection[Piece]) -> Iterator[Need]:
    """A jump or an `else` is no statement of its own: without it, the code around it runs on."""
    old, new = file.old, file.new
    if not (old and new):
        return
    for edit in file.edits:
        code = [piece for piece in edit if piece not in loose and not piece.is_prose]
        for piece in code:
            first = piece.added_code[:1]
            is_inserted = first and first[0] not in file.partners
            if is_inserted and (JUMP.match(text := new.text[first[0]]) or text.strip() == "else:"):
                if block := piece.enclosing[:1]:
                    yield leaves_with([piece.number], numbers(block))
                elif JUMP.match(text):
                    function = new.names.functions[first[0]] or range(len(new.text) + 1)
                    near = (p for p in code if function.start <= p.position <= function.stop)
                    for other in near:
                        if other.position in function or not other.added_code:
                            yield leaves_with([piece.number], [other.number])
            # A jump that comes back would make the new statements below it unreachable.
            for jump in (line for line in piece.deleted_code if JUMP.match(old.text[line])):
                below = (n for n in range(file.anchors[jump], len(new.text)) if new.is_code(n))
                for line in takewhile(lambda n: n in file.adders, below):
                    if new.indent(line) < old.indent(jump):
                        break
                    if file.adders[line] not in loose:
                        yield leaves_with([piece.number], [file.adders[line].number])


def _contracts(file: CutFile, loose: Collection[Piece]) -> Iterator[Need]:
    """Methods that a language requires to agree, such as equality and hash, change together."""
    if not file.new:
        return
    names = file.new.names
    classes = {b.line: b.owner.range().start.line for b in names.bindings if b.owner}
    members = []
    for piece in file.pieces:
        scope, function = names.scopes[piece.position], names.functions[piece.position]
        if (
            function
            and piece not in loose
            and (piece.deleted_code or function.start in piece.added)
        ):
            owner = classes.get(function.start)
            members += [((c, owner), piece) for c in _CONTRACTS if scope[-1] in c]
    for group in grouped(members):
        yield from together(numbers(group))


def _moves(files: Sequence[CutFile], loose: Collection[Piece]) -> Iterator[Need]:
    """Undoing half of a move would double the code or lose it."""
    sources: dict[bytes, list[Piece]] = {}
    targets: dict[bytes, list[Piece]] = {}
    for piece in (piece for file in files for piece in file.pieces if piece not in loose):
        change = piece.file.change
        for line in piece.deleted_code:
            sources.setdefault(change.old_lines[line].strip(), []).append(piece)
        for line in piece.added_code:
            targets.setdefault(change.new_lines[line].strip(), []).append(piece)
    for text in sources.keys() & targets.keys():
        if len(text) >= _SHORTEST_MOVED_LINE and len(sources[text]) == len(targets[text]) == 1:
            source, target = sources[text][0], targets[text][0]
            if not (source.added_code and target.deleted_code) or source.steps == target.steps:
                yield from together([source.number, target.number])


def _path_clashes(files: Sequence[CutFile]) -> Iterator[Need]:
    """A file that became a folder, or the reverse, cannot be both."""
    by_path = {path: file for file in files for path in (file.change.path, file.change.old_path)}
    for path, file in by_path.items():
        while path := posixpath.dirname(path):
            if path in by_path:
                yield from together(numbers(file.pieces + by_path[path].pieces))
