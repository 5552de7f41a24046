"""Needs that keep a removal from leaving half of something behind.

The strict ones hold for any removal. The cautious ones are guesses at what was written as one
thing; they bind a search, but not someone who has read the code and chosen.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence

from git_trim.change.model import CutFile, Piece, grouped, numbers
from git_trim.change.moves import move_needs
from git_trim.change.needs import Need, leaves_with, together
from git_trim.change.picked import is_telling
from git_trim.languages.names import Scope
from git_trim.languages.outline import Block, Outline, Statement


def strict_needs(files: Sequence[CutFile], loose: Collection[Piece] = ()) -> Iterator[Need]:
    """`loose` pieces, the suspects and protected ones, replace no old code."""
    for file in files:
        yield from _nesting(file)
        yield from _rewrites(file, loose)
        if file.old and file.new:
            yield from _emptied_blocks(file, file.new)
            yield from _emptied_imports(file, file.new)
            yield from _reindented_lines(file, file.old, file.new)
    yield from move_needs(files)
    yield from _path_clashes(files)


def cautious_needs(files: Sequence[CutFile], loose: Collection[Piece]) -> Iterator[Need]:
    """`loose` pieces belong to nothing around them."""
    for file in files:
        pieces = [piece for piece in file.pieces if piece not in loose]
        yield from _splits(pieces)
        for rewrite in file.rewrites:
            yield from _by_step(piece for piece in rewrite.insertions if piece not in loose)
        if file.old and file.new:
            yield from _deletions(pieces, file.old, file.new)
            yield from _contracts(pieces, file.new)
            for edit in file.edits:
                code = [piece for piece in edit if piece not in loose and not piece.is_prose]
                yield from _new_jumps(code, file.new)
                yield from _old_jumps(code, file.old, file.new, loose)
        else:
            # Paragraphs of unparsed text may be halves of a statement.
            for edit in file.edits:
                yield from _by_step(piece for piece in edit if piece not in loose)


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


def _by_step(pieces: Iterable[Piece]) -> Iterator[Need]:
    for written_together in grouped((piece.step, piece) for piece in pieces):
        yield from together(numbers(written_together))


def _nesting(file: CutFile) -> Iterator[Need]:
    """A new block takes its contents with it, unless it is unwrapped from around them."""
    for piece in file.pieces:
        outer = piece.outer
        while outer and piece.added and piece.added[0] in outer.unwraps:
            outer = outer.outer
        if outer:
            yield leaves_with([outer.number], [piece.number])


def _splits(pieces: list[Piece]) -> Iterator[Need]:
    """What was split off for a choice is not for a search to take, or to leave, by itself."""
    for piece in pieces:
        if piece.outer and piece.outer.unwraps:
            yield leaves_with([piece.outer.number], [piece.number])
        if piece.part_of and not piece.is_import:
            yield leaves_with([piece.number], [piece.part_of.number])


def _reindented_lines(file: CutFile, old: Outline, new: Outline) -> Iterator[Need]:
    """An old line comes back at its old depth, where there is no block around it."""
    for wrapper in file.pieces:
        for line in wrapper.unwraps:
            if line in file.partners and old.indent(file.partners[line]) < new.indent(line):
                yield leaves_with([file.adders[line].number], [wrapper.number])


def _emptied_blocks(file: CutFile, new: Outline) -> Iterator[Need]:
    """A new block does not stay once it is empty."""
    # Each statement with the clauses that follow it, such as `else`.
    statements: dict[Statement, list[Piece]] = {}
    for line, piece in file.adders.items():
        statement = new.statement_starting(line)
        if statement and statement.parent:
            clauses = statements.setdefault(statement.parent, [])
            if not statement.block:
                clauses.append(piece)
    for statement, clauses in statements.items():
        bodies: dict[Piece, list[Block]] = {}
        for body in statement.bodies:
            if body.starts and body.header < body.starts[0] and file.opens_a_new_block(body.header):
                bodies.setdefault(file.adders[body.header], []).append(body)
        for header, blocks in bodies.items():
            own_clauses = [clause for clause in clauses if clause.outer is header]
            yield from _emptied(header, blocks, own_clauses, new)


def _emptied_imports(file: CutFile, new: Outline) -> Iterator[Need]:
    for parts in grouped((piece.part_of, piece) for piece in file.pieces if piece.part_of):
        whole = parts[0].part_of
        if whole and whole.inserted and whole.is_import:
            # All that is left of it is the line that names the module.
            if not any(line in new.names.by_line for line in whole.added):
                yield leaves_with(numbers(parts), [whole.number])


def _emptied(
    header: Piece, blocks: list[Block], clauses: list[Piece], new: Outline
) -> Iterator[Need]:
    """`header` opens all the `blocks`. It goes by itself only if it takes no other code along."""
    contents = {block: _inserted_contents(header.file, block) for block in blocks}
    objection = f"It would leave the block under `{header.summary}` empty."
    for inside in filter(None, contents.values()):
        yield leaves_with(inside, [header.number])._replace(objection=objection)
    if any(line > blocks[-1].last_line and is_telling(new.text[line]) for line in header.added):
        return  # The block is only a detail of its statement, as a callback may be.
    # A `try` is of no use without its body, nor without its handlers.
    body = [block for block in blocks if block.starts[0] in header.unwraps]
    others = [block for block in blocks if block not in body]
    for group in (body, others):
        if group and all(contents[block] for block in group):
            inside = numbers(clauses).union(*(contents[block] for block in group))
            yield leaves_with(inside - {header.number}, [header.number])


def _inserted_contents(file: CutFile, block: Block) -> frozenset[int]:
    """The pieces of its statements; or none, if something would be left without them."""
    pieces = [file.adders.get(start) for start in block.starts]
    if all(piece and piece.is_an_insertion for piece in pieces):
        return numbers(each for piece in filter(None, pieces) for each in piece.with_body)
    return frozenset()


def _rewrites(file: CutFile, loose: Collection[Piece]) -> Iterator[Need]:
    """Old lines come back only in place of all the new ones, and do once the last has gone."""
    for deletions, insertions in file.rewrites:
        written = numbers(piece for piece in insertions if piece not in loose)
        if written:
            for deletion in deletions:
                yield leaves_with([deletion.number], written)
            yield leaves_with(written, numbers(deletions))


def _path_clashes(files: Sequence[CutFile]) -> Iterator[Need]:
    """A file that became a folder, or the reverse, cannot be both."""
    by_path = {path: file for file in files for path in (file.change.path, file.change.old_path)}
    for path, file in by_path.items():
        folder = posixpath.dirname(path)
        while folder:
            if folder in by_path:
                yield from together(numbers(file.pieces + by_path[folder].pieces))
            folder = posixpath.dirname(folder)


def _deletions(pieces: list[Piece], old: Outline, new: Outline) -> Iterator[Need]:
    """Lines cut from a function stay out while it has new code: that made them redundant."""
    deletions = [piece for piece in pieces if piece.deleted_code and not piece.added_code]
    if not deletions:
        return
    written: dict[Scope, set[int]] = {}
    for piece in pieces:
        for line in piece.added_code[:1]:
            scope = new.scopes.scopes[line]
            for depth in range(len(scope)):
                written.setdefault(scope[: depth + 1], set()).add(piece.number)
    frozen = {scope: frozenset(found) for scope, found in written.items()}
    for piece in deletions:
        scope = old.scopes.scopes[piece.deleted_code[0]]
        if scope in frozen:
            yield leaves_with([piece.number], frozen[scope])


def _new_jumps(code: list[Piece], new: Outline) -> Iterator[Need]:
    """A jump or an `else` is no statement of its own: without it, the code around it runs on."""
    in_function: dict[range, frozenset[int]] = {}
    for piece in code:
        first = next(iter(piece.added_code), None)
        if first is None or first in piece.file.partners:
            continue
        is_jump = new.language.is_jump(new.text[first])
        statement = new.statement_starting(first)
        is_else = statement and not statement.block and new.text[first].strip().startswith("else")
        if piece.outer and (is_jump or is_else):
            yield leaves_with([piece.number], [piece.outer.number])
        elif is_jump:
            function = new.scopes.functions[first] or range(len(new.text) + 1)
            if function not in in_function:
                in_function[function] = numbers(other for other in code if _is_in(other, function))
            yield leaves_with([piece.number], in_function[function])


def _is_in(piece: Piece, function: range) -> bool:
    """Lines that were deleted from its end stand just after it."""
    return piece.position in function or (piece.position == function.stop and not piece.added_code)


def _old_jumps(
    code: list[Piece], old: Outline, new: Outline, loose: Collection[Piece]
) -> Iterator[Need]:
    """A jump that comes back would make the new statements below it unreachable."""
    for piece in code:
        file = piece.file
        for jump in piece.deleted_code:
            if not old.language.is_jump(old.text[jump]):
                continue
            unreachable = set()
            for line in filter(new.is_code, range(file.anchors[jump], len(new.text))):
                if line not in file.adders or new.indent(line) < old.indent(jump):
                    break
                if file.adders[line] not in loose:
                    unreachable.add(file.adders[line].number)
            if unreachable:
                yield leaves_with([piece.number], unreachable)


def _contracts(pieces: list[Piece], new: Outline) -> Iterator[Need]:
    """Methods that a language requires to agree, such as equality and hash, change together."""
    members = []
    for piece in pieces if new.language.contracts else []:
        function = piece.function
        if not function or not (piece.deleted_code or function.start in piece.added):
            continue
        owner, _, method = new.scopes.titles[function.start].rpartition(".")
        for contract in new.language.contracts:
            if method in contract:
                members.append(((contract, owner), piece))
    for group in grouped(members):
        yield from together(numbers(group))
