"""New definitions that the program never reaches.

Another project may be meant to use them, which no search of this one can rule out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from git_trim.change.model import Piece
from git_trim.languages import language_of
from git_trim.languages.base import WORD
from git_trim.result import Reason, Strength
from git_trim.roles import role_of
from git_trim.rules.facts import Facts
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.rules.suggestions.added import Definition, added_code
from git_trim.rules.suggestions.usage import Usage, usage_in

#: Code that is more than this share of what the branch adds to the program is its purpose.
_LARGEST_SHARE = 0.5
#: What more tests use is an interface, or their way to set things up.
_MOST_TESTS = 5


def find_unused(facts: Facts) -> Iterator[Hit]:
    usage = usage_in(facts)
    for group in usage.groups(usage.unused):
        if not _is_the_purpose(group, facts):
            yield Hit(usage.pieces_of(group), f"Nothing in the repository uses `{group[0].name}`.")


def find_only_tested(facts: Facts) -> Iterator[Hit]:
    usage = usage_in(facts)
    if not usage.only_tested or _is_the_purpose(usage.only_tested, facts):
        return
    for group in usage.groups(usage.only_tested):
        tests = _tests_of(group[0], usage)
        if len(tests) <= _MOST_TESTS:
            pieces = usage.pieces_of(group) + list(chain(*tests))
            yield Hit(pieces, f"Only tests use `{group[0].name}`.")


def find_bypassed(facts: Facts) -> Iterator[Hit]:
    usage = usage_in(facts)
    groups = usage.groups(usage.unused + usage.only_tested)
    last_users = _steps_that_dropped({group[0].name for group in groups}, facts)
    for group in groups:
        name = group[0].name
        if name in last_users:
            pieces = usage.pieces_of(group) + list(chain(*_tests_of(group[0], usage)))
            yield Hit(pieces, f'The program stopped using `{name}` in "{last_users[name]}".')


def _steps_that_dropped(names: set[str], facts: Facts) -> dict[str, str]:
    """By name, the title of the last step that left it on fewer lines of some source file."""
    store = facts.branch.store
    dropped = {}
    counts: dict[str, Counter[str]] = {}
    for step in facts.branch.trajectory.steps if names else ():
        for path in step.paths:
            if step.commit and language_of(path) and role_of(path) is None:
                text = store.text_of(store.entry(step.commit, path)).decode(errors="replace")
                count = Counter(word for word in WORD.findall(text) if word in names)
                for name in counts.get(path, Counter()) - count:
                    dropped[name] = step.title
                counts[path] = count
    return dropped


def _is_the_purpose(group: list[Definition], facts: Facts) -> bool:
    first = group[0]
    if first.file.is_test(first.lines.start):
        return False
    own = {(one.file, line) for one in group for line in one.lines if line in one.file.cut.adders}
    whole = sum(file.program_lines for file in added_code(facts))
    return len(own) > _LARGEST_SHARE * whole


def _tests_of(definition: Definition, usage: Usage) -> list[list[Piece]]:
    """The pieces of each new test that uses it."""
    tests = {}
    for file, line in usage.uses[definition.name]:
        owner = file.outline.owners.get(line)
        for statement in owner.lineage() if owner else ():
            if statement in file.new_tests:
                tests[statement] = file
    return [file.pieces_of(test) for test, file in tests.items()]


RULES = [
    Rule(
        "bypassed",
        Strength.SUGGESTED,
        "A new definition that an earlier commit used, and that a later one made needless.",
        find_bypassed,
        reason=Reason.ABANDONED,
        rank=0.7,
    ),
    Rule(
        "unused-export",
        Strength.SUGGESTED,
        "A new public function, type, constant or member that nothing in the repository uses.",
        find_unused,
        [
            Example(
                {
                    "shop.py": """
                    +def total(prices):
                    +    return sum(prices)
                    !def mean(prices):
                    !    return total(prices) / len(prices)
                    +print(total([1, 2]))
                    """
                },
                [
                    Twin("It is used", "print(total(", "print(mean("),
                    Twin("A framework calls it", "!def mean", "!@app.route('/')\n!def mean"),
                ],
            ),
            Example(
                {
                    "shop.go": """
                    .package shop
                    !// Mean is the average.
                    !func Mean(prices []int) int { return sum(prices) / len(prices) }
                    !func sum(prices []int) int { return prices[0] }
                    +func main() {
                    +\tprintln("a")
                    +\tprintln("b")
                    +}
                    """,
                    "README.md": "+The shop.",
                },
                [Twin("The branch documents it", "The shop.", "Call `Mean`.")],
            ),
        ],
        Reason.DEAD,
        rank=0.6,
    ),
    Rule(
        "only-tested",
        Strength.SUGGESTED,
        "A new definition that only its own tests use, and those tests.",
        find_only_tested,
        [
            Example(
                {
                    "shop.py": """
                    !def double(price): return 2 * price
                    +def main(): print(4)
                    """,
                    "test_shop.py": """
                    .import shop
                    !def test_double(): assert shop.double(1) == 2
                    """,
                },
                [
                    Twin("The program uses it", "print(4)", "print(double(2))"),
                    Twin("It is all that the branch adds", "+def main", ".def main"),
                ],
            )
        ],
        Reason.DEAD,
        rank=0.35,
    ),
]
