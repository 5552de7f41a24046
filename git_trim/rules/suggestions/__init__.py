"""Rules that only suggest: the kinds of slop that real clean-up commits delete.

None has proof, so each gives a reviewer a reason and a rank. A rule belongs here only if, on real
changes (bench/changes.py), its hits are deleted at least twice as often as other added lines, or
are right when one reads them.

What they need of syntax stands in languages/NAME.suggestions.yml, under these ids:

    called-from-outside   a definition that a framework, a runner or the language itself calls
    subclass              a class whose members may override ones that are not in the repository
    list-of-names         an import or a list of exports: it names things without using them
    test-case             one test
    swallowing-try        a `try` that catches any error and does nothing about it
    method                a definition that old code may call without naming its type
    guard                 an `if` with no `else` that leaves the function or the turn of a loop
    needless-guard        a guard that returns what the next statement would
    type-declaration      code that exists only for the type checker
    existence-check       an assertion that a name exists
"""

from git_trim.rules.suggestions import (
    comments,
    files,
    guards,
    shims,
    tests,
    tracing,
    twins,
    unrelated,
    unused,
)

RULES = [
    *files.RULES,
    *unrelated.RULES,
    *unused.RULES,
    *shims.RULES,
    *tracing.RULES,
    *twins.RULES,
    *tests.RULES,
    *guards.RULES,
    *comments.RULES,
]
