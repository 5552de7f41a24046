"""New code that the project has already."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from git_trim.languages.base import WORD, Role
from git_trim.languages.names import Binding
from git_trim.languages.outline import Statement
from git_trim.result import Reason, Strength
from git_trim.roles import is_test, role_of
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import AddedCode, Definition, added_code, header_of

_TELLING_LENGTH = 12  # Shorter lines, such as `else:`, are everywhere.
_FEWEST_LINES = 3
_COPIED_LINES = 5
_BEFORE_TAKING_IT = "Point its callers there first, or they go with it."
_MOST_COMPARED = 20  # Helpers that start with the same lines.
_MOST_NEIGHBOUR_BYTES = 4 << 20


def find_twins(facts: Facts) -> Iterator[Hit]:
    """Of two new twins, the later is the hit."""
    helpers: list[Definition] = []
    for file in added_code(facts):
        if role_of(file.path) in (None, Reason.TEST):
            helpers += filter(_is_a_helper, file.definitions)
    if helpers:
        yield from _with_the_same_body(helpers, facts)
        yield from _with_the_same_name(helpers, facts)
    for file in added_code(facts):
        yield from _defined_twice(file)


def _defined_twice(file: AddedCode) -> Iterator[Hit]:
    """The later one hides the earlier, which is the hit."""
    seen: dict[tuple[object, str], Definition] = {}
    for definition in file.definitions:
        statement = definition.statement
        first_line = file.outline.text[statement.lines.start]
        if statement.is_compound and definition.name in WORD.findall(first_line):
            earlier = seen.get((statement.block, first_line))
            if earlier and not earlier.is_called_from_outside:
                why = f"Line {statement.lines.start + 1} defines `{definition.name}` again."
                yield Hit(earlier.pieces, why, rank=0.7)
            seen[statement.block, first_line] = definition


def find_copied_blocks(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        if role_of(file.path) is None:
            for lines, original in _copies(file):
                why = f"Line {original + 1} starts the same code. If both must run, share it first."
                yield Hit(file.pieces_at(lines), why)


def _copies(file: AddedCode) -> Iterator[tuple[list[int], int]]:
    """The lines of each run of copied statements, with the line where its original starts."""
    originals = _copied_lines(file)
    for start in sorted(originals):
        if start - 1 in originals:
            continue
        stop = next(line for line in count(start) if line not in originals)
        lines: set[int] = set()
        for line in range(start, stop):
            statement = file.outline.statement_starting(line)
            function = file.outline.scopes.functions[line]
            if statement and function and function.start < line:
                if not file.words(
                    range(stop, statement.lines.stop)
                ):  # Closing brackets may follow.
                    lines.update(statement.lines)
        if len(lines) >= _COPIED_LINES and file.can_go_alone(lines):
            yield sorted(lines), originals[start]


def _copied_lines(file: AddedCode) -> dict[int, int]:
    outline = file.outline
    telling = _telling_lines(outline.text, filter(outline.is_code, range(len(outline.text))))
    places = defaultdict(list)
    for at in range(len(telling) - _COPIED_LINES + 1):
        numbers, texts = zip(*telling[at : at + _COPIED_LINES], strict=True)
        places[texts].append(range(numbers[0], numbers[-1] + 1))
    originals: dict[int, int] = {}
    for pair in places.values():
        if len(pair) == 2 and pair[0].stop <= pair[1].start:  # With more, it is the file's idiom.
            original, copy = sorted(pair, key=file.is_new)
            if file.is_new(copy) and not file.is_test(copy.start):
                for line in copy:
                    originals.setdefault(line, original.start)
    return originals


def _is_a_helper(definition: Definition) -> bool:
    if definition.is_called_from_outside or definition.may_override:
        return False
    function = definition.file.outline.scopes.functions[definition.lines.stop - 1]
    return function is not None and function.start in header_of(definition.statement)


def _with_the_same_body(helpers: list[Definition], facts: Facts) -> Iterator[Hit]:
    """The body's lines are looked for in the changed files, and in the files beside them."""
    by_opening = defaultdict(list)
    for helper in helpers:
        outline = helper.file.outline
        lines = _telling_lines(outline.text, filter(outline.is_code, helper.body))
        body = [text for _, text in lines]
        if len(body) >= _FEWEST_LINES:
            by_opening[tuple(body[:_FEWEST_LINES])].append((helper, body))
    if not by_opening:
        return
    added = {file.path: file.cut.adders for file in added_code(facts)}
    for path, text in _neighbours(facts).items():
        lines = _telling_lines(text, range(len(text)))
        texts = [text for _, text in lines]
        for at, (line, _) in enumerate(lines):
            waiting = by_opening.get(tuple(texts[at : at + _FEWEST_LINES]), [])
            for helper, body in waiting[:_MOST_COMPARED]:
                is_earlier = (path, line) < (helper.file.path, helper.lines.start)
                is_old = line not in added.get(path, ())
                if (is_old or is_earlier) and texts[at : at + len(body)] == body:
                    waiting.remove((helper, body))
                    why = f"`{helper.name}` repeats {path}:{line + 1}. {_BEFORE_TAKING_IT}"
                    yield Hit(helper.pieces, why)


def _telling_lines(text: Sequence[str], numbers: Iterable[int]) -> list[tuple[int, str]]:
    stripped = [(number, text[number].strip()) for number in numbers]
    return [(number, line) for number, line in stripped if len(line) >= _TELLING_LENGTH]


def _neighbours(facts: Facts) -> dict[str, list[str]]:
    store, head = facts.branch.store, facts.branch.span.head
    texts = {}
    for file in added_code(facts):
        outline = file.outline
        texts[file.path] = ["" if outline.is_prose(n) else t for n, t in enumerate(outline.text)]
    room = _MOST_NEIGHBOUR_BYTES
    kinds = {(posixpath.dirname(path), posixpath.splitext(path)[1]) for path in texts}
    for folder, extension in sorted(kinds):
        tree = store.entry(head, folder)
        for name, entry in store.entries(tree.object_id if tree else None).items():
            path = posixpath.join(folder, os.fsdecode(name))
            if room > 0 and path.endswith(extension) and path not in texts:
                data = store.text_of(entry)
                room -= len(data)
                texts[path] = data.decode(errors="replace").split("\n")
    return texts


def _with_the_same_name(helpers: list[Definition], facts: Facts) -> Iterator[Hit]:
    """A long private name is not chosen twice in one folder by chance."""
    places = defaultdict(list)
    for file in added_code(facts):
        for line, name in file.outline.scopes.defined.items():
            places[posixpath.dirname(file.path), name].append((file, line))
    for helper in helpers:
        name, path = helper.name, helper.file.path
        if not name.startswith("_") or len(name) < _TELLING_LENGTH or is_test(path):
            continue
        for file, line in places[posixpath.dirname(path), name][:2]:
            is_a_member = file.outline.indent(line) > 0
            comes_first = line not in file.cut.adders or is_a_member or file.path < path
            if file is not helper.file and comes_first and not _calls_it(file, line, name):
                why = f"{file.path}:{line + 1} defines `{name}` too. {_BEFORE_TAKING_IT}"
                yield Hit(helper.pieces, why, rank=0.3)
                break


def _calls_it(file: AddedCode, line: int, name: str) -> bool:
    return name in file.words((file.outline.scopes.functions[line] or range(0))[1:])


def find_repeated_imports(facts: Facts) -> Iterator[Hit]:
    for file in added_code(facts):
        outline = file.outline
        at_the_top: dict[tuple[str, str], int] = {}
        earlier_lines: dict[Statement, list[int | None]] = defaultdict(list)
        for binding in outline.names.bindings:
            if binding.role is not Role.IMPORT:
                continue
            first = binding.node.range().start.line
            imported = (binding.name, _source_of(binding))
            statement = outline.owners.get(binding.line)
            if statement and file.is_new(statement.lines) and not statement.is_test:
                earlier_lines[statement].append(at_the_top.get(imported))
            if outline.indent(first) == 0:
                at_the_top.setdefault(imported, binding.line)
        for statement, lines in earlier_lines.items():
            if lines[0] is not None and None not in lines:
                why = f"Line {lines[0] + 1} imports it already."
                yield Hit(file.pieces_at(statement.lines), why)


def _source_of(binding: Binding) -> str:
    """The first thing that the import names: its module, or with one name the whole path."""
    return "".join(child.text() for child in binding.node.named_children()[:1])


RULES = [
    Rule(
        "twin",
        Strength.SUGGESTED,
        "A new function with the body or the private name of one nearby, or that is defined twice.",
        find_twins,
        [
            Example(
                {
                    "text.py": """
                    .def slug(title):
                    .    words = title.lower().split()
                    .    words = filter(str.isalnum, words)
                    .    return "-".join(words)
                    """,
                    "shop.py": """
                    .from bank import on_order
                    !def product_address(title):
                    !    words = title.lower().split()
                    !    words = filter(str.isalnum, words)
                    !    return "-".join(words)
                    +on_order(product_address)
                    """,
                },
                [Twin("It differs", '!    return "-"', '!    return "_"')],
            )
        ],
        Reason.DEAD,
        rank=0.4,
    ),
    Rule(
        "copied-block",
        Strength.SUGGESTED,
        "Five or more new lines in a function that stand once more in the same file.",
        find_copied_blocks,
        [
            Example(
                {
                    "shop.py": """
                    .def pay(cart):
                    .    cart.drop_sold_out()
                    .    cart.apply_coupons()
                    .    cart.add_shipping()
                    .    cart.add_sales_tax()
                    .    cart.round_total()
                    .    log(cart)
                    !    cart.drop_sold_out()
                    !    cart.apply_coupons()
                    !    cart.add_shipping()
                    !    cart.add_sales_tax()
                    !    cart.round_total()
                    .    return cart
                    """
                },
                [Twin("It differs", "!    cart.add_shipping", "!    cart.add_wrapping")],
            )
        ],
        Reason.DEAD,
        rank=0.2,
    ),
    Rule(
        "repeated-import",
        Strength.SUGGESTED,
        "A new import of what the top of the file imports already.",
        find_repeated_imports,
        [
            Example(
                {
                    "shop.py": """
                    .from os import path
                    .def receipt(folder):
                    !    from os import path
                    .    return path.join(folder, "receipt")
                    """
                },
                [Twin("It is another module's", "!    from os", "!    from cloud")],
            )
        ],
        Reason.DEAD,
        rank=0.6,
    ),
]
