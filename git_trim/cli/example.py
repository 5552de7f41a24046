"""git trim example"""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from git_trim.cli import trim
from git_trim.cli.options import HELP
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, Git


class _Edit(NamedTuple):
    path: str
    before: str  # Empty for a new file.
    after: str


_CART = '''\
"""What a shopping cart costs, in cents."""

COUPONS = {"WELCOME": 10, "SPRING": 25}


def subtotal(items):
    return sum(price * quantity for price, quantity in items)


def shipping(cents):
    return 0 if cents >= 5000 else 495


def total(items):
    cents = subtotal(items)
    return cents + shipping(cents)
'''
_TESTS = """\
import unittest

from cart import total


class Totals(unittest.TestCase):
    def test_shipping_is_added(self):
        self.assertEqual(total([(1000, 2)]), 2495)
"""
_COUPON_TEST = """\

    def test_a_coupon_takes_its_share(self):
        self.assertEqual(total([(1000, 2)], "SPRING"), 1995)
"""
_FIRST_TRY = """\
def total(items, coupon=None):
    cents = subtotal(items)
    if coupon:
        cents -= COUPONS[coupon]
"""
_FIX = """\
        # Changed to use a percentage instead of the old fixed amount.
        discount = cents * COUPONS[coupon] // 100
        print("DEBUG discount", coupon, discount)
        cents -= discount
"""
_GUARD = """\
    if any(quantity < 0 for _, quantity in items):
        raise ValueError("A quantity cannot be negative.")
"""
_HELPER = """\
def _rounded(cents):
    return math.floor(cents + 0.5)


"""
#: The commits by their messages. The first is the base, and the rest are the agent's.
_COMMITS = {
    "Add the cart": [_Edit("cart.py", "", _CART), _Edit("tests/test_cart.py", "", _TESTS)],
    "Accept coupons": [
        _Edit("cart.py", "def total(items):\n    cents = subtotal(items)\n", _FIRST_TRY),
        _Edit("tests/test_cart.py", "2495)\n", "2495)\n" + _COUPON_TEST),
    ],
    "Debug the failing test": [
        _Edit("repro.py", "", 'from cart import total\n\nprint(total([(1000, 2)], "SPRING"))\n'),
    ],
    "Try whole cents": [
        _Edit("cart.py", "    if coupon:", "    cents = int(cents)\n    if coupon:")
    ],
    "checkpoint": [
        _Edit("cart.py", "COUPONS =", "import math\n\nCOUPONS ="),
        _Edit("cart.py", "def shipping", _HELPER + "def shipping"),
    ],
    "Take a coupon as a percentage": [_Edit("cart.py", "        cents -= COUPONS[coupon]\n", _FIX)],
    "Refuse negative quantities": [_Edit("cart.py", "    return sum(", _GUARD + "    return sum(")],
}


@click.command(context_settings=HELP)
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def command(folder: Path | None) -> None:
    """Make a small repository with an agent's branch, in FOLDER or a temporary one, and trim it."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="git-trim-example-"))).absolute()
    if folder.exists() and any(folder.iterdir()):
        raise TrimError(f"{folder} is not empty.", "Name a new folder.")
    _make_repository(folder)
    print(f"$ cd {shlex.quote(str(folder))}\n$ git trim main..HEAD", flush=True)
    os.chdir(folder)
    trim.command(["main..HEAD"], prog_name="git trim")


def _make_repository(folder: Path) -> None:
    (folder / "tests").mkdir(parents=True)
    git = Git(folder).using(*NO_HOOKS)
    git.run("init", "--quiet", "--initial-branch=main", "--object-format=sha1")
    git.run("config", "user.name", "Example")
    git.run("config", "user.email", "example@example.invalid")
    git.run("config", "commit.gpgsign", "false")
    python = "python3" if shutil.which("python3") else shlex.quote(sys.executable)
    (folder / ".gitignore").write_text("__pycache__/\n")
    (folder / ".git-trim.toml").write_text(f'test = ["{python} -m unittest tests.test_cart"]\n')
    for number, (message, edits) in enumerate(_COMMITS.items()):
        for path, before, after in edits:
            file = folder / path
            file.write_text(file.read_text().replace(before, after, 1) if before else after)
        git.run("add", "--all")
        git.run("commit", "--quiet", "--message", message)
        if number == 0:
            git.run("switch", "--quiet", "--create", "agent")
