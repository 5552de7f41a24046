"""Making a plan, in process, for a small change that is written as marked text."""

from contextlib import contextmanager
from dataclasses import replace
from textwrap import dedent

from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.plan import make_plan
from git_trim.rules import suggestions
from git_trim.rules.rule import Example
from git_trim.settings import Settings
from git_trim.suite import Suite

SIGNED = "wip\n\nCo-authored-by: Claude <noreply@anthropic.com>"
NO_SUGGESTIONS = {rule.id: "off" for rule in suggestions.RULES}
OTHER_WORK = {"rate.py": "-RATE = 1\n+RATE = 2"}


def marked_lines(text):
    return [(line[:1] or ".", line[1:] + "\n") for line in dedent(text).strip("\n").split("\n")]


def version(text, signs):
    """The lines with these signs; None if there are none."""
    return "".join(line for sign, line in marked_lines(text) if sign in signs) or None


def commit_example(repo, example):
    base = {path: version(text, " .-~") for path, text in example.files.items()}
    repo.start({path: text for path, text in base.items() if text})
    repo.commit({p: version(text, " .+!?") for p, text in example.files.items()}, example.message)


@contextmanager
def planned(repo, commands=(), ranges=(), **settings):
    with open_branch(Repository(repo.path), "main..HEAD") as branch:
        yield make_plan(branch, Settings(**settings), Suite(list(commands), "--test"), ranges)


def lines_of(pieces):
    """The path, sign and text of each line of the pieces that is not blank."""
    found = []
    for piece in pieces:
        change = piece.file.change
        found += [(piece.path, "!", change.new_lines[n].decode()) for n in piece.added]
        found += [(piece.path, "~", change.old_lines[n].decode()) for n in piece.deleted]
    return sorted(line for line in found if line[2].strip())


def wanted_lines(files, signs="!~"):
    return sorted(
        (path, sign.replace("?", "!"), line)
        for path, text in files.items()
        for sign, line in marked_lines(text)
        if sign in signs and line.strip()
    )


def edited(example, twin):
    def edit(text):
        return text.replace(twin.old, twin.new)

    files = {edit(path): edit(dedent(text)) for path, text in example.files.items()}
    assert twin.old in "".join(
        [*example.files, *map(dedent, example.files.values()), example.message]
    ), "the twin edits nothing"
    return replace(example, files=files, message=edit(example.message))


def found_by(rule, repo, example):
    """The lines that the rule finds at its own strength."""
    commit_example(repo, example)
    with planned(repo) as plan:
        findings = [f for f in plan.findings if (f.rule, f.strength) == (rule.id, rule.strength)]
        return lines_of({piece for finding in findings for piece in finding.pieces})


def findings_in(repo, files, message="wip", commands=(), **settings):
    """The lines that are found beside other work, by strength. `?` marks an added line too."""
    commit_example(repo, Example({**OTHER_WORK, **files}, message=message))
    settings.setdefault("rules", NO_SUGGESTIONS)
    with planned(repo, commands, **settings) as plan:
        return {
            strength: lines_of(
                {p for f in plan.findings if f.strength == strength for p in f.pieces}
            )
            for strength in ("sure", "suggested")
        }
