"""Changes written as one text, and cut without a repository.

Each line starts with a sign: a space if unchanged, `+` added, `-` deleted. An added line that is
picked has `*`, one that is expected to go along `!`, and one that is picked but stays `?`. A
deleted line that is expected back has `~`.
"""

from textwrap import dedent

from git_trim.change.building import Change
from git_trim.change.choices import grow_choice
from git_trim.change.content import content_without
from git_trim.change.cutting import cut_changes
from git_trim.change.model import LineRange
from git_trim.git.changes import FileChange
from git_trim.git.store import FILE, Entry, split_lines
from git_trim.roles import is_test


def signed_lines(marked):
    return [(line[:1] or " ", line[1:] + "\n") for line in dedent(marked).strip("\n").split("\n")]


def version(marked, signs):
    return "".join(text for sign, text in signed_lines(marked) if sign in signs)


def file_change(path, base, tip):
    entry = Entry(FILE, "0" * 40)
    lines = split_lines(base.encode()), split_lines(tip.encode())
    return FileChange(path, path, entry if base else None, entry, True, False, *lines)


def cut(files, ranges=()):
    changes = [file_change(path, version(marked, " .-~"), version(marked, " .+*!?")) for path, marked in files.items()]  # fmt: skip
    return Change(None, "", cut_changes(changes, {}, ranges=ranges))


def picks(files):
    """One line at a time, as a tool may give them."""
    found = []
    for path, marked in files.items():
        signs = [sign for sign, _ in signed_lines(marked) if sign not in "-~"]
        found += [LineRange(path, n, n) for n, sign in enumerate(signs, 1) if sign in "*?"]
    return found


def choose(change, ranges):
    """The files as they are left, and the sentences of any refusals."""
    named = [piece for lines in ranges for piece in change.select(lines)]
    choice = grow_choice(change, named, [piece for piece in change.pieces if is_test(piece.path)])
    left = {}
    for file in change.files:
        removed = {piece for piece in choice.pieces if piece.file is file}
        left[file.change.path] = content_without(file, removed).decode()
    return left, sorted(set(choice.refused.values()))


def drop(files):
    ranges = picks(files)
    return choose(cut(files, ranges), ranges)


def expected(files):
    return {path: version(marked, " .+~?") for path, marked in files.items()}
