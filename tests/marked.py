"""Small changes written as one text: `+` lines are added, `-` deleted, and `!` added slop."""

from textwrap import dedent

import git_trim

FIX = ("fix.cfg2", "broken\n", "fixed\n")


def versions(marked):
    """The base, the tip, and the tip without its slop. `~` is a line that slop deleted."""
    lines = [(line[:1] or " ", line[1:] + "\n") for line in dedent(marked).strip("\n").split("\n")]
    return [
        "".join(text for sign, text in lines if sign in kept) for kept in (" .-~", " .+!", " .+~")
    ]


def trim_text(path, marked, sees=True, **settings):
    """Trim beside a fix that the tests need, or if not `sees`, do not notice."""
    base, tip, expected = versions(marked)
    files, result = git_trim.minimize(
        [[FIX, (path, base or None, tip)]],
        lambda files: not sees or files["fix.cfg2"] == "fixed\n",
        **settings,
    )
    return files.get(path, ""), expected, result
