"""A formatter that accepts the base and the tip accepts whatever is left of the tip."""

import random
import subprocess
from itertools import combinations

import pytest

from change.picking import cut, version
from git_trim.change.choices import grow_choice
from git_trim.change.content import content_without
from support import needs

PYTHON = '''
    ."""A module."""
    +
    +import os
    +
    +LIMIT = os.sep
    +
    +
    +def first():
    +    a = 1
    +
    +    print(a)
    +
    +    # Why.
    +    show(2)
    +
    +
    +SETTING = 1
    .
    .
    .class Old:
    +    size = 1
    +
    .    def run(self):
    +        start()
    +
    .        work()
    +
    +        try:
    +            finish()
    +
    +            log()
    +        except OSError:
    +            pass
    +
    +    @property
    +    def extra(self):
    +        return 2
    +
    +
    +def last():
    +    return 3
    +
    +
    +begin()
'''
GO = """
    .package a
    +
    +import "fmt"
    .
    +// Limit is the most.
    +const Limit = 1
    +
    .func run() {
    +	start()
    +
    .	work()
    +
    +	if ready {
    +		fmt.Println(1)
    +
    +		log()
    +	}
    +
    +	finish()
    .}
    +
    +func last() {
    +	one()
    +
    +	two()
    +}
"""
RUST = """
    +use std::fmt;
    +
    +const LIMIT: fmt::Error = fmt::Error;
    +
    .impl Old {
    +    /// The first.
    +    fn first() {
    +        one();
    +
    +        two();
    +    }
    +
    .    fn run() {
    +        start();
    +
    .        work();
    +
    +        finish();
    .    }
    +
    +    fn last() {}
    .}
    +
    +fn free() {}
"""


def results(path, marked):
    """What is left without each piece, each pair of pieces, and some larger sets."""
    change, rng = cut({path: marked}), random.Random(0)
    choices = [*combinations(change.pieces, 1), *combinations(change.pieces, 2)]
    choices += [rng.sample(change.pieces, rng.randint(3, 8)) for _ in range(60)]
    gone = (set(grow_choice(change, choice).pieces) for choice in choices)
    return {content_without(change.files[0], pieces).decode() for pieces in gone}


@pytest.mark.parametrize(
    ("suffix", "marked", "command"),
    [
        pytest.param(".py", PYTHON, "ruff format --isolated --no-cache --diff", marks=needs("ruff"), id="ruff"),
        pytest.param(".py", PYTHON, "black --quiet --fast --workers 1 --diff", marks=needs("black"), id="black"),
        pytest.param(".go", GO, "gofmt -d", marks=needs("gofmt"), id="gofmt"),
        pytest.param(".rs", RUST, "rustfmt --check", marks=needs("rustfmt"), id="rustfmt"),
    ],
)  # fmt: skip
def test_the_formatter_has_nothing_to_do(tmp_path, suffix, marked, command):
    texts = [version(marked, "."), version(marked, ".+"), *sorted(results(f"a{suffix}", marked))]
    assert len(texts) > 50
    paths = [tmp_path / f"file{number}{suffix}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    done = subprocess.run([*command.split(), *paths], capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("", 0)
